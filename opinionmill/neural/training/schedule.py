"""Which sentences a network learns from, and in what order."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np


@dataclass(frozen=True, slots=True)
class Schedule:
    rate: float
    seed_passes: int  # over a seed of usual size
    discovery_passes: int
    batch_tokens: int = 300
    seed_share: float = 0.25  # of the sentences, while discoveries are learnt

    def batches(self, lengths: np.ndarray, seed_sentences: int, rng: np.random.Generator) -> list[np.ndarray]:
        """Passes over the discoveries with the seed mixed in; with none, over the seed alone."""
        seed, discoveries = np.split(np.arange(len(lengths)), [seed_sentences])
        # A small seed gets more passes and a large one fewer, so that time grows slowly with size.
        passes = round(self.seed_passes * np.clip((20_000 / lengths[seed].sum()) ** 0.5, 0.2, 2))
        if not len(discoveries):
            return shuffled_batches([seed] * max(passes, 1), lengths, self.batch_tokens, rng)
        repeats = max(
            1,
            min(round(self.seed_share * len(discoveries) / len(seed)), passes),
            passes // self.discovery_passes,
        )
        mixed = np.concatenate([discoveries, np.tile(seed, repeats)])
        return shuffled_batches([mixed] * self.discovery_passes, lengths, 2 * self.batch_tokens, rng)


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
