"""Where a report's page and tables may be written."""

import os
from collections.abc import Collection
from pathlib import Path

from opinionmill.errors import InputError
from opinionmill.formats.output.writing import check_output
from opinionmill.report.tables import TABLES
from opinionmill.system.overwriting import PAGE

StrPath = str | os.PathLike[str]

TABLE = "table of figures"  # as a kind of file


def check_page(path: StrPath, inputs: list[Path], *, force: bool) -> None:
    if Path(path).suffix.lower() not in (".html", ".htm"):
        raise InputError(
            f"The report is a page, so end its name in .html, not as {path}. --tables writes CSV or JSON."
        )
    check_output(path, inputs, PAGE, force=force)


def table_files(
    path: StrPath, inputs: list[Path], lists: Collection[Path], *, force: bool
) -> dict[str, Path]:
    """Each table's CSV file, or none for a .json path, once it is sure that no input or edit is at risk.

    The folder is made. Where terms.csv or problems.csv is one of the user's `lists`, it is left as it is,
    and the table goes beside it, to terms_counted.csv or problems_counted.csv.
    """
    path = Path(path)
    if path.suffix.lower() == ".json":
        check_output(path, inputs, TABLE, force=force)
        return {}
    if path.suffix.lower() in (".csv", ".xlsx", ".html") or path.is_file():
        raise InputError(f"The tables go to a folder or a .json file, and {path} is neither.")
    try:
        path.mkdir(exist_ok=True)
    except OSError as error:
        raise InputError(f"Could not make the folder {path}: {error.strerror}.") from error
    files = {name: path / f"{name}.csv" for name in TABLES}
    for name in ("terms", "problems"):
        if files[name].resolve() in {file.resolve() for file in lists}:
            files[name] = path / f"{name}_counted.csv"
    for file in files.values():
        check_output(file, inputs, TABLE, force=force)
    return files
