"""`compact`: the heads on word vectors, subword vectors and a small recurrent network."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache
from typing import Self

import numpy as np

from opinionmill.neural.frontends import spelling
from opinionmill.neural.frontends.form_table import CASES, FormTable, numbered
from opinionmill.neural.frontends.pretrained import SHIPPED, Pretrained
from opinionmill.neural.frontends.recurrent import context_shapes, read_context
from opinionmill.neural.heads.scores import head_shapes
from opinionmill.neural.layers import Shapes, dropout, linear, linear_shapes, summed_rows
from opinionmill.neural.network import Architecture, Reader, SentenceBatch
from opinionmill.neural.training.schedule import Schedule
from opinionmill.neural.training.targets import Scheme
from opinionmill.text.tagged import ABSENT
from opinionmill.text.tokens import Tokens
from opinionmill.text.training_set import State

VECTOR_SCALE = 32  # of the fixed word vectors, which are stored as int8
_MOST_FOREIGN_WORDS = 60_000


class Compact(Pretrained):
    shipped = SHIPPED / "starter.mill"
    batch_tokens = 8000
    schedule = Schedule(rate=1.2e-3, seed_passes=18, discovery_passes=4)
    foreign_schedule = Schedule(rate=5e-3, seed_passes=18, discovery_passes=16, batch_tokens=500)
    dropout = 0.4
    forgetting = 0.05  # how often training hides a word, so that its letters and its context must tell

    vocabulary: np.ndarray  # the words' digests, commonest first
    vectors: np.ndarray  # a row for each, then a zero row for index -1 (an unknown word)

    @classmethod
    def shapes(cls, architecture: Architecture, scheme: Scheme) -> Shapes:
        word_width, width = architecture["word_width"], architecture["width"]
        if not 0 < architecture["subword_bits"] < 31:
            raise ValueError("the subword table's size is out of range")
        return {
            **linear_shapes("word", architecture["vector_width"], word_width),
            "subword.table": ((1 << architecture["subword_bits"]) + 3 * CASES, word_width),
            **context_shapes(word_width, architecture["memory"], width),
            **head_shapes(width, architecture["pair_width"], scheme),
        }

    def know(self, vocabulary: np.ndarray, vectors: np.ndarray) -> None:
        if vocabulary.shape != (len(vectors) - 1,) or vectors.shape[1:] != (
            self.architecture["vector_width"],
        ):
            raise ValueError("the vocabulary and its vectors do not match")
        self.vocabulary, self.vectors = vocabulary.astype(np.uint64), vectors.astype(np.int8)
        self._slots = spelling.index_of(self.vocabulary)
        self.weights.changed()

    def leave_english(self, tokens: Tokens) -> bool:
        """The vocabulary becomes the words of `tokens`."""
        from opinionmill.neural.frontends.foreign_words import mapped_vectors

        uses = Counter(dict(zip(tokens.words, np.bincount(tokens.ids).tolist(), strict=True)))
        words = [word for word, _ in uses.most_common(_MOST_FOREIGN_WORDS)]
        vectors = mapped_vectors(words, self.vocabulary, self.vectors)
        self.know(spelling.digests_of(words), np.vstack([vectors, self.vectors[-1:]]))
        self.architecture = self.architecture | {"respell": False}
        self.schedule = self.foreign_schedule
        return True

    def reader(self, tokens: Tokens) -> Reader:
        bits = self.architecture["subword_bits"]

        def inputs(
            words: np.ndarray, cases: np.ndarray, spelt: spelling.Spelt, rng: np.random.Generator | None
        ) -> tuple[np.ndarray, Callable]:
            known, how, rows = (each[words] for each in spelt)
            if rng is not None:
                hidden = rng.random(len(words)) < self.forgetting
                known[hidden], how[hidden], rows[hidden, 0] = ABSENT, spelling.UNKNOWN, ABSENT
            rows = np.column_stack([rows, (1 << bits) + how * CASES + cases])
            return self._word_inputs(known, rows, rng)

        def work_out(forms: np.ndarray) -> np.ndarray:
            words, cases = np.divmod(forms, CASES)
            return inputs(np.arange(len(words)), cases, self._spelt(tokens, words.tolist()), None)[0]

        @cache
        def for_training() -> tuple[np.ndarray, spelling.Spelt]:
            return tokens.ids * CASES + tokens.cases, self._spelt(tokens, range(len(tokens.words)))

        @cache
        def for_tagging() -> tuple[np.ndarray, np.ndarray]:
            width = len(self.weights["gates.bias"])
            return self.weights.derived("forms", lambda: FormTable(width)).rows_of(tokens, work_out)

        def read(batch: SentenceBatch, rng: np.random.Generator | None) -> tuple[np.ndarray, Callable]:
            if rng is None:
                table, rows = for_tagging()
                return read_context(self.weights, table, rows[batch.places], batch.bounds, 0, None)
            forms, spelt = for_training()
            rows, distinct = numbered(forms[batch.places])
            table, table_back = inputs(*np.divmod(distinct, CASES), spelt, rng)
            hidden, hidden_back = read_context(self.weights, table, rows, batch.bounds, self.dropout, rng)
            return hidden, lambda gradient: table_back(hidden_back(gradient))

        return read

    def _spelt(self, tokens: Tokens, words: Sequence[int]) -> spelling.Spelt:
        exact, folded = ([each[word] for word in words] for each in (tokens.words, tokens.folded))
        # One letter's difference is a typo in English, and often another word or form elsewhere.
        respell, bits = bool(self.architecture.get("respell", True)), self.architecture["subword_bits"]
        return spelling.look_up(
            spelling.digests_of(exact),
            *spelling.letters_of(folded),
            self.vocabulary,
            self._slots,
            bits,
            respell,
        )

    def _word_inputs(
        self, numbers: np.ndarray, subwords: np.ndarray, rng: np.random.Generator | None
    ) -> tuple[np.ndarray, Callable[[np.ndarray], None]]:
        vectors, _ = dropout(self.vectors[numbers] * np.float32(1 / VECTOR_SCALE), self.dropout / 2, rng)
        words, words_back = linear(self.weights, "word", vectors, fixed_inputs=True)
        letters, letters_back = summed_rows(self.weights, "subword.table", subwords)
        words, drop_back = dropout(np.add(words, letters, out=words), self.dropout, rng)
        table, table_back = linear(self.weights, "gates", words)

        def backward(gradient: np.ndarray) -> None:
            gradient = drop_back(table_back(gradient))
            words_back(gradient)
            letters_back(gradient)

        return table, backward

    def state(self) -> State:
        settings, arrays = super().state()
        return settings, {**arrays, "vocabulary": self.vocabulary, "vectors": self.vectors}

    @classmethod
    def from_state(cls, state: State) -> Self:
        network = super().from_state(state)
        network.know(state[1]["vocabulary"], state[1]["vectors"])
        return network
