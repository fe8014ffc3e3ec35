"""What the commands that take --llm share."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import click

from opinionmill.cli.runs.results import say

if TYPE_CHECKING:
    from opinionmill.llm.labeller import Labeller

llm_option = click.option(
    "--llm", metavar="MODEL", help="Send some of the texts to this model at OPENAI_BASE_URL, to be labelled."
)


@contextmanager
def labeller_for(model: str | None) -> Iterator[Labeller | None]:
    """A labeller that speaks on standard error, with a bar on a terminal. None where no model is named."""
    if model is None:
        yield None
        return
    from rich.console import Console
    from rich.progress import Progress

    from opinionmill.llm.labeller import Labeller

    console = Console(stderr=True)
    bar = Progress(console=console, transient=True, disable=not console.is_terminal)
    task = bar.add_task("labelling")

    def advance(done: int, total: int) -> None:
        bar.update(task, completed=done, total=total)
        if done < total:
            bar.start()
        else:
            bar.stop()

    try:
        yield Labeller(model, lambda line: say([line], err=True), advance)
    finally:
        bar.stop()
