"""The known exports of other tools, as `layouts.toml` describes them."""

import re
import tomllib
from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from opinionmill.formats.tables.column_names import ROLES

_NOT_COMPARED = re.compile(r" \(2\)$|[\W_]+")  # a field that a record also has as a key is "title (2)"
_IN_A_RECORD = ("text", "title", "id")  # roles whose columns lose their names in a tagged record


@dataclass(frozen=True, slots=True)
class Layout:
    """Column names are spelt as in the file at hand, and are only those that it has."""

    name: str = ""
    roles: dict[str, list[str]] = field(default_factory=dict)
    never: tuple[str, ...] = ()
    label_rows: int = 0
    questions: bool = False
    open_answer: str = ""


def layout_of(names: Collection[str], *, tagged: bool = False, first_cells: str = "") -> Layout:
    """The layout of a table with these columns, or an empty one.

    `tagged` says that the rows are records made from such a table. `first_cells` is the text of its top rows.
    """
    spelt = {_key(name): name for name in reversed(list(names)) if not (tagged and name in _IN_A_RECORD)}

    def present(listed: list[str]) -> list[str]:
        return [spelt[key] for key in map(_key, listed) if key in spelt]

    for signature, known in _layouts():
        if tagged:
            signature = signature - {_key(name) for role in _IN_A_RECORD for name in known.get(role, [])}
        if (signature and signature <= spelt.keys()) or ("mark" in known and known["mark"] in first_cells):
            roles = {role: present(known.get(role, [])) for role in ROLES}
            options = {key: known[key] for key in ("label_rows", "questions", "open_answer") if key in known}
            return Layout(known["name"], roles, tuple(present(known.get("never", []))), **options)
    return Layout()


@cache
def _layouts() -> list[tuple[set[str], dict]]:
    layouts = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))["layout"]
    return [(set(map(_key, layout["has"])), layout) for layout in layouts]


def _key(name: str) -> str:
    return _NOT_COMPARED.sub("", name[:100].lower())
