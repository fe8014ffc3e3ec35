"""The `tag` command."""

import gc
import signal
from pathlib import Path
from typing import Any

import click

from opinionmill.cli.options import FILE, force_option, model_option, tune_process
from opinionmill.cli.reading import reading_options, show_account, show_columns
from opinionmill.cli.runs.tag_queue import tag_on_queue


@click.command()
@click.argument("files", nargs=-1, required=True, type=FILE)
@model_option
@click.option("-o", "--output", type=FILE, help="A .jsonl, .csv, .tsv, .xlsx or .parquet file.")
@click.option(
    "--jobs", type=click.IntRange(1, 256), metavar="N", help="Processes.  [default: all cores on large input]"
)
@click.option(
    "--model-name", metavar="NAME", help='The reviewed model ("G3"): pass over sentences about others.'
)
@click.option("--queue", is_flag=True, help="Tag as a run that can be resumed, here or on a cluster.")
@click.option("--detach", is_flag=True, help="With --queue: return once the rows are stored.")
@click.option("--flower", is_flag=True, help="With --queue: show the tasks in a browser.")
@force_option
@reading_options("text", "title", "id")
def tag(
    files: tuple[Path, ...],
    model: Path | None,
    output: Path | None,
    reading: dict[str, Any],
    force: bool,
    queue: bool,
    detach: bool,
    flower: bool,
    **options: Any,
) -> None:
    """Find the opinions in reviews: a record for every row.

    FILES are CSV, TSV, xlsx, JSON, JSON Lines, Parquet or text, or folders of them; - is standard input.
    With no -o, a terminal gets highlighted text and a pipe gets JSON Lines.
    """
    if (detach or flower) and not queue:
        raise click.UsageError("--detach and --flower need --queue.")
    tune_process()
    from opinionmill.formats.output.writing import check_output, is_standard_output, write_lines
    from opinionmill.formats.reviews.accounting import Account
    from opinionmill.formats.reviews.sources import read_reviews
    from opinionmill.model.model import load
    from opinionmill.model.tagging import tagged_lines
    from opinionmill.system.overwriting import RECORDS

    reviews, account = read_reviews(list(files), **reading), Account()
    check_output(output, [*reviews.paths, model], RECORDS, force=force)
    show_columns(reviews)
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that no half-written file is left
    if queue:
        tag_on_queue(reviews, load(model), output, detach=detach, flower=flower, **options)
        return
    write_lines(tagged_lines(reviews, load(model), account, **options), output, force=force)
    show_account(account)
    if not is_standard_output(output):
        click.echo(f"Wrote {output}.", err=True)
    gc.freeze()  # or the exit would search every object for cycles
