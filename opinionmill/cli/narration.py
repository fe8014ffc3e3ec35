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
from opinionmill.master.plan import Plan, family
from opinionmill.master.tagging_run import tagging_plan
from opinionmill.runs.status import Status
from opinionmill.storage import runs
from opinionmill.text.printing import printable

_SHOWN_WORDS = 12
_TROUBLE_SECONDS = 15  # processes take a while to start, which is no news
_COLUMNS = ("round", "dev F1", "agreed", "new", "new aspects", "new opinions", "time")
_STOPS = {
    recipe.NOTHING_NEW: "nothing new appeared",
    recipe.DEV_LEVEL: "the workers' dev score stopped rising",
    recipe.SCHEDULE: "that is the fixed schedule of a run with no dev set",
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
    seed = f"Seed: {plan.seed_size:,} texts" + ("" if plan.labelled else ", labelled by machine")
    if plan.held_out:
        seed += f", and {plan.dev_size:,} more held out as dev until the last training"
    elif plan.dev_size:
        seed += f". Dev: {plan.dev_size:,} texts"
    pool = f"Pool: {plan.pool_size:,} distinct sentences"
    if plan.pool_size < plan.sentences:
        pool += f", a random sample of the {plan.sentences:,} found"
    return [f"Run {status.run.id}: {method(plan)}, random seed {plan.random_seed}.", f"{seed}. {pool}."]


def round_lines(status: Status) -> list[str]:
    """A heading, and a line for each round that will not change again."""
    rows = []
    for each in status.rounds:
        if each.ended or "stop" in status.run.outcome:
            counts = (each.agreed, each.new, each.new_aspects, each.new_opinions)
            rows.append(
                (
                    str(each.number),
                    "-" if each.dev_f1 is None else f"{100 * each.dev_f1:.1f}",
                    *("-" if count is None else f"{count:,}" for count in counts),
                    duration(each.ended - each.started) if each.ended else "-",
                )
            )
    widths = [max(len(name), 9 * (name != "round")) for name in _COLUMNS]
    return ["  ".join(map(str.rjust, row, widths)) for row in ([_COLUMNS, *rows] if rows else [])]


def activity(status: Status) -> str:
    run = status.run
    if run.kind == runs.TAG:
        return "tagging"
    return {
        "train": f"round {run.round}: training the workers",
        "tag": f"round {run.round}: tagging the pool",
        "intersect": f"round {run.round}: intersecting",
        "final": "training the final model",
        "compare": "comparing with the seed alone",
        "refit": "training on the whole seed",
    }.get(run.phase, "starting")


def conclusion(status: Status, vocabulary: dict[str, dict[str, int]]) -> list[str]:
    run, plan = status.run, status.plan
    stored = sum(each.new or 0 for each in status.rounds)
    reason = _STOPS.get(str(run.outcome.get("stop")), "no reason is recorded")
    lines = [
        f"Stopped in round {run.round}: {reason}. "
        f"{stored:,} sentences stored, {duration((run.ended or run.started) - run.started)} in all."
    ]
    if comparison := status.comparison:
        before, after, low, high = (100 * share for share in astuple(comparison)[1:])
        lines.append(
            f"Dev F1 on {comparison.measure.replace('_', ' and ')}: seed alone {before:.1f}, "
            f"bootstrapped {after:.1f}. Gain {after - before:+.1f} (95% interval {low:+.1f} to {high:+.1f})."
        )
    elif plan.labelled:
        lines.append("Accuracy was not measured: the run had no dev set. Give one with --dev.")
    else:
        lines.append("With no labels, the model's accuracy was not measured.")
    if run.outcome.get("ships") == recipe.SEED_ALONE:
        lines.append("That is a real loss, so the model of the seed alone ships.")
    for role, title in (("aspect", "aspects"), ("opinion", "opinion words")):
        if counts := Counter(vocabulary.get(role)):
            commonest = ", ".join(word for word, _ in counts.most_common(_SHOWN_WORDS))
            lines.append(f"New {title} ({len(counts):,}): {commonest}")
    return lines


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
