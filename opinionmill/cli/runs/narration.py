"""A run in words: what it is, its rounds, its progress and how it ended."""

import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import astuple

from rich.console import Console
from rich.progress import (
    BarColumn,
    Progress,
    SpinnerColumn,
    TaskProgressColumn,
    TextColumn,
    TimeElapsedColumn,
)

from opinionmill.master import recipe
from opinionmill.master.plan import ON_DEV, ON_FOLDS, Plan
from opinionmill.master.tagging_run import tagging_plan
from opinionmill.model.language_choice import language_list
from opinionmill.model.learner import family
from opinionmill.runs.pool import COUNTED_EXACTLY
from opinionmill.runs.status import Status
from opinionmill.storage import runs
from opinionmill.text.language import is_english_only
from opinionmill.text.printing import printable
from opinionmill.text.record import Opinion

_SHOWN_WORDS = 12
_TROUBLE_SECONDS = 15  # processes take a while to start, which is no news
_COLUMNS = ("round", "dev F1", "agreed", "settled", "disputed", "new", "new aspects", "new opinions", "time")
_STOPS = {
    recipe.NOTHING_NEW: "nothing new appeared",
    recipe.DEV_LEVEL: "the workers' dev score stopped rising",
    recipe.SCHEDULE: "that is the fixed schedule of such a run",
    recipe.ROUND_LIMIT: "it met the limit on rounds while still finding new sentences",
}


def duration(seconds: float) -> str:
    if seconds < 100:
        return f"{seconds:.1f} s"
    return f"{seconds / 60:.1f} min" if seconds < 6000 else f"{seconds / 3600:.1f} h"


def method(plan: Plan) -> str:
    voters = " + ".join(f"{count} {name}" for name, count in Counter(map(family, plan.learners)).items())
    return f"{'paper, ' if plan.paper else ''}{voters} → {family(plan.final)}"


def introduction(status: Status) -> list[str]:
    if status.run.kind == runs.TAG:
        tagging = tagging_plan(status.run)
        size = f"{tagging.rows:,} rows in {tagging.shards} shard{'s' * (tagging.shards != 1)}"
        return [f"Run {status.run.id}: tag {size} with {family(tagging.learner)}."]
    plan = status.plan
    seed = f"Seed: {plan.seed_size:,} texts" if plan.seed_size else "No seed"
    if plan.llm:
        seed += f", with labels by {plan.llm}"
    elif plan.seed_size and not plan.labelled:
        seed += ", labelled by OPINE and the starter"
    if plan.dev_size:
        seed += f". Dev: {plan.dev_size:,} texts{' of the seed' * plan.held_out}"
    pool = f"Pool: {plan.pool_size:,} distinct sentences"
    if not is_english_only(plan.languages):
        pool += f" in {language_list(plan.languages)}"
    if plan.pool_size < plan.sentences:
        found = f"the {plan.sentences:,}"
        if plan.sentences > COUNTED_EXACTLY:
            found = f"about {round(plan.sentences, -4):,}"
        pool += f", a random sample of {found} found"
    if plan.rated_sentences:
        pool += f"; a rating takes a side on {plan.rated_sentences:,}"
    return [f"Run {status.run.id}: {method(plan)}, random seed {plan.random_seed}.", f"{seed}. {pool}."]


def round_lines(status: Status) -> list[str]:
    """A heading, and a line for each round that will not change again."""
    rows = []
    for each in status.rounds:
        if each.ended or "stop" in status.run.outcome:
            counts = (each.agreed, each.settled, each.disputed, each.new, each.new_aspects, each.new_opinions)
            rows.append(
                (
                    str(each.number),
                    "-" if each.dev_f1 is None else f"{100 * each.dev_f1:.1f}",
                    *("-" if count is None else f"{count:,}" for count in counts),
                    duration(each.ended - each.started) if each.ended else "-",
                )
            )
    widths = [max(len(name), 8 * (name != "round")) for name in _COLUMNS]
    return [
        "  ".join(map(str.rjust, row, widths, strict=True)) for row in ([_COLUMNS, *rows] if rows else [])
    ]


def activity(status: Status) -> str:
    run = status.run
    if run.kind == runs.TAG:
        return "tagging"
    return {
        "train": f"round {run.round}: training the workers",
        "tag": f"round {run.round}: tagging the pool",
        "intersect": f"round {run.round}: intersecting",
        "final": "training the final model",
        "compare": "comparing the final models",
    }.get(run.phase, "starting")


