"""The commands that manage runs: runs, status, pull, cancel and delete."""

from collections.abc import Iterable
from dataclasses import asdict
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

import click

from opinionmill.cli.options import force_option

if TYPE_CHECKING:
    from opinionmill.runs.client import Client
    from opinionmill.runs.status import Status

RUN = click.IntRange(1, 2**31 - 1)
_FILE = click.Path(dir_okay=False, path_type=Path)
run_argument = click.argument("run", type=RUN, required=False)
output_option = click.option("-o", "--output", type=_FILE, help="The model file.  [default: run-NUMBER.mill]")


@click.command()
def runs() -> None:
    """List the runs."""
    from opinionmill.cli.narration import method
    from opinionmill.master.plan import Plan
    from opinionmill.runs.client import Client

    with Client() as client:
        found = client.all_runs()
    lines = [f"{'run':>4}  {'started':16}  {'state':11}  {'round':>5}  {'pool':>9}  method"]
    for run in found:
        plan, started = Plan.stored(run.plan), datetime.fromtimestamp(run.started)
        where = f"{run.id:4}  {started:%Y-%m-%d %H:%M}  {run.state:11}  {run.round:5}"
        lines.append(f"{where}  {plan.pool_size:9,}  {method(plan)}")
    say(lines if found else ["There are no runs yet."])


@click.command()
@run_argument
@click.option("--curve", type=_FILE, help="Draw the learning curve into this .svg file.")
@click.option("--json", "as_json", is_flag=True, help="For programs.")
@force_option
def status(run: int | None, curve: Path | None, as_json: bool, force: bool) -> None:
    """Show how a run, by default the latest, is going or went."""
    import orjson

    from opinionmill.runs.client import Client

    with Client() as client:
        found = client.status(run)
        if as_json:
            facts = {
                "run": found.run.id,
                "state": found.run.state,
                "phase": found.run.phase,
                **found.run.outcome,
            }
            facts |= {"progress": found.progress, "error": found.run.error, "trouble": found.trouble}
            facts |= {"plan": asdict(found.plan), "rounds": found.rounds, "processes": found.processes}
            click.echo(orjson.dumps(facts))
        else:
            _show(client, found)
    if curve:
        from opinionmill.runs.curve import draw_curve

        draw_curve(found, curve, force=force)
        say([f"Wrote {curve}."], err=True)


@click.command()
@run_argument
@output_option
@force_option
def pull(run: int | None, output: Path | None, force: bool) -> None:
    """Write a finished run's model to a file."""
    from opinionmill.runs.client import Client

    with Client() as client:
        found = client.status(run).run
        model = client.model(found.id)
        if output:
            model.save(output, force=force)
        else:
            output = client.destination(found).write(model)
    say([f"Wrote {output}."])


@click.command()
@run_argument
def cancel(run: int | None) -> None:
    """Stop a run. Its work is kept until it is deleted."""
    from opinionmill.runs.client import Client

    with Client() as client:
        number = client.cancel(run).id
    say([f"Run {number} is cancelled. `opinionmill resume {number}` goes on with it."])


@click.command()
@click.argument("numbers", type=RUN, nargs=-1, required=True, metavar="RUN...")
def delete(numbers: tuple[int, ...]) -> None:
    """Remove runs, with their stored texts and models. Model files stay."""
    from opinionmill.runs.client import Client

    with Client() as client:
        for number in dict.fromkeys(numbers):
            client.delete(number)
            say([f"Run {number} is deleted."])


def say(lines: Iterable[str], *, err: bool = False) -> None:
    from opinionmill.text.printing import printable

    for line in lines:
        click.echo(printable(line), err=err)


def show_conclusion(client: "Client", found: "Status") -> None:
    from opinionmill.cli.narration import conclusion

    say(conclusion(found, client.vocabulary(found.run)))


def _show(client: "Client", found: "Status") -> None:
    from opinionmill.cli.narration import activity, introduction, round_lines
    from opinionmill.storage.runs import DONE, RUNNING

    run = found.run
    say([*introduction(found), *round_lines(found)])
    if run.state == DONE:
        show_conclusion(client, found)
    say(
        [
            f"State: {run.state}."
            if run.state == DONE
            else f"State: {run.state}, at {activity(found)} ({found.progress:.0%})."
        ]
    )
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
    elif run.state != DONE:
        say([*filter(None, [run.error]), f"To go on: opinionmill resume {run.id}"])
