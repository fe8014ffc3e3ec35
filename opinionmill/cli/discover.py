"""The `discover` command."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from opinionmill.cli.options import FILE, force_option
from opinionmill.cli.reading import reading_options, show_account, show_columns

if TYPE_CHECKING:
    from rich.tree import Tree

    from opinionmill.opine.feature_tree import Feature

_BRANCHES = (15, 3, 2)  # features shown at each depth
_PHRASES = 3  # of each polarity


@click.command()
@click.argument("files", nargs=-1, required=True, type=FILE)
@click.option("--product", required=True, metavar="CLASS", help='The kind of thing reviewed ("camera").')
@click.option("-o", "--output", type=FILE, help="A .jsonl, .csv, .tsv, .xlsx or .parquet file of records.")
@click.option("--tree", type=click.Path(path_type=Path), help="A .json file for the whole tree of features.")
@click.option("--background", type=FILE, multiple=True, help="More text to count in; may be repeated.")
@click.option("--lexicon/--no-lexicon", default=True, help="Start from the opinion lexicon.  [default: yes]")
@click.option("--jobs", type=click.IntRange(1, 256), metavar="N", help="Processes.  [default: all cores]")
@force_option
@reading_options("text", "title", "id")
def discover(
    files: tuple[Path, ...],
    output: Path | None,
    tree: Path | None,
    background: tuple[Path, ...],
    reading: dict[str, Any],
    force: bool,
    **options: Any,
) -> None:
    """Find features and opinions with no labels and no model (OPINE).

    The main features are shown as a tree. Records, one for every row, go to -o or down a pipe.
    """
    from rich.console import Console
    from rich.progress import Progress

    from opinionmill.errors import InputError
    from opinionmill.formats.output.writing import check_output, is_standard_output, write_records
    from opinionmill.formats.reviews.sources import read_reviews
    from opinionmill.opine import discovery
    from opinionmill.system.overwriting import RECORDS

    reviews = read_reviews(list(files), **reading)
    others = read_reviews(list(background)) if background else None
    inputs = [*reviews.paths, *(others.paths if others else ())]
    check_output(output, inputs, RECORDS, force=force)
    if tree:
        check_output(tree, inputs, discovery.TREE, force=force)
        if is_standard_output(tree) or (output and output.resolve() == tree.resolve()):
            raise InputError("--tree needs a file of its own.")
    show_columns(reviews)
    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("Parsing", total=None)

        def advance(done: int, total: int) -> None:
            step = "Parsing" if done < total else "Finding features and opinions"
            bar.update(task, description=step, completed=done, total=total + 1)

        found = discovery.discover(reviews, background=others, progress=advance, **options)
    if output or not sys.stdout.isatty():
        write_records(found.records, output, force=force)
    if tree:
        found.save_tree(tree, force=force)
    console.print(_drawn(found.tree))
    show_account(found.account)
    for path in (output, tree):
        if not is_standard_output(path):
            click.echo(f"Wrote {path}.", err=True)


def _drawn(feature: Feature, depth: int = 0) -> Tree:
    """A feature's line: its counts, then its commonest phrases of each polarity, strongest first."""
    from rich.text import Text
    from rich.tree import Tree

    from opinionmill.text.printing import printable

    line = Text.assemble((printable(feature.name), "bold"), (f" ({feature.kind})", "dim"))
    for polarity, sign, colour in (("positive", "+", "green"), ("negative", "-", "red")):
        if count := getattr(feature, polarity):
            plain = [each for each in feature.opinions if each.polarity == each.orientation == polarity]
            commonest = sorted(plain, key=lambda each: -each.count)[:_PHRASES]
            phrases = ", ".join(printable(each.phrase) for each in plain if each in commonest)
            line.append(f"  {sign}{count:,} {phrases}".rstrip(), colour)
    drawn = Tree(line)
    shown = feature.children[: _BRANCHES[depth]] if depth < len(_BRANCHES) else []
    drawn.children = [_drawn(child, depth + 1) for child in shown]
    if not depth and (hidden := len(feature.children) - len(shown)):
        drawn.add(Text(f"and {hidden:,} more: --tree writes them all", "dim"))
    return drawn
