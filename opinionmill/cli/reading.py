"""What the commands that read reviews share: their options, and what they say about the rows."""

from collections import Counter
from collections.abc import Callable
from functools import wraps
from typing import TYPE_CHECKING, Any

import click

from opinionmill.formats.tables.column_names import ROLES

if TYPE_CHECKING:
    from opinionmill.formats.reviews.accounting import Account
    from opinionmill.formats.reviews.sources import Reviews

Command = Callable[..., Any]


def reading_options(*roles: str) -> Callable[[Command], Command]:
    """Options for the given roles, or for all. The command gets `reading`: keywords for `read_reviews`."""
    roles = roles or ROLES
    options = [
        *(
            click.option(
                f"--{role}-column",
                metavar="NAME",
                multiple=role == "text",
                help=f"The {role} column, where it is not found{'; may be repeated' * (role == 'text')}.",
            )
            for role in roles
        ),
        click.option(
            "--sheet", metavar="NAME", multiple=True, help="The sheet of a workbook; may be repeated."
        ),
        click.option("--encoding", metavar="NAME", help="If not UTF-8, UTF-16 or Windows-1250 to 1253."),
    ]
    if "date" in roles:
        options.append(
            click.option("--date-order", type=click.Choice(["dmy", "mdy", "ymd"]), help="To read 01/02/2024.")
        )

    def decorate(command: Command) -> Command:
        @wraps(command)
        def with_reading(*arguments: Any, **given: Any) -> Any:
            columns = {
                role: name for role in roles if (name := given.pop(f"{role}_column")) not in (None, ())
            }
            rest = {name: given.pop(name, None) for name in ("sheet", "encoding", "date_order")}
            return command(*arguments, reading={"columns": columns, **rest}, **given)

        decorated: Command = with_reading
        for option in reversed(options):
            decorated = option(decorated)
        return decorated

    return decorate


def show_columns(reviews: Reviews) -> None:
    """One line for each choice of columns. A plain list of texts has none to show."""
    choices = {
        file: ", ".join(f"{role} = {name!r}" for role, name in columns.items())
        for file, columns in reviews.columns.items()
        if columns != {"text": "text"}
    }
    for choice, count in Counter(choices.values()).items():
        files = next(file for file in choices if choices[file] == choice) if count == 1 else f"{count} files"
        click.echo(f"Columns of {files}: {choice}", err=True)
    if aside := list(dict.fromkeys(name for names in reviews.set_aside.values() for name in names)):
        click.echo(f"Not read, as no part of a review: {', '.join(map(repr, aside[:20]))}", err=True)


def show_account(account: Account, *, err: bool = True) -> None:
    line = (
        f"Rows: {account.read:,} read, {account.empty:,} empty, "
        f"{account.duplicate:,} duplicate, {account.skipped:,} {account.skip_reason}"
    )
    if account.no_opinion is None:
        line += f", {account.used:,} used"
    else:
        line += (
            f", {account.no_opinion:,} with no opinion, {account.used - account.no_opinion:,} with opinions"
        )
    click.echo(f"{line}.", err=err)
    if advice := account.skipped_advice():
        click.echo(advice, err=err)
