"""Options, and rules for options, that all commands share."""

import gc
import os
from collections import Counter
from pathlib import Path

import click

FILE = click.Path(path_type=Path, allow_dash=True)
model_option = click.option(
    "--model", type=FILE, help="A .mill file, or teacher.  [default: the starter model]"
)
force_option = click.option(
    "--force", is_flag=True, help="Replace the output even if it was edited, or is another kind of file."
)


def refuse_repeats(command: click.Command, parent: click.Context, arguments: list[str]) -> None:
    """Raise UsageError for a repeated option that takes one value, of which click would keep the last."""
    context = click.Context(command, parent, command.name, resilient_parsing=True)
    _, _, given = command.make_parser(context).parse_args(list(arguments))
    for option, count in Counter(given).items():
        if count > 1 and isinstance(option, click.Option) and not (option.multiple or _is_switch(option)):
            name = " / ".join([max(option.opts, key=len), *option.secondary_opts])
            raise click.UsageError(f"{name} is given {count} times, and takes one value.", context)


def _is_switch(option: click.Option) -> bool:
    return option.count or (option.is_flag and not option.secondary_opts)


def tune_process() -> None:
    """For a command that reads many rows. Call it before NumPy is imported."""
    gc.set_threshold(200_000)  # imports and records leave no cycles, and looking for some is slow
    for name in ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"):
        os.environ.setdefault(name, "1")  # jobs are processes; idle threads would spin, and sums would vary
