"""A theme is what opinions are counted under: a problem, a request, a topic or a model's category."""

from typing import Literal

ThemeKind = Literal["problem", "request", "topic", "category"]

THEME_KINDS: tuple[ThemeKind, ...] = ("problem", "request", "topic", "category")
SIDES = ("negative", "positive")  # complaints and praise

ANYTHING = "(any topic)"  # every opinion of a side
OVERALL = "overall"  # as a topic: the product as a whole, or nothing named
# In place of a problem:
GENERAL = "(general verdicts)"
LEAVING = "(leaving)"
REQUESTS = "(requests)"
UNGROUPED = "(left over)"
IGNORE = "(ignore)"  # in a user's sheet of terms or list of problems

RESERVED = frozenset({ANYTHING, OVERALL, GENERAL, LEAVING, REQUESTS, UNGROUPED, IGNORE, ""})


def is_specific(theme: str) -> bool:
    """Whether the theme takes part in rankings."""
    return theme not in RESERVED


def sides_of(kind: ThemeKind) -> tuple[str, ...]:
    return SIDES if kind in ("topic", "category") else SIDES[:1]
