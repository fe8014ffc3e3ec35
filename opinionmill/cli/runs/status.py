"""The commands that show runs: runs and status."""

from dataclasses import asdict
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

import click

from opinionmill.cli.options import force_option
from opinionmill.cli.runs.arguments import FILE, run_argument
from opinionmill.cli.runs.results import say, show_conclusion

if TYPE_CHECKING:
    from opinionmill.runs.client import Client
    from opinionmill.runs.status import Status
    from opinionmill.storage.runs import Run


@click.command()
def runs() -> None:
    """List the runs."""
    from opinionmill.runs.client import Client

    with Client() as client:
        found = client.all_runs()
    lines = [f"{'run':>4}  {'started':16}  {'state':11}  {'round':>5}  {'size':>11}  method"]
    for run in found:
        (size, work), started = _size_and_method(run), datetime.fromtimestamp(run.started)
        where = f"{run.id:4}  {started:%Y-%m-%d %H:%M}  {run.state:11}  {run.round or '-':>5}"
        lines.append(f"{where}  {size:11,}  {work}")
    say(lines if found else ["There are no runs yet."])


@click.command()
@run_argument
@click.option("--curve", type=FILE, help="Draw the learning curve into this .svg file.")
@click.option("--json", "as_json", is_flag=True, help="For programs.")
@force_option
def status(run: int | None, curve: Path | None, as_json: bool, force: bool) -> None:
    """Show how a run, by default the latest, is going or went."""
    import orjson

    from opinionmill.runs.client import Client
    from opinionmill.storage.runs import TAG

    with Client() as client:
        found = client.status(run)
        if curve and found.run.kind == TAG:
            raise click.ClickException(f"Run {found.run.id} tags a file, so it has no learning curve.")
        if as_json:
            click.echo(orjson.dumps(_facts(found)))
        else:
            _show(client, found)
    if curve:
        from opinionmill.runs.curve import draw_curve

        draw_curve(found, curve, force=force)
        say([f"Wrote {curve}."], err=True)


def _size_and_method(run: Run) -> tuple[int, str]:
    from opinionmill.cli.runs.narration import method
    from opinionmill.master.plan import Plan
    from opinionmill.master.tagging_run import tagging_plan
    from opinionmill.model.learner import family
    from opinionmill.storage.runs import TAG

    if run.kind == TAG:
        tagging = tagging_plan(run)
        return tagging.rows, f"tag with {family(tagging.learner)}"
    plan = Plan.stored(run.plan)
    return plan.pool_size, method(plan)


def _whereabouts_of_records(client: Client, run: Run) -> list[str]:
    """A run is done before its host has written the file, which takes a while and may fail."""
    from opinionmill.storage.runs import TAG

    if run.kind != TAG or client.folder(run).noted("wrote"):
        return []
    if client.folder(run).hosted():
        return ["Its records are being written."]
    return [f"`opinionmill pull {run.id}` writes its records to {client.destination(run).path}."]


def _facts(found: Status) -> dict[str, object]:
    from opinionmill.master.tagging_run import tagging_plan
    from opinionmill.runs.queued_tagging import stored_account
    from opinionmill.storage.runs import TAG

    run = found.run
    facts = {"run": run.id, "kind": run.kind, "state": run.state, "phase": run.phase, **run.outcome}
    if "account" in facts:
        facts["account"] = run.outcome["account"] | {"skipped": stored_account(run).skipped}
    facts |= {"progress": found.progress, "error": run.error, "trouble": found.trouble}
    plan = tagging_plan(run) if run.kind == TAG else found.plan
    return facts | {"plan": asdict(plan), "rounds": found.rounds, "processes": found.processes}


def _show(client: Client, found: Status) -> None:
    from opinionmill.cli.runs.narration import activity, duration, introduction, round_lines
    from opinionmill.runs.status import why_not_resumable
    from opinionmill.storage.runs import DONE, READING, RUNNING

    run = found.run
    if run.state == READING:
        say([f"Run {run.id} is storing its input. If that command was killed: opinionmill delete {run.id}"])
        return
    say([*introduction(found), *round_lines(found)])
    if run.state == DONE:
        show_conclusion(client, found)
        say([f"State: {run.state}.", *_whereabouts_of_records(client, run)])
        return
    left = f" About {duration(found.seconds_left)} to go." if found.seconds_left else ""
    say([f"State: {run.state}, at {activity(found)} ({found.progress:.0%}).{left}"])
    if run.state == RUNNING:
        doing = {job.id: job.name for job in found.jobs}
        for process in found.processes:
            work = (
                "idle"
                if process.job is None
                else f"{doing.get(process.job, 'other work')} ({process.progress:.0%})"
            )
            say([f"  {process.name}: {work}"])
        say([f"Waiting. {found.trouble}"] if found.trouble else [])
    else:
        say(filter(None, [run.error, why_not_resumable(run) or f"To go on: opinionmill resume {run.id}"]))
