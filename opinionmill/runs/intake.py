"""Checking a run's inputs and turning them into what is stored, before any process starts."""

import warnings
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from itertools import compress
from typing import NamedTuple
from uuid import UUID

import numpy as np
import sqlalchemy as sa

from opinionmill.errors import InputError
from opinionmill.formats.reviews.leanings import RatedText
from opinionmill.master import recipe
from opinionmill.master.plan import Plan
from opinionmill.model.language_choice import check_can_learn, language_list, seed_languages
from opinionmill.runs.pool import Pool, gather, random_ranks, sentence_hashes
from opinionmill.storage import contents, runs
from opinionmill.text.language import SUPPORTED
from opinionmill.text.record import Passage
from opinionmill.text.tokens import tokenise


class Fold(NamedTuple):
    seed: list[Passage]
    test: list[Passage]


@dataclass(frozen=True, slots=True)
class Intake:
    plan: Plan
    seed: list[Passage]
    dev: list[Passage]
    folds: list[Fold]
    pool: Pool


def take_in(
    plan: Plan, reviews: Iterable[RatedText], seed: Sequence[Passage] | None, dev: Sequence[Passage] | None
) -> Intake:
    if seed is not None:
        seed = _bare(seed if plan.labelled or dev is None else _free_of(seed, dev))
        if not _holds_opinion(seed):
            raise InputError("The seed holds no opinion to learn from.")
    seed = list(seed or ())
    dev = [] if dev is None else _checked_dev(seed, _bare(dev))
    plan = replace(plan, seed_size=len(seed), dev_size=len(dev))
    if worker := _starved_worker(plan, seed, 0):
        raise InputError(f"The seed is too small to split: worker {worker} would get no opinion.")
    if seed:
        plan = replace(plan, seed_languages=seed_languages(tokenise([each["text"] for each in seed])))
    for learner in (*plan.learners, plan.final):
        check_can_learn(learner, plan.seed_languages)
    plan, pool = _with_pool(plan, reviews, [each["text"] for each in (*seed, *dev)])
    plan, folds = _with_folds(plan, seed)
    plan = replace(plan, sentences=pool.sentences, pool_size=len(pool), shards=len(pool.shard_starts))
    rated = int(np.count_nonzero(pool.rows["leaning"]))
    plan = replace(plan, rated_sentences=rated, held_out_sentences=recipe.held_out_sentences(plan))
    return Intake(plan, seed, dev, folds, pool)


def store(connection: sa.Connection, token: UUID, intake: Intake) -> int:
    run_id = runs.create(connection, token, asdict(intake.plan))
    contents.put_passages(connection, run_id, "seed", intake.seed)
    contents.put_passages(connection, run_id, "dev", intake.dev)
    for number, fold in enumerate(intake.folds, 1):
        contents.put_passages(connection, run_id, contents.of_fold(number, "seed"), fold.seed)
        contents.put_passages(connection, run_id, contents.of_fold(number, "test"), fold.test)
    contents.put_shards(connection, run_id, intake.pool.shards())
    return run_id


def _with_pool(plan: Plan, reviews: Iterable[RatedText], labelled: list[str]) -> tuple[Plan, Pool]:
    """Gather the pool, and settle the run's languages and voters by what it holds."""
    teachable, (most_sentences, most_tokens) = recipe.teachable_languages(plan), recipe.pool_caps(plan)
    readable = (review for review in reviews if review.language in teachable)
    found = gather(readable, labelled, plan.random_seed, most_sentences)
    if not found:
        wanted = "a supported language" if teachable is SUPPORTED else language_list(teachable)
        raise InputError(f"The reviews hold no sentence in {wanted} that is not labelled already.")
    fewest = recipe.FEWEST_FOR_A_LANGUAGE
    found = found.reconsidered(found.within(most_tokens).main_languages(fewest))
    languages = found.within(most_tokens).main_languages(fewest)
    plan = replace(plan, languages=[*dict.fromkeys(languages + plan.seed_languages * bool(plan.seed_size))])
    pool = found.in_languages(plan.languages).within(most_tokens)
    if len(pool) < (1 if plan.seed_size else recipe.FEWEST_UNLABELLED):
        raise InputError(
            f"Too few reviews to learn from: {len(found):,} distinct sentences. With no seed in their "
            f"language, a run needs {recipe.FEWEST_UNLABELLED} in English or {recipe.FEWEST_FOR_A_LANGUAGE} "
            "in another. `opinionmill tag --model teacher` reads so few best."
        )
    return replace(plan, learners=recipe.voters(plan)), pool


def _with_folds(plan: Plan, seed: list[Passage]) -> tuple[Plan, list[Fold]]:
    """Cut the seed into folds, unless a model of one would have nothing to learn. Copies stay together."""
    hashes, sentences = _text_hashes(seed)
    parts = np.unique(random_ranks(hashes, plan.random_seed), return_inverse=True)[1] % recipe.SEED_PARTS
    folds = [
        Fold(list(compress(seed, parts != part)), list(compress(seed, parts == part)))
        for part in range(recipe.fold_count(plan, sentences))
    ]
    folded = replace(plan, fold_seed_sizes=[len(fold.seed) for fold in folds])
    for number, fold in enumerate(folds, 1):
        if not (fold.test and _holds_opinion(fold.seed)) or _starved_worker(folded, fold.seed, number):
            return plan, []
    return folded, folds


def _starved_worker(plan: Plan, seed: list[Passage], fold: int) -> int | None:
    """The first worker whose share of a split seed holds no opinion."""
    for worker in range(1, len(plan.learners) + 1):
        share = recipe.seed_share(plan, worker, fold)
        if share is not None and not _holds_opinion(seed[place] for place in share):
            return worker
    return None


def _checked_dev(seed: list[Passage], dev: list[Passage]) -> list[Passage]:
    """Dev without the seed's texts, which would favour the model that learned least beside them."""
    repeated = np.isin(_text_hashes(dev)[0], _text_hashes(seed)[0])
    unseen = [dev[place] for place in np.flatnonzero(~repeated)]
    if not _holds_opinion(unseen):
        raise InputError(
            "The dev set holds no opinion to score against, outside the texts that the seed has too."
        )
    if repeated.any():
        warnings.warn(f"Dev texts that are in the seed too are not scored: {repeated.sum():,}.", stacklevel=2)
    return unseen


def _free_of(made: Sequence[Passage], dev: Sequence[Passage]) -> list[Passage]:
    """A machine's seed comes from the reviews, which may hold dev's sentences."""
    tokens, barred = (tokenise([passage["text"] for passage in part]) for part in (made, dev))
    tainted = set(
        tokens.text_of_sentences()[np.isin(sentence_hashes(tokens), sentence_hashes(barred))].tolist()
    )
    return [passage for place, passage in enumerate(made) if place not in tainted]


def _text_hashes(passages: Sequence[Passage]) -> tuple[np.ndarray, int]:
    """A hash of each text, and the number of sentences in all."""
    tokens = tokenise([passage["text"] for passage in passages])
    sums = np.concatenate([np.zeros(1, np.int64), np.cumsum(sentence_hashes(tokens))])
    return np.diff(sums[tokens.text_starts]), tokens.sentence_count


def _bare(passages: Iterable[Passage]) -> list[Passage]:
    """Without ids and other columns, which a run has no need to keep."""
    return [{"text": passage["text"], "opinions": passage["opinions"]} for passage in passages]


def _holds_opinion(passages: Iterable[Passage]) -> bool:
    return any(passage["opinions"] for passage in passages)
