"""What a learner is given to learn from."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from opinionmill.text.tagged import Tagged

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

    @property
    def seed_sentences(self) -> int:
        """How many of the first sentences are the seed's."""
        return int(self.examples.tokens.text_starts[self.seed_size])


State = tuple[dict, dict[str, np.ndarray]]  # a trained learner: settings fit for JSON, and arrays