def conclusion(status: Status, vocabulary: dict[str, dict[str, int]]) -> list[str]:
    run, plan = status.run, status.plan
    stored = sum(each.new or 0 for each in status.rounds)
    reason = _STOPS.get(str(run.outcome.get("stop")), "no reason is recorded")
    lines = [
        f"Stopped in round {run.round}: {reason}. "
        f"{stored:,} sentences stored, {duration((run.ended or run.started) - run.started)} in all."
    ]
    lines += _measurement(status)
    for role, title in (("aspect", "aspects"), ("opinion", "opinion words")):
        if counts := Counter(vocabulary.get(role)):
            commonest = ", ".join(word for word, _ in counts.most_common(_SHOWN_WORDS))
            lines.append(f"{'New' if plan.seed_size else 'Commonest'} {title} ({len(counts):,}): {commonest}")
    if changes := run.outcome.get("changes"):
        backed = ", on the teacher's side" * bool(plan.held_out_sentences)
        lines += ["", f"Of your sentences that it now reads differently{backed}, these changed most:"]
        for change in changes:
            lines.append(f"  {' '.join(change['text'].split())}")
            lines += [f"    {when:6}  {reading(change[when])}" for when in ("before", "after")]
        lines.append("")
    return lines


def reading(opinions: list[Opinion]) -> str:
    """A sentence's opinions on one line."""
    parts = (
        f"{each['polarity']}: "
        + " ← ".join(span["text"] for span in (each["aspect"], each["opinion"]) if span)
        for each in opinions
    )
    return "; ".join(parts) or "no opinion"


def _measurement(status: Status) -> Iterator[str]:
    """What the run was measured on, the result, and which model ships."""
    plan, comparison = status.plan, status.comparison
    if comparison is None:
        yield "Accuracy was not measured: the run had no dev set and no teacher. Give one with --dev."
        return
    baseline = "seed alone" if plan.seed_size else "starter"
    before, after, low, high = (100 * share for share in astuple(comparison)[1:])
    yield f"Measured {_yardstick(plan)}."
    yield (
        f"F1 on {comparison.measure.replace('_', ' and ')}: {baseline} {before:.1f}, "
        f"bootstrapped {after:.1f}. Gain {after - before:+.1f} (95% interval {low:+.1f} to {high:+.1f})."
    )
    if unread := recipe.new_languages(plan):
        yield f"The {baseline} skips {language_list(unread)}, so the bootstrapped model ships."
    elif status.run.outcome.get("ships") != recipe.BOOTSTRAPPED:
        yield f"That is no gain, so the {'model of the ' * bool(plan.seed_size)}{baseline} ships."


def _yardstick(plan: Plan) -> str:
    if plan.yardstick == ON_DEV:
        return f"on dev, {plan.dev_size:,} texts"
    if plan.yardstick == ON_FOLDS:
        scored = sum(plan.seed_size - size for size in plan.fold_seed_sizes)
        return f"on folds of the seed: {scored:,} texts, each read by models that never saw it"
    judges = "the teacher and the ratings" if plan.rated_sentences else "the teacher"
    return f"on {plan.held_out_sentences:,} held-out sentences against {judges}, not against people's labels"


@contextmanager
def commentary() -> Iterator[Callable[[Status], None]]:
    """A follower that writes each round to standard error as it ends, with a bar on a terminal."""
    console = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)
    columns = (
        SpinnerColumn(),
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TaskProgressColumn(),
    )
    bar = Progress(
        *columns, TimeElapsedColumn(), console=console, transient=True, disable=not console.is_terminal
    )
    task = bar.add_task("starting", total=1.0001)  # never finished, so that its clock runs on
    shown, told, last_well = 0, None, time.monotonic()

    def follow(status: Status) -> None:
        nonlocal shown, told, last_well
        lines = round_lines(status)
        for line in lines[shown:]:
            console.print(line)
        shown = len(lines)
        bar.update(task, description=activity(status), completed=status.progress)
        if status.trouble is None or status.run.state != runs.RUNNING:
            told, last_well = None, time.monotonic()
        elif status.trouble != told and time.monotonic() - last_well > _TROUBLE_SECONDS:
            console.print(f"Waiting. {printable(told := status.trouble)}")

    with bar:
        yield follow
