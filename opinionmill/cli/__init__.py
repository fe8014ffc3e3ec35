"""Arguments in, progress and tables out. Commands import their work when they run, so help is instant."""

import io
import sys
import warnings

import click

from opinionmill import __version__
from opinionmill.cli import discover, report, suggest, tag, train
from opinionmill.cli.options import refuse_repeats
from opinionmill.cli.runs import bootstrap, cluster, demo, manage, status
from opinionmill.errors import OpinionmillError


class _Commands(click.Group):
    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        name, command, arguments = super().resolve_command(ctx, args)
        if command and not ctx.resilient_parsing:
            refuse_repeats(command, ctx, arguments)
        return name, command, arguments

    def invoke(self, ctx: click.Context) -> object:
        warnings.formatwarning = lambda message, *args, **kwargs: f"Warning: {message}\n"
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper) and stream.errors != "backslashreplace":
                stream.reconfigure(errors="replace")  # a Windows-1252 pipe has no "→"
        try:
            return super().invoke(ctx)
        except OpinionmillError as error:
            raise click.ClickException(str(error)) from error


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="opinionmill")
def main() -> None:
    """Mine reviews for aspect, opinion and polarity."""


for command in (
    *(tag.tag, train.train, train.evaluate, suggest.suggest),
    *(demo.demo, bootstrap.bootstrap, bootstrap.resume),
    *(status.runs, status.status, manage.pull, manage.cancel, manage.delete),
    *(cluster.master, cluster.worker, cluster.flower),
    discover.discover,
    report.report,
):
    main.add_command(command)
