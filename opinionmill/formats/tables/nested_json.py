"""Finding the reviews in JSON objects: in pages, under products, or as the columns of a frame."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from opinionmill.formats.tables.column_names import (
    PARENT,
    is_excluded,
    is_further_text,
    is_question,
    is_text_name,
    rank,
    words_of,
)

_DEEPEST = 8  # levels that are searched
_REVIEWS = re.compile(r".*(review|feedback|testimonial)(list|item|data)?")
_WRAPPERS = re.compile(
    r"data|result|item|entry|entrie|edge|node|page|record|row|list|comment|response|value|product"
)
_PEOPLE = re.compile(r".*(user|reviewer|author|customer|member|people|profile)(name|id|info)?|email")
_NOT_REVIEWS = re.compile(r".*(topic|categorie|tag|image|photo|link|error|filter|question|faq|highlight)")


def is_tagged(row: dict[str, Any]) -> bool:
    return isinstance(row.get("opinions"), list) and "text" in row


def flat(value: dict[str, Any], prefix: str = "", depth: int = 0) -> dict[str, Any]:
    """Nested objects as cells, their keys joined with dots."""
    if not prefix and dict not in map(type, value.values()):
        return value
    row: dict[str, Any] = {}
    for key, cell in value.items():
        if isinstance(cell, dict) and depth < 5:
            row |= flat(cell, f"{prefix}{key}.", depth + 1)
        else:
            row[f"{prefix}{key}"] = cell
    return row


def unwrapped(value: Any) -> list[Any]:
    """The reviews in a file's outermost object, which may be one review or a frame's `to_json()`."""
    if not isinstance(value, dict) or is_tagged(value):
        return [value]
    if isinstance(value.get("columns"), list) and isinstance(data := value.get("data"), list):
        return [
            dict(zip(map(str, value["columns"]), row, strict=False)) for row in data if isinstance(row, list)
        ]
    parts = list(value.values())
    if parts and any(rank(name, "text") is not None or _names_text(name) for name in value):
        if all(
            isinstance(part, dict) and part.keys() == parts[0].keys() and _is_column(part.values())
            for part in parts
        ):
            return [{name: value[name][key] for name in value} for key in parts[0]]
        if all(isinstance(part, list) and len(part) == len(parts[0]) and _is_column(part) for part in parts):
            return [dict(zip(value, row, strict=True)) for row in zip(*parts, strict=True)]
    if (found := _reviews_in(value, {}, "", 0, outermost=True)) is not None:
        return found
    is_by_id = (
        len(parts) > 1 and all(isinstance(part, dict) for part in parts) and not _has_own_text(flat(value))
    )
    return parts if is_by_id or (len(parts) > 1 and all(map(_is_review, parts))) else [value]


def nested_reviews(value: Any) -> list[Any]:
    """The reviews that a page or a product holds. Anything else is itself a review."""
    if type(value) is list and all(type(item) is dict for item in value):  # a page
        return [review for item in value for review in nested_reviews(item)]
    if type(value) is not dict or {list, dict}.isdisjoint(map(type, value.values())):
        return [value]
    found = _reviews_in(value, {}, "", 0)
    return [value] if found is None else found


def _reviews_in(
    value: dict[str, Any], inherited: dict[str, Any], under: str, depth: int, *, outermost: bool = False
) -> list[Any] | None:
    """None if an object holds no list of reviews. `under` is the key of the list that it stands in."""
    if is_tagged(value) or depth > _DEEPEST:
        return None
    lists = dict(_lists(value, (), 0))
    named = {
        path: items
        for path, items in lists.items()
        if any(map(_names_reviews, path)) and _may_hold(path, items)
    }
    if not (outermost or named or any(map(_has_objects, lists.values()))):
        return None
    cells = flat(value)
    if _has_own_text(cells):
        named = {
            path: items
            for path, items in named.items()
            if _names_reviews(path[-1]) and any(map(_is_review, items))
        }
        lists = {}
    others = {path: items for path, items in lists.items() if _may_hold(path, items)}
    chosen = named or {path: items for path, items in others.items() if _leads_to_reviews(items, depth)}
    if not chosen and outermost:
        chosen = {
            path: items for path, items in others.items() if _has_objects(items) or len(others) == len(cells)
        }
        chosen = chosen or {path: items for path, items in others.items() if _is_wrapper(path[-1])}
    if not chosen:
        return None
    inherited = inherited | _identity(cells, under)
    found: list[Any] = []
    for path, items in chosen.items():
        keys = [key for key in path if not (_is_wrapper(key) or _names_reviews(key))]
        context = inherited
        if len(chosen) > 1 and keys:  # the lists stand under their products' names
            context = inherited | {_owner(path[0]) + "key": keys[-1]}
        for item in items:
            review = item if isinstance(item, dict) else {"text": item}
            if len(review) == 1 and _is_aside(next(iter(review))):
                continue  # a reply that stands among the comments
            inner = _reviews_in(review, context, path[-1], depth + 1)
            found += [review | context] if inner is None else inner
    return found


def _lists(
    value: dict[str, Any], path: tuple[str, ...], depth: int
) -> Iterator[tuple[tuple[str, ...], list]]:
    for key, cell in value.items():
        if type(cell) is list:
            yield (*path, key), cell
        elif type(cell) is dict and cell and _names_reviews(key) and all(map(_is_review, cell.values())):
            yield (*path, key), list(cell.values())  # by their ids
        elif type(cell) is dict and depth < _DEEPEST:
            yield from _lists(cell, (*path, key), depth + 1)


def _may_hold(path: tuple[str, ...], items: list[Any]) -> bool:
    """Whether a list is not one of replies, pictures or the like."""
    key = path[-1]
    if items and not isinstance(items[0], dict | str):
        return False
    if _names_reviews(key):
        return bool(items) or len(path) == 1 or not _names_reviews(path[-2])
    if len(path) > 1 and _names_reviews(path[-2]) and not _has_objects(items) and not _is_wrapper(key):
        return False  # a review's own list, such as review.pros
    return _is_wrapper(key) or not (_NOT_REVIEWS.fullmatch(_joined(key)) or _is_aside(key))


def _leads_to_reviews(items: list[Any], depth: int) -> bool:
    objects = [item for item in items[:20] if isinstance(item, dict)]
    return any(_is_review(item) or _reviews_in(item, {}, "", depth + 1) is not None for item in objects)


def _identity(cells: dict[str, Any], under: str) -> dict[str, Any]:
    """The cells that say which product, or which person, an object's reviews belong to."""
    is_person = any(_PEOPLE.fullmatch(_joined(name)) for name in (under, *cells) if "." not in name)
    scalars = {name: cell for name, cell in cells.items() if isinstance(cell, str | int)}
    if is_person and not any(rank(name, "product") in (0, 1, 2) for name in scalars):
        return {f"reviewer.{name}": cell for name, cell in scalars.items() if name in ("name", "id")}
    return {
        PARENT + name: cell for name, cell in scalars.items() if rank(PARENT + name, "product") in range(4)
    }


def _owner(key: str) -> str:
    return "reviewer." if _PEOPLE.fullmatch(_joined(key)) else PARENT


def _is_review(value: Any) -> bool:
    return isinstance(value, dict) and any(_names_text(name.removesuffix(".label")) for name in flat(value))


def _has_own_text(cells: dict[str, Any]) -> bool:
    """A page's own "message" is no review."""
    return any(type(cell) is str and name != "message" and _names_text(name) for name, cell in cells.items())


def _has_objects(items: list[Any]) -> bool:
    return bool(items) and isinstance(items[0], dict)


def _is_column(cells: Any) -> bool:
    return not any(map(_is_review, cells))


@lru_cache(maxsize=4096)
def _names_text(name: str) -> bool:
    return is_text_name(name) or is_further_text(name) or is_question(name)


@lru_cache(maxsize=4096)
def _names_reviews(key: str) -> bool:
    return _REVIEWS.fullmatch(_joined(key)) is not None and not _is_aside(key)


def _is_aside(key: str) -> bool:
    return is_excluded(key, "rating")


def _is_wrapper(key: str) -> bool:
    return key.isdigit() or _WRAPPERS.fullmatch(_joined(key)) is not None


def _joined(name: str) -> str:
    return "".join(words_of(name))
