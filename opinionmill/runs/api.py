"""Bootstrapping from Python."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any

from opinionmill.errors import InputError
from opinionmill.formats.reviews.accounting import Account
from opinionmill.formats.reviews.sources import Source, read_reviews
from opinionmill.master.plan import Plan
from opinionmill.model.model import Model
from opinionmill.model.training import passages
from opinionmill.runs.client import Client
from opinionmill.runs.intake import Intake, take_in
from opinionmill.runs.status import Status
from opinionmill.storage import contents
from opinionmill.text.record import Passage


def bootstrap(
    reviews: Source,
    *,
    seed: Any = None,
    dev: Any = None,
    workers: int | None = None,
    processes: int | None = None,
    paper: bool = False,
    learner: str | Sequence[str] | None = None,
    final: str | None = None,
    product: str | None = None,
    random_seed: int = 0,
    progress: Callable[[Status], None] = lambda status: None,
) -> Model:
    """Learn from raw reviews, and return the model that ships. Options are those of the command.

    `seed` and `dev` are labelled files or records. `progress` is called several times a second.
    The run is kept like any other, and `model.provenance["bootstrap"]` says how it went.
    """
    plan = Plan.choose(workers=workers, paper=paper, learner=learner, final=final, random_seed=random_seed)
    if processes is not None and processes < 1:
        raise InputError(f"A run needs at least one process, not {processes}.")
    with Client() as client:
        client.check_can_run(plan)
        run = client.submit(
            prepare(plan, Account().distinct_texts(read_reviews(reviews)), seed, dev, product)
        )
        client.follow(run, progress, processes=processes)
        return client.model(run.id)


def prepare(plan: Plan, texts: Iterable[str], seed: Any, dev: Any, product: str | None) -> Intake:
    """Read the labels, or make a seed where there are none, and gather the pool."""
    dev_passages = None if dev is None else passages(dev)
    if seed is not None:
        return take_in(plan, texts, passages(seed), dev_passages)

    from opinionmill.model.selfseed import make_seed  # loads a parser

    texts = list(texts)
    made = make_seed(texts, product)
    return take_in(replace(plan, labelled=False), texts, made, dev_passages)


def discoveries(run: int | None = None, *, until_round: int | None = None) -> list[Passage]:
    """The sentences that a run stored, or that its first rounds did. By default, the latest run's."""
    with Client() as client:
        found = client.status(run).run
        last = found.round if until_round is None else until_round
        return client.database.read(contents.get_discoveries, found.id, last)


def disagreements(run: int | None = None) -> tuple[Model, list[str]]:
    """A finished run's model, and up to 20,000 sentences on which its workers last disagreed."""
    with Client() as client:
        run_id = client.status(run).run.id
        disputed = client.database.read(contents.get_passages, run_id, "disputed")
        return client.model(run_id), [passage["text"] for passage in disputed]
