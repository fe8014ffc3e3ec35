"""What a learner is given to learn from."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from opinionmill.text.language import ENGLISH
from opinionmill.text.tagged import ABSENT, Tagged

Progress = Callable[[int, int], None]  # steps done, and steps in all


@dataclass(frozen=True, slots=True)
class TrainingSet:
    """Labelled texts. The first `seed_size` are trusted; the rest are a run's discoveries.

    Each learner weighs the two in its own way.
    """

    examples: Tagged
    seed_size: int
    dev: Tagged | None = None
    random_seed: int = 0
    progress: Progress = lambda done, total: None
    soft_labels: Mapping[int, Any] = field(default_factory=dict)  # by text, for those that are one sentence
    languages: Sequence[str] = (ENGLISH,)  # that the model is to read

    @property
    def seed_sentences(self) -> int:
        """How many of the first sentences are the seed's."""
        return int(self.examples.tokens.text_starts[self.seed_size])


def teaches_unnamed_aspects(triplets: np.ndarray) -> bool:
    """A seed that names every aspect still shows a few unnamed, where a sentence break parts a pair."""
    return bool((triplets["aspect_start"] == ABSENT).sum() >= max(0.01 * len(triplets), 1))


def teaches_opinion_words(triplets: np.ndarray) -> bool:
    return bool((triplets["opinion_start"] != ABSENT).sum() >= 0.1 * len(triplets))


State = tuple[dict, dict[str, np.ndarray]]  # a trained learner: settings fit for JSON, and arrays
