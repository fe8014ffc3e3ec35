"""The commands that act on a stored run: pull, cancel and delete."""

from pathlib import Path

import click

from opinionmill.cli.options import force_option
from opinionmill.cli.runs.arguments import RUN, output_option, run_argument
from opinionmill.cli.runs.results import check_run_output, say, write_records_of


@click.command()
@run_argument
@output_option
@force_option
def pull(run: int | None, output: Path | None, force: bool) -> None:
    """Write a finished run's model, or its records, to a file."""
    from opinionmill.runs.client import Client
    from opinionmill.storage.runs import TAG

    with Client() as client:
        found = client.status(run).run
        if found.kind == TAG:
            check_run_output(client, found, output, force)
            write_records_of(client, found, output, force=force)
            return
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
    """Remove runs, with their stored texts and models. The files that they wrote stay."""
    from opinionmill.runs.client import Client

    with Client() as client:
        for number in dict.fromkeys(numbers):
            client.delete(number)
            say([f"Run {number} is deleted."])
