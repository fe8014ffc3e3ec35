"""Every decision that bears on the model, as plain functions. `plan.paper` is Jin & Ho's section 4.2."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from opinionmill.master.plan import HMM, Plan
from opinionmill.model.learner import ENGLISH_LEARNERS, TEACHER, family
from opinionmill.text.language import SUPPORTED

POOL_SENTENCES = 20_000  # a larger pool is sampled
TEACHER_TOKENS = 200_000  # of a pool that the teacher reads
FEWEST_UNLABELLED = 100  # sentences, for a run with no seed
FEWEST_FOR_A_LANGUAGE = 500  # sentences of the pool
TEACHER_WEIGHT, SEEDED_TEACHER_WEIGHT = 5.0, 2.0  # of its vote, with no seed and with one; others have 1
SUPPORT_TO_DROP, SUPPORT_TO_KEEP = 0.16, 0.24  # an opinion's mean confidence; between them is a close call
SURE = 0.75  # a confidence that no rating overrules
RATING_ODDS = 2.0  # by which a rating's vote multiplies or divides an opinion's odds
NO_OPINION_SHARE = 1 / 3  # at most this much of what a round stores, unless it stores every sentence
MOST_ROUNDS = 6
MOST_PAPER_ROUNDS = 200
LEAST_RISE = 0.003  # in the workers' dev F1, for another round to be worth its time
SEED_PARTS = 3
FEWEST_FOR_FOLDS = 90  # sentences of the seed
ENOUGH_FOR_ONE_FOLD = 1500
HELD_OUT_SHARE, MOST_HELD_OUT = 0.2, 1000  # sentences of the pool
LLM_DEV_SHARE = 1 / 3

NOTHING_NEW, DEV_LEVEL, SCHEDULE, ROUND_LIMIT = "nothing new", "dev level", "schedule", "round limit"
BOOTSTRAPPED, SEED_ALONE, STARTER = "bootstrapped", "seed-alone", "starter"
_NEURAL = {TEACHER, "compact", "encoder", "transformer"}


class Candidate(NamedTuple):
    """A labelled sentence that is not stored yet."""

    shard: int
    hash: int
    holds_opinion: bool
    record: str


def has_teacher(plan: Plan) -> bool:
    return TEACHER in map(family, plan.learners)


def teacher_place(plan: Plan) -> int:
    return [*map(family, plan.learners)].index(TEACHER)


def needs_seed(plan: Plan) -> bool:
    """Whether a learner cannot start from a shipped model, or the starter has no teacher to learn from."""
    return set(plan.learners) - {"compact"} != {TEACHER} or plan.final != "compact"


def teachable_languages(plan: Plan) -> Collection[str]:
    """Only the teacher can bring in a language that the seed lacks, and not beside a seed of OPINE's."""
    learners = {*map(family, plan.learners), family(plan.final)}
    if has_teacher(plan) and (plan.labelled or not plan.seed_size) and not learners & ENGLISH_LEARNERS:
        return SUPPORTED
    return plan.seed_languages


def new_languages(plan: Plan) -> set[str]:
    """Those that the run reads, and that the starter or the seed's own model would skip."""
    return {*plan.languages} - {*plan.seed_languages}


def voters(plan: Plan) -> list[str]:
    """The workers' learners. In a new language, only the teacher has anything to say."""
    return [TEACHER] if new_languages(plan) else plan.learners


def pool_caps(plan: Plan) -> tuple[int | None, int | None]:
    """The most sentences of the pool, and the most tokens."""
    return None if plan.paper else POOL_SENTENCES, TEACHER_TOKENS if has_teacher(plan) else None


def fold_count(plan: Plan, seed_sentences: int) -> int:
    """How many of the seed's parts are scored in turn."""
    if plan.paper or plan.dev_size or not plan.labelled or seed_sentences < FEWEST_FOR_FOLDS:
        return 0
    return 1 if seed_sentences >= ENOUGH_FOR_ONE_FOLD else SEED_PARTS


def held_out_sentences(plan: Plan) -> int:
    """How much of the pool measures a run that has neither dev nor folds."""
    if plan.dev_size or plan.folds or not has_teacher(plan):
        return 0
    return min(int(plan.pool_size * HELD_OUT_SHARE), MOST_HELD_OUT)


