"""The suggest command."""

from pathlib import Path
from typing import Any

import click

from opinionmill.cli.llm import labeller_for, llm_option
from opinionmill.cli.options import FILE, force_option, model_option
from opinionmill.cli.reading import reading_options, show_account, show_columns
from opinionmill.cli.runs.arguments import RUN

_DEFAULT_SHEET = Path("suggestions.csv")


@click.command()
@click.argument("files", nargs=-1, type=FILE)
@click.option(
    "--run",
    is_flag=False,
    flag_value=0,
    type=click.IntRange(0, RUN.max),
    metavar="[NUMBER]",
    help="Choose among a run's disagreements; by default the latest's.",
)
@model_option
@llm_option
@click.option("--seed", type=FILE, multiple=True, help="What is labelled already; may be repeated.")
@click.option(
    "-n", "--count", type=click.IntRange(1, 10_000), default=100, show_default=True, help="Sentences."
)
@click.option("-o", "--output", type=FILE, help=f"A .csv, .tsv or .xlsx sheet.  [default: {_DEFAULT_SHEET}]")
@force_option
@reading_options("text", "title", "rating")
def suggest(
    files: tuple[Path, ...],
    run: int | None,
    model: Path | None,
    llm: str | None,
    seed: tuple[Path, ...],
    count: int,
    output: Path | None,
    force: bool,
    reading: dict[str, Any],
) -> None:
    """Write a sheet of the sentences most worth labelling, filled in by a model.

    They come from the raw reviews in FILES, or with no FILES from the latest run. Correct the sheet, and give
    it to train or bootstrap as --seed.
    """
    from opinionmill.formats.labels.any_labels import labelled_files, labelled_records
    from opinionmill.formats.output.writing import check_output, is_standard_output, write_sheet
    from opinionmill.formats.reviews.accounting import Account
    from opinionmill.formats.reviews.sources import read_reviews
    from opinionmill.model.model import load
    from opinionmill.model.suggest import choose
    from opinionmill.system.overwriting import SHEET

    if files and run is not None:
        raise click.UsageError("Give FILES or --run, not both.")
    output = output or _DEFAULT_SHEET
    reviews = read_reviews(list(files), **reading)
    check_output(output, [*reviews.paths, *labelled_files(seed), model], SHEET, force=force)
    if files:
        show_columns(reviews)
        tagger = load(model)
        account = Account(languages=tagger.languages)
        texts = account.rated_texts(reviews)
    else:
        from opinionmill.runs.api import disagreements

        tagger, disputed = disagreements(run or None)
        tagger, texts = load(model) if model else tagger, iter(disputed)
    with labeller_for(llm) as labeller:
        chosen = choose(texts, tagger, count, labelled_records(seed))
        if labeller:  # a sentence with no usable answer keeps the tagger's guess
            answers = {each["text"]: each for each in labeller.label([each["text"] for each in chosen])}
            chosen = [answers.get(each["text"], each) for each in chosen]
    write_sheet(chosen, output, force=force)
    if files:
        show_account(account)
    if not is_standard_output(output):
        click.echo(
            f"Wrote {len(chosen):,} sentences to {output}. Correct it, and give it as --seed.", err=True
        )
