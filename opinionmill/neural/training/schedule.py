"""Which sentences a network learns from, and in what order."""

from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Self

import numpy as np

from opinionmill.text.tokens import Tokens, ranges

_LEAST_REHEARSED = 40  # sentences in a pass


@dataclass(frozen=True, slots=True)
class SentenceBatch:
    """Some sentences, longest first, laid end to end."""

    sentences: np.ndarray
    bounds: np.ndarray  # each sentence's first token, within the batch
    places: np.ndarray  # each token's number in the whole

    @classmethod
    def of(cls, tokens: Tokens, sentences: np.ndarray) -> Self:
        starts = tokens.sentence_starts[sentences]
        lengths = tokens.sentence_starts[sentences + 1] - starts
        bounds = np.zeros(len(sentences) + 1, np.int32)
        np.cumsum(lengths, out=bounds[1:])
        return cls(sentences, bounds, ranges(starts, lengths))


@dataclass(frozen=True, slots=True)
class Schedule:
    rate: float
    seed_passes: int  # over a seed of usual size
    discovery_passes: int
    batch_tokens: int = 300
    seed_share: float = 0.25  # of the sentences, while discoveries are learnt
    rehearsal_ratio: float = 1.0  # rehearsed sentences for each of the seed's

    def gentle(self) -> Self:
        """For labels in the style that the network knows best, from which it has less to learn."""
        return replace(self, rate=self.rate / 4, seed_passes=-(-self.seed_passes // 3), rehearsal_ratio=2)

    def batches(
        self,
        lengths: np.ndarray,
        seed: np.ndarray,
        discoveries: np.ndarray,
        rehearsed: np.ndarray,
        rng: np.random.Generator,
    ) -> list[np.ndarray]:
        """Passes over the discoveries with the seed mixed in; with none, over the seed alone.

        Each pass over the seed takes in a new sample of the rehearsed sentences.
        """
        # A small seed gets more passes and a large one fewer, so that time grows slowly with size.
        passes = round(self.seed_passes * np.clip((20_000 / max(lengths[seed].sum(), 1)) ** 0.5, 0.2, 2))
        sample = max(round(self.rehearsal_ratio * len(seed)), _LEAST_REHEARSED)

        def seed_pass() -> np.ndarray:
            return np.concatenate([seed, rng.permutation(rehearsed)[:sample]])

        if not len(discoveries):
            return shuffled_batches(
                [seed_pass() for _ in range(max(passes, 1))], lengths, self.batch_tokens, rng
            )
        repeats = max(
            1,
            min(round(self.seed_share * len(discoveries) / max(len(seed), 1)), passes),
            passes // self.discovery_passes,
        )
        mixed = [
            np.concatenate([discoveries, *(seed_pass() for _ in range(repeats))])
            for _ in range(self.discovery_passes)
        ]
        return shuffled_batches(mixed, lengths, 2 * self.batch_tokens, rng)


def by_size(sentences: np.ndarray, lengths: np.ndarray, tokens: int) -> list[np.ndarray]:
    """Cut a list of sentences into batches of about so many tokens."""
    numbers = (lengths[sentences].cumsum() - 1) // tokens
    cuts = [0, *(np.flatnonzero(numbers[1:] != numbers[:-1]) + 1).tolist(), len(sentences)]
    return [sentences[start:stop] for start, stop in pairwise(cuts) if stop > start]


def longest_first(sentences: np.ndarray, lengths: np.ndarray, tokens: int) -> list[np.ndarray]:
    return by_size(sentences[np.argsort(-lengths[sentences], kind="stable")], lengths, tokens)


def shuffled_batches(
    passes: list[np.ndarray], lengths: np.ndarray, tokens: int, rng: np.random.Generator
) -> list[np.ndarray]:
    """Each pass in random order. A batch holds sentences of like length, longest first."""
    batches = []
    for sentences in passes:
        groups = by_size(rng.permutation(sentences), lengths, 64 * tokens)
        alike = [batch for group in groups for batch in longest_first(group, lengths, tokens)]
        batches += [alike[number] for number in rng.permutation(len(alike))]
    return batches