def seed_share(plan: Plan, worker: int, fold: int = 0) -> list[int] | None:
    """The places of the seed's texts that a worker (from 1) learns from. None is all of them.

    Counting has no randomness, so HMMs that shared the seed would be one model: they split it.
    """
    learner = plan.learners[worker - 1]
    alike = [number for number, other in enumerate(plan.learners, 1) if plan.paper or other == learner]
    if family(learner) != HMM or len(alike) == 1:
        return None
    size = [plan.seed_size, *plan.fold_seed_sizes][fold]
    shuffled = np.random.default_rng([plan.random_seed, 0]).permutation(size)
    return sorted(shuffled[alike.index(worker) :: len(alike)].tolist())


def worker_weights(plan: Plan) -> list[float]:
    weight = SEEDED_TEACHER_WEIGHT if plan.seed_size else TEACHER_WEIGHT
    return [weight if name == TEACHER else 1.0 for name in plan.learners]


def has_one_round(plan: Plan) -> bool:
    """Only dev can show that another round helps, and the teacher would only repeat itself."""
    return not plan.paper and (has_teacher(plan) or not plan.dev_size)


def learns_probabilities(plan: Plan) -> bool:
    return {*map(family, plan.learners), family(plan.final)} <= _NEURAL


def stores_every_sentence(plan: Plan) -> bool:
    """Probabilities carry the workers' doubt, so disputed sentences can teach too."""
    return learns_probabilities(plan) and has_one_round(plan)


def worker_random_seed(plan: Plan, worker: int) -> int:
    return int(np.random.SeedSequence([plan.random_seed, worker]).generate_state(1)[0] >> 1)


def retrains_on(plan: Plan, worker: int) -> int | None:
    """Whose dealt share of the discoveries a worker adds to its seed. None is everyone's."""
    return worker if plan.paper else None


def quorum(plan: Plan) -> int:
    return len(plan.learners) if plan.paper else len(plan.learners) // 2 + 1


def votes_that_close(plan: Plan) -> int:
    """Equal votes after which the other workers skip a sentence. The teacher always votes."""
    return max(quorum(plan), teacher_place(plan) + 1) if has_teacher(plan) else quorum(plan)


def admit(plan: Plan, candidates: list[Candidate]) -> list[Candidate]:
    """Those that a round stores. They come in the pool's order, which is random."""
    if plan.paper or stores_every_sentence(plan):
        return candidates
    opinionated = [each for each in candidates if each.holds_opinion]
    plain = [each for each in candidates if not each.holds_opinion]
    return opinionated + plain[: int(len(opinionated) * NO_OPINION_SHARE / (1 - NO_OPINION_SHARE))]


def deal(plan: Plan, number: int, count: int) -> list[int]:
    """A worker for each of a round's discoveries, at random and in equal shares."""
    return (
        np.random.default_rng([plan.random_seed, number]).permutation(count) % len(plan.learners) + 1
    ).tolist()


def reason_not_to_tag(plan: Plan, dev_f1s: Sequence[float]) -> str | None:
    """Why to stop now that the workers have trained, given their dev F1 in each round so far."""
    if plan.paper or len(dev_f1s) < 2:
        return None
    return DEV_LEVEL if dev_f1s[-1] < max(dev_f1s[:-1]) + LEAST_RISE else None


def reason_not_to_go_on(plan: Plan, new: Sequence[int]) -> str | None:
    """Why to stop at the end of a round, given how many sentences each round so far has stored."""
    if has_one_round(plan):
        return SCHEDULE
    if not new[-1] or sum(new) == plan.pool_size:
        return NOTHING_NEW
    return ROUND_LIMIT if len(new) >= (MOST_PAPER_ROUNDS if plan.paper else MOST_ROUNDS) else None


def baseline(plan: Plan) -> str:
    """The model that the user would have without the run."""
    return SEED_ALONE if plan.seed_size else STARTER


def model_to_ship(plan: Plan, gain: float) -> str:
    return BOOTSTRAPPED if gain > 0 or plan.paper or new_languages(plan) else baseline(plan)
