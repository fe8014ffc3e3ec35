"""`encoder`: the heads on a frozen pretrained encoder and a recurrent network."""

from collections.abc import Callable

import numpy as np

from opinionmill.neural.encoders import minilm
from opinionmill.neural.encoders.checkpoints import MINILM
from opinionmill.neural.encoders.encodings import encodings
from opinionmill.neural.encoders.pieces import word_pieces
from opinionmill.neural.frontends.pretrained import SHIPPED, Pretrained
from opinionmill.neural.frontends.recurrent import context_shapes, read_context
from opinionmill.neural.heads.scores import head_shapes
from opinionmill.neural.layers import Shapes, dropout, linear, linear_shapes, summed_rows
from opinionmill.neural.network import Architecture, Reader, SentenceBatch
from opinionmill.neural.training.schedule import Schedule
from opinionmill.neural.training.targets import Scheme
from opinionmill.text.lexical.lexicon import opinion_lexicon
from opinionmill.text.tokens import Tokens

_SCALE = 24  # of the encoder's vectors, which are stored as int8


class Encoder(Pretrained):
    shipped = SHIPPED / "encoder.mill"
    batch_tokens = 2000
    schedule = Schedule(rate=8e-4, seed_passes=12, discovery_passes=1)
    dropout = 0.35

    @classmethod
    def shapes(cls, architecture: Architecture, scheme: Scheme) -> Shapes:
        word_width, width = architecture["word_width"], architecture["width"]
        return {
            **linear_shapes("word", minilm.WIDTH, word_width),
            "marks.table": (6, word_width),  # three cases, and three signs in the lexicon
            **context_shapes(word_width, architecture["memory"], width),
            **head_shapes(width, architecture["pair_width"], scheme),
        }

    def reader(self, tokens: Tokens) -> Reader:
        signs = np.array([opinion_lexicon().get(word, 0) for word in tokens.folded], np.int32)
        marks = np.column_stack([tokens.cases, 4 + signs[tokens.ids]])

        def encode(sentences: list[int]) -> list[np.ndarray]:
            encoder = minilm.minilm()
            split = (word_pieces(encoder.tokenizer, tokens, sentence) for sentence in sentences)
            vectors = (encoder.encode(pieces)[firsts] for pieces, firsts in split)
            return [np.clip(np.rint(each * _SCALE), -127, 127).astype(np.int8) for each in vectors]

        def read(batch: SentenceBatch, rng: np.random.Generator | None) -> tuple[np.ndarray, Callable]:
            stored = np.frombuffer(encodings(MINILM.repository, tokens, batch.sentences, encode), np.int8)
            vectors, _ = dropout(stored.reshape(-1, minilm.WIDTH) * np.float32(1 / _SCALE), self.dropout, rng)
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
