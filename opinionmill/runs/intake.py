"""Checking a run's inputs and turning them into what is stored, before any process starts."""

import warnings
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from uuid import UUID

import numpy as np
import sqlalchemy as sa

from opinionmill.errors import InputError
from opinionmill.master import recipe
from opinionmill.master.plan import Plan
from opinionmill.runs.pool import Pool, gather, random_ranks, sentence_hashes
from opinionmill.storage import contents, runs
from opinionmill.text.record import Passage
from opinionmill.text.tokens import tokenise


@dataclass(frozen=True, slots=True)
class Intake:
    plan: Plan
    seed: list[Passage]
    dev: list[Passage]
    pool: Pool


def take_in(
    plan: Plan, reviews: Iterable[str], seed: Sequence[Passage], dev: Sequence[Passage] | None
) -> Intake:
    seed = _bare(seed if plan.labelled or dev is None else _free_of(seed, dev))
    if not _holds_opinion(seed):
        raise InputError("The seed holds no opinion to learn from.")
    held_out = dev is None
    if dev is None:
        seed, dev = _hold_out(plan, seed)
    else:
        dev = _checked_dev(seed, _bare(dev))
    plan = replace(plan, seed_size=len(seed), dev_size=len(dev), held_out=held_out and bool(dev))
    for worker in range(1, len(plan.learners) + 1):
        share = recipe.seed_share(plan, worker)
        if share is not None and not _holds_opinion(seed[place] for place in share):
            raise InputError(f"The seed is too small to split: worker {worker} would get no opinion.")
    pool = gather(reviews, [each["text"] for each in (*seed, *dev)], recipe.pool_cap(plan), plan.random_seed)
    if not pool.texts:
        raise InputError("The reviews hold no English sentence that is not in the labelled files already.")
    sizes = replace(plan, sentences=pool.sentences, pool_size=len(pool.texts), shards=len(pool.shard_starts))
    return Intake(sizes, seed, dev, pool)


def store(connection: sa.Connection, token: UUID, intake: Intake) -> int:
    run_id = runs.create(connection, token, asdict(intake.plan))
    contents.put_passages(connection, run_id, "seed", intake.seed)
    contents.put_passages(connection, run_id, "dev", intake.dev)
    contents.put_shards(connection, run_id, intake.pool.shards())
    return run_id


def _hold_out(plan: Plan, seed: list[Passage]) -> tuple[list[Passage], list[Passage]]:
    """Split off dev texts where the seed is large enough. Copies of one text stay together."""
    hashes, sentences = _text_hashes(seed)
    ranks = random_ranks(hashes, plan.random_seed)
    held = ranks < np.sort(ranks)[recipe.held_out_texts(plan, len(seed), sentences)]
    kept, dev = ([seed[place] for place in np.flatnonzero(part)] for part in (~held, held))
    return (kept, dev) if _holds_opinion(kept) and _holds_opinion(dev) else (seed, [])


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
