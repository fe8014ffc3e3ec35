"""Printing and writing what a run made."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import click

from opinionmill.cli.reading import show_account

if TYPE_CHECKING:
    from opinionmill.runs.client import Client
    from opinionmill.runs.status import Status
    from opinionmill.storage.runs import Run


def say(lines: Iterable[str], *, err: bool = False) -> None:
    from opinionmill.text.printing import printable

    for line in lines:
        click.echo(printable(line), err=err)


def check_run_output(client: Client, run: Run, typed: Path | None, force: bool) -> None:
    """A name that was not typed replaces nothing, so only its folder matters."""
    from opinionmill.formats.output.writing import check_output
    from opinionmill.storage.runs import TAG
    from opinionmill.system.overwriting import MODEL, RECORDS

    kind = RECORDS if run.kind == TAG else MODEL
    check_output(typed or client.destination(run).path, [], kind if typed else None, force=force)


def write_records_of(client: Client, run: Run, output: Path | None, *, force: bool = False) -> Path:
    """Write a finished tagging run's records, by default to its destination. Returns the name."""
    from opinionmill.formats.output.writing import is_standard_output, write_lines
    from opinionmill.runs.queued_tagging import stored_account, stored_lines

    lines = stored_lines(client, run)
    if output is None:
        output = client.destination(run).write_records(lines)
    else:
        write_lines(lines, None if is_standard_output(output) else output, force=force)
    show_account(stored_account(run))
    say([] if is_standard_output(output) else [f"Wrote {output}."], err=True)
    say([f"Run {run.id} keeps a copy of the records until `opinionmill delete {run.id}`."], err=True)
    return output


def show_conclusion(client: Client, found: Status) -> None:
    from opinionmill.cli.runs.narration import conclusion
    from opinionmill.runs.queued_tagging import stored_account
    from opinionmill.storage.runs import TAG

    if found.run.kind == TAG:
        show_account(stored_account(found.run), err=False)
    else:
        say(conclusion(found, client.vocabulary(found.run)))
