"""The known exports of other tools, as `layouts.toml` describes them."""

import re
import tomllib
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from opinionmill.formats.tables.column_names import ROLES

_NOT_COMPARED = re.compile(r"[\W_]+")


@dataclass(frozen=True, slots=True)
class Layout:
    """Column names are spelt as in the file at hand, and are only those that it has."""

    name: str = ""
    roles: dict[str, list[str]] = field(default_factory=dict)
    never: tuple[str, ...] = ()
    label_rows: int = 0
    questions: bool = False
    open_answer: str = ""


def layout_of(names: Iterable[str]) -> Layout:
    """The layout of a table with these columns, or an empty one."""
    spelt = {_key(name): name for name in reversed(list(names))}

    def present(listed: list[str]) -> list[str]:
        return [spelt[key] for key in map(_key, listed) if key in spelt]

    for signature, known in _layouts():
        if signature <= spelt.keys():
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
