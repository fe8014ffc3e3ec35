"""The commands that see a run through: bootstrap and resume."""

from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import click

from opinionmill.cli.llm import labeller_for, llm_option
from opinionmill.cli.options import FILE, force_option
from opinionmill.cli.reading import reading_options, show_account, show_columns
from opinionmill.cli.runs.arguments import output_option, run_argument
from opinionmill.cli.runs.following import see_through
from opinionmill.cli.runs.results import check_run_output, say

_processes_option = click.option(
    "--processes",
    type=click.IntRange(1, 256),
    metavar="P",
    help="Local processes; they change only the time.",
)
flower_option = click.option("--flower", is_flag=True, help="Show the tasks in a browser.")
_detach_option = click.option("--detach", is_flag=True, help="Return at once, and let the run go on.")


class _FileListCommand(click.Command):
    """Reads `--seed a b` as `--seed a --seed b`. A file that follows any other option is one of reviews."""

    _LISTS = ("--reviews", "--seed", "--dev")

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        options = (each for each in self.params if isinstance(each, click.Option) and not each.is_flag)
        with_value = {name for option in options for name in option.opts}
        spelt_out, current, remaining = [], "--reviews", iter(args)
        for word in remaining:
            if word == "--":
                spelt_out += [f"{current}={file}" for file in remaining]
            elif word.startswith("-") and word != "-":
                name = word.partition("=")[0]
                current = name if name in self._LISTS else "--reviews"
                spelt_out += [word, *islice(remaining, word in with_value)]
            else:
                spelt_out.append(f"{current}={word}")
        return super().parse_args(ctx, spelt_out)


@click.command(cls=_FileListCommand)
@click.option(
    "--reviews", multiple=True, required=True, type=FILE, metavar="FILE...", help="Files or folders."
)
@click.option("--seed", multiple=True, type=FILE, metavar="FILE...", help="Labelled texts, if you have any.")
@click.option("--dev", multiple=True, type=FILE, metavar="FILE...", help="Labelled texts to measure on.")
@output_option
@force_option
@click.option("--workers", type=int, metavar="N", help="Models that vote.  [default: 2]")
@click.option(
    "--learner",
    multiple=True,
    metavar="NAME",
    help="The workers'; repeat to mix.  [default: teacher, compact]",
)
@click.option("--final", metavar="NAME", help="The learner that ships.  [default: compact]")
@click.option("--paper", is_flag=True, help="Jin & Ho's method, exactly.")
@click.option(
    "--product", metavar="CLASS", help='The kind of thing reviewed ("camera"), where OPINE makes the seed.'
)
@llm_option
@click.option(
    "--random-seed", type=int, default=0, show_default=True, metavar="K", help="One K gives one model."
)
@_processes_option
@_detach_option
@flower_option
@reading_options("text", "title", "rating")
def bootstrap(reviews: tuple[Path, ...], reading: dict[str, Any], **options: Any) -> None:
    """Learn a domain from raw reviews and a few labelled ones, or none."""
    start_run(list(reviews), reading, **options)


@click.command()
@run_argument
@output_option
@force_option
@_processes_option
@_detach_option
@flower_option
def resume(run: int | None, output: Path | None, force: bool, **options: Any) -> None:
    """Go on with a run from its last finished job, or follow one that is running."""
    from opinionmill.runs.client import Client

    with Client() as client:
        check_run_output(client, client.status(run).run, output, force)
        see_through(client, client.reopen(run), output, **options)


def start_run(
    files: list[Path],
    reading: dict[str, Any],
    *,
    seed: Sequence[Path] = (),
    dev: Sequence[Path] = (),
    output: Path | None,
    default: Path | None = None,
    force: bool,
    flower: bool,
    product: str | None = None,
    llm: str | None = None,
    processes: int | None = None,
    detach: bool = False,
    **choices: Any,
) -> Path:
    """Returns the name of the model's file."""
    from opinionmill.formats.labels.any_labels import labelled_files
    from opinionmill.formats.reviews.accounting import Account
    from opinionmill.formats.reviews.sources import read_reviews
    from opinionmill.master.plan import Plan
    from opinionmill.master.recipe import needs_seed
    from opinionmill.runs.api import prepare
    from opinionmill.runs.client import Client
    from opinionmill.text.language import ENGLISH, SUPPORTED

    plan, account, reviews = (
        Plan.choose(**choices),
        Account(languages=SUPPORTED),
        read_reviews(files, **reading),
    )
    _check_model_name(output, Path("run-0.mill"), [*reviews.paths, *labelled_files([*seed, *dev])], force)
    show_columns(reviews)
    with Client() as client:
        client.check_can_run(plan)
        if needs_seed(plan) and not (seed or llm):
            say(["These learners need a seed: OPINE is making one from the reviews."], err=True)
        elif product:
            say(["--product is not needed: this run does not use OPINE."], err=True)
        with labeller_for(llm) as labeller:
            intake = prepare(plan, account.rated_texts(reviews), seed or None, dev or None, product, labeller)
        account.narrow([*intake.plan.languages, ENGLISH])  # texts that show no language count as English
        show_account(account)
        run = client.submit(intake)
        client.destination(run).choose(None, default)
        return see_through(client, run, output, processes=processes, detach=detach, flower=flower)


def _check_model_name(typed: Path | None, default: Path, inputs: list[Path], force: bool) -> None:
    """A name that was not typed replaces nothing, so only its folder matters."""
    from opinionmill.formats.output.writing import check_output
    from opinionmill.system.overwriting import MODEL

    check_output(typed or default, inputs, MODEL if typed else None, force=force)
