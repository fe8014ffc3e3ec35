"""`teacher`: the heads on an encoder that was fine-tuned on reviews. A seed retrains only the heads."""

import hashlib
from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np

from opinionmill.formats import container
from opinionmill.neural.encoders import encodings
from opinionmill.neural.encoders.checkpoints import TEACHER_ENCODERS, Checkpoint
from opinionmill.neural.encoders.pieces import joined_pieces
from opinionmill.neural.encoders.roberta import Roberta, adapter_shapes
from opinionmill.neural.frontends.pretrained import SHIPPED, Pretrained
from opinionmill.neural.heads.scores import head_shapes
from opinionmill.neural.layers import Shapes, dropout
from opinionmill.neural.network import Architecture, Reader, SentenceBatch
from opinionmill.neural.training.schedule import Schedule
from opinionmill.neural.training.targets import Scheme
from opinionmill.text.language import is_english_only
from opinionmill.text.tokens import Tokens
from opinionmill.text.training_set import State

# The latest encoder made of each checkpoint, with its digest. Teachers with other heads share it.
_loaded: dict[str, tuple[str, Roberta]] = {}


class Teacher(Pretrained):
    shipped = SHIPPED / "teacher.mill"
    shipped_multilingual = SHIPPED / "multilingual.mill"
    batch_tokens = 600
    schedule = Schedule(rate=1e-3, seed_passes=30, discovery_passes=1)
    seeded_calibration = (0.7, 0.55)  # fitted on dev sentences of three corpora
    dropout = 0.3

    adapters: dict[str, np.ndarray]  # the low-rank changes to the public encoder

    @classmethod
    def shapes(cls, architecture: Architecture, scheme: Scheme) -> Shapes:
        return head_shapes(checkpoint_of(architecture).width, architecture["pair_width"], scheme)

    @classmethod
    def shipped_for(cls, languages: Sequence[str]) -> Path:
        return cls.shipped if is_english_only(languages) else cls.shipped_multilingual

    def reader(self, tokens: Tokens) -> Reader:
        lengths = np.diff(tokens.sentence_starts)

        def encode(sentences: list[int]) -> list[np.ndarray]:
            encoder = self._encoder()
            sequences, firsts = joined_pieces(encoder.tokenizer, tokens, sentences)
            vectors = encoder.encode(sequences)[0][firsts].astype(np.float16)
            return np.split(vectors, lengths[sentences].cumsum()[:-1])

        def read(batch: SentenceBatch, rng: np.random.Generator | None) -> tuple[np.ndarray, Callable]:
            if rng is None and not encodings.is_shared():  # plain tagging reads each sentence once
                vectors = np.concatenate(encode(batch.sentences.tolist()))
            else:
                stored = encodings.encodings(self._encoder_digest, tokens, batch.sentences, encode)
                vectors = np.frombuffer(stored, np.float16).reshape(len(batch.places), -1)
            return dropout(vectors.astype(np.float32), self.dropout, rng)[0], lambda gradient: None

        return read

    @cached_property
    def _encoder_digest(self) -> str:
        return hashlib.sha256(container.pack(self.architecture, self.adapters)).hexdigest()

    def _encoder(self) -> Roberta:
        name = self.architecture["encoder"]
        if name not in _loaded or _loaded[name][0] != self._encoder_digest:
            _loaded.pop(name, None)
            _loaded[name] = self._encoder_digest, Roberta(checkpoint_of(self.architecture), self.adapters)
        return _loaded[name][1]

    def state(self) -> State:
        settings, arrays = super().state()
        return settings, arrays | {name: array.astype(np.float16) for name, array in self.adapters.items()}

    @classmethod
    def from_state(cls, state: State) -> Self:
        network = super().from_state(state)
        network.adapters = cls.checked(state[1], low_rank_shapes(network.architecture))
        return network


def checkpoint_of(architecture: Architecture) -> Checkpoint:
    if architecture["encoder"] not in TEACHER_ENCODERS:
        raise ValueError(f"this release does not know the encoder {architecture['encoder']!r}")
    return TEACHER_ENCODERS[architecture["encoder"]]


def low_rank_shapes(architecture: Architecture) -> Shapes:
    return adapter_shapes(
        checkpoint_of(architecture).width, architecture["adapted_layers"], architecture["rank"]
    )
