"""What a run was asked to do. With its stored texts, this fixes the model."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Self

from opinionmill.cluster.app import MOST_WORKERS
from opinionmill.errors import InputError
from opinionmill.model.learner import DEFAULT_LEARNER, TEACHER, family, parse_learner
from opinionmill.storage.rows import checked
from opinionmill.text.language import ENGLISH

DEFAULT_VOTERS = [TEACHER, "compact"]
ON_DEV, ON_FOLDS, ON_HELD_OUT = "dev", "folds", "held-out sentences"
HMM = "lhmm"
PAPER_LEARNER = "lhmm:pos"
_SINCE_0_2 = ("llm", "fold_seed_sizes", "rated_sentences", "held_out_sentences")
_SINCE_0_3 = ("languages", "seed_languages")


@dataclass(frozen=True, slots=True)
class Plan:
    paper: bool
    learners: list[str]  # one for each worker
    final: str
    random_seed: int
    # What the inputs turned out to hold:
    labelled: bool = True  # False where the seed is OPINE's, or where there is none
    llm: str | None = None  # the language model that labelled part of the seed
    seed_size: int = 0  # texts
    dev_size: int = 0
    fold_seed_sizes: list[int] = field(default_factory=list)  # the texts left to learn from, for each fold
    held_out: bool = False  # in a run of 0.1.0, the dev texts were taken from the seed
    sentences: int = 0  # distinct, and neither in the seed nor in dev
    pool_size: int = 0  # fewer, where they were sampled
    rated_sentences: int = 0  # of the pool: those whose rating takes a side
    held_out_sentences: int = 0  # of the pool: its first, which the final model does not learn from
    shards: int = 0
    languages: list[str] = field(default_factory=lambda: [ENGLISH])  # of the run's model
    seed_languages: list[str] = field(default_factory=lambda: [ENGLISH])  # with no seed, the starter's

    @property
    def folds(self) -> int:
        return len(self.fold_seed_sizes)

    @property
    def yardstick(self) -> str | None:
        """What the run is measured on, if anything."""
        if self.dev_size:
            return ON_DEV
        return ON_FOLDS if self.folds else ON_HELD_OUT if self.held_out_sentences else None

    @classmethod
    def choose(
        cls,
        *,
        workers: int | None = None,
        paper: bool = False,
        learner: str | Sequence[str] | None = None,
        final: str | None = None,
        random_seed: int = 0,
    ) -> Self:
        """Fill in the defaults, and refuse choices that do not go together."""
        named = [learner] if isinstance(learner, str) else list(learner or ())
        named = named or ([PAPER_LEARNER] if paper else DEFAULT_VOTERS)
        final = final or (named[0] if paper else DEFAULT_LEARNER)
        workers = max(2, len(named)) if workers is None else workers
        if not 2 <= workers <= MOST_WORKERS:
            raise InputError(
                f"A run has from 2 to {MOST_WORKERS} workers, not {workers}. For speed, add processes."
            )
        if len(named) > workers:
            raise InputError(f"{len(named)} learners were named for {workers} workers.")
        if paper and any(family(name) != HMM for name in (*named, final)):
            raise InputError(f"The paper's method uses only {HMM}. Leave out --paper for other learners.")
        if not 0 <= random_seed < 2**32:
            raise InputError(f"The random seed must be from 0 to {2**32 - 1}, not {random_seed}.")
        learners = [_anchored(named[worker % len(named)]) for worker in range(workers)]
        return cls(paper, learners, _anchored(final), random_seed)

    @classmethod
    def stored(cls, fields: dict[str, Any]) -> Self:
        """An earlier release's plan lacks the newer fields."""
        defaults = asdict(cls(False, [], "", 0))
        return checked(cls, {name: defaults[name] for name in _SINCE_0_2 + _SINCE_0_3} | fields)


def _anchored(learner: str) -> str:
    """A learner's folder as an absolute path, since a run may be resumed from elsewhere."""
    name, variant = parse_learner(learner)
    if variant and name != HMM and Path(variant).is_dir():
        return f"{name}:{Path(variant).resolve()}"
    return learner
