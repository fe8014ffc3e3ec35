"""The commands that see a run through: bootstrap, resume and demo."""

import shlex
import signal
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from opinionmill.cli.reading import reading_options, show_account, show_columns
from opinionmill.cli.runs import output_option, run_argument, say, show_conclusion

if TYPE_CHECKING:
    from opinionmill.runs.client import Client
    from opinionmill.storage.runs import Run
    from opinionmill.text.record import Span

_SAMPLE = Path(__file__).parents[1] / "sample"
_DEMO_REVIEWS = (
    "The flip screen is gorgeous, but the autofocus is sluggish.",
    "Battery life is not good.",
    "I bought it in May for a trip to Spain.",
)
_LABELLED = click.Path(dir_okay=False, path_type=Path)
_processes_option = click.option(
    "--processes",
    type=click.IntRange(1, 256),
    metavar="P",
    help="Local processes; they change only the time.",
)
_flower_option = click.option("--flower", is_flag=True, help="Show the tasks in a browser.")
_detach_option = click.option("--detach", is_flag=True, help="Return at once, and let the run go on.")


@click.command()
@click.option(
    "--reviews", multiple=True, required=True, metavar="FILE...", help="Raw reviews: files or folders."
)
@click.argument("more_reviews", nargs=-1, metavar="")
@click.option("--seed", type=_LABELLED, help="Labelled texts. With none, the run labels its own.")
@click.option("--dev", type=_LABELLED, help="Labelled texts to measure progress on.")
@output_option
@click.option("--workers", type=int, metavar="N", help="Models that vote.  [default: 2]")
@click.option(
    "--learner",
    multiple=True,
    metavar="NAME",
    help="The workers'; repeat to mix.  [default: encoder, compact]",
)
@click.option("--final", metavar="NAME", help="The learner that ships.  [default: compact]")
@click.option("--paper", is_flag=True, help="Jin & Ho's method, exactly.")
@click.option(
    "--product", metavar="CLASS", help='The kind of thing reviewed ("camera"), where there is no seed.'
)
@click.option(
    "--random-seed", type=int, default=0, show_default=True, metavar="K", help="One K gives one model."
)
@_processes_option
@_detach_option
@_flower_option
@reading_options("text", "title")
def bootstrap(
    reviews: tuple[str, ...], more_reviews: tuple[str, ...], reading: dict[str, Any], **options: Any
) -> None:
    """Learn a domain from raw reviews and a few labelled ones, or none."""
    _start([Path(file) for file in (*reviews, *more_reviews)], reading, **options)


@click.command()
@run_argument
@output_option
@_processes_option
@_detach_option
@_flower_option
def resume(run: int | None, output: Path | None, **options: Any) -> None:
    """Go on with a run from its last finished job, or follow one that is running."""
    from opinionmill.formats.output.writing import check_output
    from opinionmill.runs.client import Client

    with Client() as client:
        check_output(output or client.output(client.status(run).run), [])
        _see_through(client, client.reopen(run), output, **options)


@click.command()
@click.option(
    "-o", "--output", type=click.Path(dir_okay=False, path_type=Path), default="demo.mill", show_default=True
)
@click.option("--paper", is_flag=True, help="Jin & Ho's method, which downloads no encoder.")
@_flower_option
def demo(output: Path, paper: bool, flower: bool) -> None:
    """A whole run on the bundled sample of invented camera reviews."""
    from opinionmill.model.model import load

    seed, dev = _SAMPLE / "seed.jsonl", _SAMPLE / "dev.jsonl"
    _start([_SAMPLE / "reviews.txt"], {}, seed=seed, dev=dev, output=output, paper=paper, flower=flower)
    say(["The sample is model-written and simple: real reviews score lower.", ""])
    for record in load(output).tag(_DEMO_REVIEWS):
        found = [
            f"  {each['polarity']}: {_words(each['aspect'])} ← {_words(each['opinion'])}"
            for each in record["opinions"]
        ]
        say([record["text"], *(found or ["  no opinion"])])
    say(["", f"Tag your own reviews: opinionmill tag FILE --model {shlex.quote(str(output))}"])


def _words(span: "Span | None") -> str:
    return span["text"] if span else "(not named)"


def _start(
    files: list[Path],
    reading: dict[str, Any],
    *,
    seed: Path | None,
    dev: Path | None,
    output: Path | None,
    flower: bool,
    product: str | None = None,
    processes: int | None = None,
    detach: bool = False,
    **choices: Any,
) -> None:
    from opinionmill.formats.output.writing import check_output
    from opinionmill.formats.reviews.accounting import Account
    from opinionmill.formats.reviews.sources import read_reviews
    from opinionmill.master.plan import Plan
    from opinionmill.runs.api import prepare
    from opinionmill.runs.client import Client

    plan, account, reviews = Plan.choose(**choices), Account(), read_reviews(files, **reading)
    check_output(output or Path("run-0.mill"), [*reviews.paths, *filter(None, (seed, dev))])
    show_columns(reviews)
    with Client() as client:
        client.check_can_run(plan)
        if seed is None:
            say(["No seed was given: making one from the reviews."], err=True)
        intake = prepare(plan, account.distinct_texts(reviews), seed, dev, product)
        show_account(account)
        _see_through(client, client.submit(intake), output, processes=processes, detach=detach, flower=flower)


def _see_through(
    client: "Client", run: "Run", output: Path | None, *, processes: int | None, detach: bool, flower: bool
) -> None:
    from opinionmill.cli.narration import commentary, introduction
    from opinionmill.errors import OpinionmillError
    from opinionmill.storage.runs import DONE

    output = output or client.output(run)
    client.folder(run).note("output", str(output.absolute()))
    say(introduction(client.status(run.id)), err=True)
    if client.cluster and processes:
        say(["--processes does nothing on a cluster: start more with `opinionmill worker`."], err=True)
    if detach and run.state != DONE:
        client.detach(run, processes=processes, flower=flower)
        say(_detached(client, run, output, flower))
        return
    for number in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) == signal.SIG_DFL:
            signal.signal(number, signal.default_int_handler)
    kept = f"Finished work is kept. To go on: opinionmill resume {run.id}"
    try:
        with commentary() as follower:
            on_flower = (lambda address: say([f"Flower: {address}"], err=True)) if flower else None
            status = client.follow(run, follower, processes=processes, on_flower=on_flower)
        show_conclusion(client, status)
        client.model(run.id).save(output)
    except KeyboardInterrupt:
        say([f"Run {run.id} is interrupted. {kept}"], err=True)
        raise SystemExit(130) from None
    except OpinionmillError as error:
        raise click.ClickException(f"{error}\n{kept}") from error
    say([f"Wrote {output}."])


def _detached(client: "Client", run: "Run", output: Path, flower: bool) -> Iterable[str]:
    if client.cluster:
        yield f"Run {run.id} is with the cluster. At its end, `opinionmill pull {run.id}` writes {output}."
    else:
        yield f"Run {run.id} goes on in the background, and will write {output}."
    yield f"See it with `opinionmill status {run.id}`; stop it with `opinionmill cancel {run.id}`."
    if flower:
        address = None if client.cluster else client.folder(run).noted("flower")
        yield f"Flower: {address or 'start it with `opinionmill flower`.'}"
