"""The report command."""

import gc
from pathlib import Path
from typing import Any

import click

from opinionmill.cli.reading import reading_options, show_account, show_columns

_PATH = click.Path(path_type=Path)


@click.command()
@click.argument("files", nargs=-1, required=True, type=click.Path(path_type=Path, allow_dash=True))
@click.option("-o", "--output", type=_PATH, default="report.html", show_default=True, help="The page.")
@click.option(
    "--model", type=_PATH, help="A .mill file. By default the starter, or the records' own opinions."
)
@click.option("--topics", type=_PATH, help="A sheet with the columns term and topic, to regroup terms.")
@click.option("--product", metavar="CLASS", help='The kind of thing reviewed ("camera"), if it is not found.')
@click.option("--tables", type=_PATH, help="Also write the figures: to a folder of CSV files, or one .json.")
@click.option(
    "--jobs", type=click.IntRange(1, 256), metavar="N", help="Processes that tag, if not all cores."
)
@reading_options()
def report(
    files: tuple[Path, ...],
    output: Path,
    model: Path | None,
    topics: Path | None,
    product: str | None,
    tables: Path | None,
    jobs: int | None,
    reading: dict[str, Any],
) -> None:
    """Write a page that says what reviewers praise and complain about.

    FILES hold raw reviews, or the records that tag or discover wrote.
    """
    from opinionmill.formats.reviews.sources import read_reviews
    from opinionmill.report.report import check_page, make_report, table_files

    gc.set_threshold(200_000)  # records hold no cycles, and looking for some is slow
    reviews = read_reviews(list(files), **reading)
    inputs = reviews.paths + [path for path in (model, topics) if path]
    check_page(output, inputs)
    if tables:
        table_files(tables, inputs, topics)
    show_columns(reviews)
    result = make_report(reviews, model=model, topics=topics, product=product, jobs=jobs)
    show_account(result.account)
    result.save(output)
    if tables:
        result.save_tables(tables)
    for finding in result.findings:
        click.echo(str(finding), err=True)
    click.echo(f"Wrote {output}{f' and {tables}' if tables else ''}.", err=True)
