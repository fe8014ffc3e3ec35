"""Following a run to its end, or leaving it to go on, and writing what it made."""

import signal
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import click

from opinionmill.cli.runs.results import say, show_conclusion, write_records_of

if TYPE_CHECKING:
    from opinionmill.runs.client import Client
    from opinionmill.storage.runs import Run


def see_through(
    client: Client, run: Run, output: Path | None, *, processes: int | None, detach: bool, flower: bool
) -> Path:
    """`output` is the name that was typed, if any. Returns the name of the run's file."""
    from opinionmill.cli.runs.narration import commentary, introduction
    from opinionmill.errors import OpinionmillError
    from opinionmill.formats.tables.streams import STANDARD_INPUT
    from opinionmill.storage.runs import DONE, TAG

    destination = client.destination(run)
    to_standard_output = run.kind == TAG and output == STANDARD_INPUT
    destination.choose(None if to_standard_output else output)
    say(introduction(client.status(run.id)), err=True)
    if client.cluster and processes:
        say(["A cluster has its own processes: start more with `opinionmill worker`."], err=True)
    if detach and run.state != DONE:
        client.detach(run, processes=processes, flower=flower)
        say(_detached(client, run, destination.path, flower))
        return destination.path
    for number in {signal.SIGTERM, getattr(signal, "SIGHUP", signal.SIGTERM)}:  # Windows has no SIGHUP
        if signal.getsignal(number) == signal.SIG_DFL:
            signal.signal(number, signal.default_int_handler)
    kept = f"Finished work is kept. To go on: opinionmill resume {run.id}"
    try:
        with commentary() as follower:
            on_flower = (lambda address: say([f"Flower: {address}"], err=True)) if flower else None
            status = client.follow(run, follower, processes=processes, on_flower=on_flower)
        if run.kind == TAG:
            return write_records_of(client, status.run, output if to_standard_output else None)
        try:
            output = destination.write(client.model(run.id))  # first, since the reader of a pipe may be gone
        finally:
            show_conclusion(client, status)
    except KeyboardInterrupt:
        say([f"Run {run.id} is interrupted. {kept}"], err=True)
        raise SystemExit(130) from None
    except OpinionmillError as error:
        raise click.ClickException(f"{error}\n{kept}") from error
    say([f"Wrote {output}."])
    return output


def _detached(client: Client, run: Run, output: Path, flower: bool) -> Iterable[str]:
    if client.cluster:
        yield f"Run {run.id} is with the cluster. At its end, `opinionmill pull {run.id}` writes {output}."
    else:
        yield f"Run {run.id} goes on in the background, and will write {output}."
    yield f"See it with `opinionmill status {run.id}`; stop it with `opinionmill cancel {run.id}`."
    if flower:
        address = None if client.cluster else client.folder(run).noted("flower")
        yield f"Flower: {address or 'start it with `opinionmill flower`.'}"
