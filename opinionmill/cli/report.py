"""The report command."""

import gc
from pathlib import Path
from typing import Any

import click

from opinionmill.cli.options import force_option, tune_process
from opinionmill.cli.reading import reading_options, show_account, show_columns

_PATH = click.Path(path_type=Path)


@click.command()
@click.argument("files", nargs=-1, required=True, type=click.Path(path_type=Path, allow_dash=True))
@click.option("-o", "--output", type=_PATH, default="report.html", show_default=True, help="The page.")
@click.option(
    "--model",
    type=_PATH,
    help="A .mill file, or teacher. By default the starter, or the records' own opinions.",
)
@click.option(
    "--problems",
    type=_PATH,
    help="Your own list to count: a column problem, and if you like description and example.",
)
@click.option(
    "--since", metavar="DATE", help="Compare the reviews from this day (2024-03-01) on with those before."
)
@click.option("--topics", type=_PATH, help="A sheet with the columns term and topic, to regroup terms.")
@click.option("--product", metavar="CLASS", help='The kind of thing reviewed ("camera"), if it is not found.')
@click.option("--tables", type=_PATH, help="Also write the figures: to a folder of CSV files, or one .json.")
@click.option("--jobs", type=click.IntRange(1, 256), metavar="N", help="Cores to use, if not all.")
@force_option
@reading_options()
def report(
    files: tuple[Path, ...],
    output: Path,
    model: Path | None,
    problems: Path | None,
    since: str | None,
    topics: Path | None,
    product: str | None,
    tables: Path | None,
    jobs: int | None,
    force: bool,
    reading: dict[str, Any],
) -> None:
    """Write a page that says what to fix, and what reviewers praise.

    FILES hold raw reviews, or the records that tag or discover wrote.
    """
    tune_process()
    from opinionmill.formats.reviews.sources import read_reviews
    from opinionmill.report.report import make_report
    from opinionmill.report.saving import check_page, table_files

    reviews = read_reviews(list(files), **reading)
    lists = [path for path in (topics, problems) if path]
    inputs = reviews.paths + lists + ([model] if model else [])
    check_page(output, inputs, force=force)
    if tables:
        table_files(tables, inputs, lists, force=force)
    show_columns(reviews)
    result = make_report(
        reviews, model=model, problems=problems, topics=topics, since=since, product=product, jobs=jobs
    )
    show_account(result.account)
    result.save(output, force=force)
    if tables:
        result.save_tables(tables, force=force)
    for finding in result.findings:
        click.echo(str(finding), err=True)
    click.echo(f"Wrote {output}{f' and {tables}' if tables else ''}.", err=True)
    gc.freeze()  # so that the exit does not look for cycles
