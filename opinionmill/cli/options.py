"""Options, and rules for options, that all commands share."""

from collections import Counter

import click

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
