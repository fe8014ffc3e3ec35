"""`encoder`: the heads on a frozen pretrained encoder and a recurrent network."""

from collections.abc import Callable

import numpy as np

from opinionmill.neural.frontends import minilm
from opinionmill.neural.frontends.encodings import SCALE, encodings
from opinionmill.neural.frontends.pretrained import SHIPPED, Pretrained
from opinionmill.neural.frontends.recurrent import context_shapes, read_context
from opinionmill.neural.heads.scores import head_shapes
from opinionmill.neural.layers import dropout, linear, linear_shapes, summed_rows
from opinionmill.neural.network import Batch, Reader
from opinionmill.neural.training.schedule import Schedule
from opinionmill.neural.training.targets import Scheme
from opinionmill.text.lexical.lexicon import opinion_lexicon
from opinionmill.text.tokens import Tokens

_WORD_WIDTH, _MEMORY, _WIDTH = 192, 128, 192


class Encoder(Pretrained):
    shipped = SHIPPED / "encoder.mill"
    batch_tokens = 2000
    schedule = Schedule(rate=8e-4, seed_passes=12, discovery_passes=1)
    dropout = 0.35

    @classmethod
    def shapes(cls, scheme: Scheme) -> dict[str, tuple[int, ...]]:
        return {
            **linear_shapes("word", minilm.WIDTH, _WORD_WIDTH),
            "marks.table": (6, _WORD_WIDTH),  # three cases, and three signs in the lexicon
            **context_shapes(_WORD_WIDTH, _MEMORY, _WIDTH),
            **head_shapes(_WIDTH, scheme),
        }

    def reader(self, tokens: Tokens) -> Reader:
        signs = np.array([opinion_lexicon().get(word, 0) for word in tokens.words], np.int32)
        marks = np.column_stack([tokens.cases, 4 + signs[tokens.ids]])

        def read(batch: Batch, rng: np.random.Generator | None) -> tuple[np.ndarray, Callable]:
            vectors, _ = dropout(
                encodings(tokens, batch.sentences) * np.float32(1 / SCALE), self.dropout, rng
            )
            words, words_back = linear(self.weights, "word", vectors, fixed_inputs=True)
            marked, marks_back = summed_rows(self.weights, "marks.table", marks[batch.places])
            words, drop_back = dropout(words + marked, self.dropout / 2, rng)
            table, table_back = linear(self.weights, "gates", words)
            rows = np.arange(len(table), dtype=np.int32)
            hidden, hidden_back = read_context(self.weights, table, rows, batch.bounds, self.dropout, rng)

            def backward(gradient: np.ndarray) -> None:
                gradient = drop_back(table_back(hidden_back(gradient)))
                words_back(gradient)
                marks_back(gradient)

            return hidden, backward

        return read
