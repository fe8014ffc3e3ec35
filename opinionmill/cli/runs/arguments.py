"""The arguments that the commands of runs share."""

from pathlib import Path

import click

RUN = click.IntRange(1, 2**31 - 1)
FILE = click.Path(dir_okay=False, path_type=Path)
run_argument = click.argument("run", type=RUN, required=False)
output_option = click.option(
    "-o", "--output", type=FILE, help="The model, or the records.  [default: run-NUMBER.mill or .jsonl]"
)
