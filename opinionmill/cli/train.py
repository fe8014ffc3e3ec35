"""The commands `train` and `evaluate`, which read labelled texts."""

import sys
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from opinionmill.cli.options import FILE, force_option, model_option

if TYPE_CHECKING:
    from opinionmill.model.score import Score


@click.command()
@click.option("--seed", type=FILE, multiple=True, required=True, help="Labelled texts; may be repeated.")
@click.option("--dev", type=FILE, help="Labelled texts to calibrate confidence on, and to score.")
@click.option("--learner", metavar="NAME", help="lhmm, compact, encoder or transformer.  [default: compact]")
@click.option(
    "-o", "--output", type=click.Path(path_type=Path), required=True, help="The .mill file to write."
)
@click.option(
    "--random-seed",
    type=click.IntRange(0, 2**32 - 1),
    default=0,
    metavar="K",
    help="One K gives one model.  [default: 0]",
)
@force_option
def train(
    seed: tuple[Path, ...], dev: Path | None, learner: str | None, output: Path, random_seed: int, force: bool
) -> None:
    """Train a model on labelled texts alone, with no broker."""
    from opinionmill.formats.labels.any_labels import labelled_files
    from opinionmill.formats.output.writing import check_output
    from opinionmill.model import score, training
    from opinionmill.model.learner import DEFAULT_LEARNER
    from opinionmill.system.overwriting import MODEL

    check_output(output, labelled_files([*seed, dev] if dev else seed), MODEL, force=force)
    examples, held_out = training.passages(seed), training.passages(dev) if dev else []
    bar: Any
    with click.progressbar(
        length=100, label="Training", file=sys.stderr, hidden=not sys.stderr.isatty()
    ) as bar:
        model = training.fit(
            examples,
            dev=held_out,
            learner=learner or DEFAULT_LEARNER,
            random_seed=random_seed,
            progress=lambda done, total: bar.update(100 * done // max(total, 1) - bar.pos),
        )
    model.save(output, force=force)
    if held_out:
        _show_scores(score.evaluate(held_out, model))  # type: ignore[arg-type]
    opinions = sum(len(passage["opinions"]) for passage in examples)
    click.echo(
        f"Wrote {output}: {model.name}, from {len(examples):,} texts with {opinions:,} opinions.", err=True
    )


@click.command()
@click.argument("gold", nargs=-1, required=True, type=FILE)
@model_option
@click.option("--json", "as_json", is_flag=True, help="Print the scores as JSON, as shares from 0 to 1.")
def evaluate(gold: tuple[Path, ...], model: Path | None, as_json: bool) -> None:
    """Score a model on labelled texts: complaints, praise and exact spans."""
    import orjson

    from opinionmill.formats.labels.any_labels import labelled_records
    from opinionmill.model import score

    scores = score.evaluate(labelled_records(gold), model)
    if as_json:
        click.echo(
            orjson.dumps({name: asdict(each) for name, each in scores.items()}, option=orjson.OPT_INDENT_2)
        )
    else:
        _show_scores(scores)


def _show_scores(scores: dict[str, Score]) -> None:
    width = max(map(len, scores))
    click.echo(f"{'measure':{width}}  precision  recall     F1  correct  predicted    gold")
    for name, each in scores.items():
        shares = f"{100 * each.precision:9.1f}  {100 * each.recall:6.1f}  {100 * each.f1:5.1f}"
        shown = name if name.isprintable() else repr(name)
        click.echo(f"{shown:{width}}  {shares}  {each.correct:7,}  {each.predicted:9,}  {each.gold:6,}")
