"""Bootstrapping from Python."""

import warnings
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any

from opinionmill.errors import InputError
from opinionmill.formats.reviews.accounting import Account
from opinionmill.formats.reviews.leanings import RatedText
from opinionmill.formats.reviews.sources import Source, read_reviews
from opinionmill.llm.labeller import Labeller, sample_to_label
from opinionmill.master import recipe
from opinionmill.master.plan import Plan
from opinionmill.model.model import Model
from opinionmill.model.training import passages
from opinionmill.runs.client import Client
from opinionmill.runs.intake import Intake, take_in
from opinionmill.runs.spool import SpooledReviews
from opinionmill.runs.status import Status
from opinionmill.storage import contents
from opinionmill.text.language import ENGLISH, SUPPORTED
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
    llm: str | None = None,
    random_seed: int = 0,
    progress: Callable[[Status], None] = lambda status: None,
) -> Model:
    """Learn from raw reviews, and return the model that ships. Options are those of the command.

    `seed` and `dev` are labelled files or records. `progress` is called every second, or more often.
    With `llm`, a warning says how much text goes where before any is sent.
    The run is kept like any other, and `model.provenance["bootstrap"]` says how it went.
    """
    plan = Plan.choose(workers=workers, paper=paper, learner=learner, final=final, random_seed=random_seed)
    if processes is not None and processes < 1:
        raise InputError(f"A run needs at least one process, not {processes}.")
    with Client() as client:
        client.check_can_run(plan)
        labeller = Labeller(llm, warnings.warn) if llm else None
        texts = Account(languages=SUPPORTED).rated_texts(read_reviews(reviews))
        run = client.submit(prepare(plan, texts, seed, dev, product, labeller))
        client.follow(run, progress, processes=processes)
        return client.model(run.id)


def prepare(
    plan: Plan,
    reviews: Iterable[RatedText],
    seed: Any = None,
    dev: Any = None,
    product: str | None = None,
    labeller: Labeller | None = None,
) -> Intake:
    """Read the labels, have a language model or OPINE make those that are wanted, and gather the pool."""
    seed, dev = (None if source is None else passages(source) for source in (seed, dev))
    if labeller:
        reviews = SpooledReviews(reviews)
        seed, dev = _with_llm_labels(labeller, reviews, seed, dev)
        plan = replace(plan, llm=labeller.model)
    if seed is not None:
        return take_in(plan, reviews, seed, dev)
    if recipe.needs_seed(plan):
        from opinionmill.runs.selfseed import make_seed  # loads a parser

        reviews = SpooledReviews(reviews)
        seed = make_seed((review.text for review in reviews if review.language == ENGLISH), product)
    return take_in(replace(plan, labelled=False), reviews, seed, dev)


def _with_llm_labels(
    labeller: Labeller, reviews: Iterable[RatedText], seed: list[Passage] | None, dev: list[Passage] | None
) -> tuple[list[Passage], list[Passage] | None]:
    """The seed with a labelled sample added. Where the user gave no dev, a part of the sample is dev."""
    given = {passage["text"] for passage in (*(seed or ()), *(dev or ()))}
    labelled = labeller.label(sample_to_label(each.text for each in reviews if each.text not in given))
    cut = int(len(labelled) * recipe.LLM_DEV_SHARE)
    if dev is None and all(
        any(each["opinions"] for each in part) for part in (labelled[:cut], labelled[cut:])
    ):
        dev, labelled = labelled[:cut], labelled[cut:]
    return [*(seed or ()), *labelled], dev


def discoveries(run: int | None = None, *, until_round: int | None = None) -> list[Passage]:
    """The sentences that a run stored, or that its first rounds did. By default, the latest run's."""
    with Client() as client:
        found = client.status(run).run
        last = found.round if until_round is None else until_round
        stored = client.database.read(contents.get_discoveries, found.id, last)
        return [{"text": each["text"], "opinions": each["opinions"]} for each in stored]


def disagreements(run: int | None = None) -> tuple[Model, list[RatedText]]:
    """A finished run's model, and up to 20,000 sentences on which its workers last disagreed."""
    with Client() as client:
        run_id = client.status(run).run.id
        disputed: list[Any] = client.database.read(contents.get_passages, run_id, "disputed")
        rated = [RatedText(each["text"], each.get("fields", {}).get("leaning", 0)) for each in disputed]
        return client.model(run_id), rated
