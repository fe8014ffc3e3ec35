"""Choosing the column for each role, by the file's layout, the column's name and its content."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from opinionmill.errors import InputError
from opinionmill.formats.columns.contents import Contents, mostly
from opinionmill.formats.columns.date_column import DateColumn
from opinionmill.formats.columns.text_columns import (
    Questions,
    UnclearColumnsError,
    choose_texts,
    unread_prose,
)
from opinionmill.formats.tables.cells import THUMBS, as_rating, is_nameless
from opinionmill.formats.tables.column_names import ROLES, is_excluded, is_question, rank, words_of
from opinionmill.formats.tables.dates import readings
from opinionmill.formats.tables.layouts import layout_of
from opinionmill.formats.tables.nested_json import is_tagged

Columns = dict[str, str]  # role to column name; for the text, its first
Asked = Mapping[str, str | Sequence[str] | None]  # role to column names; None or "" leaves a role out

_FOUND = ("id", "reviewer", "rating", "date", "title", "product")  # in this order, after the text
_THUMB_NAME = re.compile(r"(i|do|would)?recommend(ed|ation)?(ind)?|votedup|thumb(up)?|liked")
_RATING_QUESTIONS = (
    re.compile(
        r"\boverall\b.*\b(rat(e|ing)|satisfied)|\b(rat(e|ing)|satisfied)\b.*\boverall\b", re.IGNORECASE
    ),
    re.compile(r"\bhow likely\b.*\brecommend", re.IGNORECASE),
    re.compile(r"\b(rate|rating|how (satisfied|happy)|how many stars)\b", re.IGNORECASE),
)


@dataclass(frozen=True, slots=True)
class Choice:
    """`set_aside` and `doubtful` are prose that is not read: plainly no review's, and perhaps a review's.

    `sole_product` is a column that would be the product's if it varied, and the one name that it holds.
    """

    columns: Columns
    texts: list[str]
    set_aside: list[str] = field(default_factory=list)
    doubtful: list[str] = field(default_factory=list)
    sole_product: tuple[str, str] | None = None


def choose_columns(contents: Contents, asked: Asked, questions: Questions, file: str) -> Choice:
    """`asked` overrides the layout, which overrides names and content."""
    layout = layout_of(contents.names, tagged=is_tagged(contents.rows[0]))
    given = {role: _spellings(role, names, contents, questions, file) for role, names in asked.items()}
    texts = given.pop("text", [])
    chosen = {role: names[0] for role, names in given.items() if names}

    def free(names: Sequence[str]) -> list[str]:
        taken = {*texts, *chosen.values()}
        return [name for name in names if name not in taken]

    texts = texts or sorted(free(layout.roles.get("text", [])), key=contents.names.index)
    for role in _FOUND:
        if role not in given and (held := [one for one in free(layout.roles.get(role, [])) if contents[one]]):
            chosen[role] = max(held, key=lambda name: role == "product" and len(set(contents[name])) > 1)
    passed_over = [] if "product" in given else free(layout.roles.get("product", [])[:1])
    sole_product = next(((name, contents[name][0]) for name in passed_over if contents[name]), None)
    usable = [name for name in contents.names if name not in layout.never]
    texts = texts or choose_texts(free(usable), contents, questions, file)
    reviews = len({tuple(map(str, map(row.get, texts))) for row in contents.rows})
    for role in _FOUND:
        if role not in given and role not in chosen:
            names = free(usable)
            name = _by_name(role, names, contents, reviews, chosen)
            if name := name or _by_content(role, names, contents, questions):
                chosen[role] = name
    names = free(usable) + ([chosen["title"]] if "title" in chosen and "title" not in given else [])
    if "product" not in given and reviews > 3 and (product := _product_title(names, chosen, contents)):
        chosen = {role: name for role, name in chosen.items() if name != product} | {"product": product}
    columns = {"text": texts[0]} | {role: chosen[role] for role in ROLES if role in chosen}
    return Choice(columns, texts, *unread_prose(free(usable), texts, contents), sole_product)


def _spellings(
    role: str, asked: str | Sequence[str] | None, contents: Contents, questions: Questions, file: str
) -> list[str]:
    """The columns that the user means, whatever the case, or by the wording of their questions."""
    wanted = list(filter(None, [asked] if asked is None or isinstance(asked, str) else asked))
    if len(wanted) > 1 and role != "text":
        raise InputError(f"Only the text can have several columns, and the {role} is given {len(wanted)}.")
    names, found = contents.names, []
    for name in map(str, wanted):
        folded = name.strip().casefold()
        alike = (one for one in names if folded in (one.casefold(), questions.of(one).casefold()))
        if (match := name if name in names else next(alike, None)) is None:
            listed = ", ".join(repr(one[:40]) for one in names[:40])
            raise UnclearColumnsError(f"{file} has no column {name!r}. It has {listed}.")
        found.append(match)
    return list(dict.fromkeys(found))


def _by_name(role: str, names: list[str], contents: Contents, reviews: int, chosen: Columns) -> str | None:
    ranked = [(place, name) for name in names if (place := rank(name, role)) is not None and contents[name]]
    fitting = [pair for pair in ranked if _fits(role, pair[1], contents[pair[1]], reviews, chosen)]
    return min(fitting, key=lambda pair: (pair[0], _is_awkward(role, contents[pair[1]])), default=(0, None))[
        1
    ]


def _by_content(role: str, names: list[str], contents: Contents, questions: Questions) -> str | None:
    """A column with no telling name: the only one of dates, a survey's rating question, or thumbs."""
    if role == "date":
        dates = [name for name in names if mostly(contents.answers(name)[:20], _is_spelt_date)]
        dates = [name for name in dates if not is_excluded(name, role) and "scraped" not in words_of(name)]
        return dates[0] if len(dates) == 1 else None
    if role != "rating":
        return None
    asking = [name for name in names if is_question(questions.of(name))]
    for pattern in _RATING_QUESTIONS:
        for name in asking:
            if pattern.search(questions.of(name)) and mostly(contents[name], _is_rating):
                return name
    return next((name for name in names if _holds_verdicts(name, contents)), None)


def _holds_verdicts(name: str, contents: Contents) -> bool:
    """Whether a column holds thumbs, or degrees of satisfaction."""
    if _THUMB_NAME.fullmatch("".join(words_of(name))):
        return bool(contents[name]) and {as_rating(cell) for cell in contents[name]} <= {0, 1}
    return mostly(
        contents.answers(name)[:20], lambda cell: cell.lower() in THUMBS or _is_satisfaction(cell), 0.7
    )


def _fits(role: str, name: str, cells: list[str], reviews: int, chosen: Columns) -> bool:
    """Whether a column's cells suit a role, beside so many distinct reviews."""
    variety = len(set(cells)) / max(min(reviews, len(cells)), 1)
    if role == "rating":
        return mostly(cells, _is_rating)
    if role == "date":
        return mostly(cells, readings)
    if role == "product":
        words = words_of(name)
        if words[-1] in ("location", "place"):  # a branch, or where the reviewer lives
            return "reviewer" not in chosen and variety < 0.2 and not mostly(cells, lambda cell: "," in cell)
        if words[-1] == "name" and rank(name, role) == rank("name", role):  # or the reviewer's
            return len(words) == 1 and variety < 0.2 and not any(map(is_nameless, set(cells)))
        return True
    if role == "reviewer":
        return True
    return variety > (0.5 if role == "id" else 0.2)  # one that hardly varies is the product's


def _product_title(names: list[str], chosen: Columns, contents: Contents) -> str | None:
    """A column called just "title" or "name" whose cells all recur, and name what is reviewed."""
    code = chosen.get("product")
    if code and rank(code, "product") == 0:
        return None
    for name in (name for name in names if words_of(name) in (("title",), ("name",))):
        counts = Counter(contents[name])
        if not counts or 10 * sum(count == 1 for count in counts.values()) > counts.total():
            continue
        if code:
            pairs = {(str(row.get(name)), str(row.get(code))) for row in contents.rows}
            if len(pairs) == len(counts) == len(set(contents[code])) > 1:
                return name
        elif name == chosen.get("title") and mostly(list(counts), _is_proper_name):
            return name
    return None


def _is_proper_name(cell: str) -> bool:
    return " " in cell and cell.istitle() and not _is_rating(cell)


def _is_awkward(role: str, cells: list[str]) -> bool:
    """Between columns with equally good names, whether this one would serve worse."""
    if role == "date":
        return not DateColumn(dict.fromkeys(cells, 0), None, "").is_settled()
    return role == "product" and len(set(cells)) == 1


def _is_satisfaction(cell: str) -> bool:
    return cell.lower().endswith("satisfied") and _is_rating(cell)


def _is_rating(cell: str) -> bool:
    return as_rating(cell) is not None


def _is_spelt_date(cell: str) -> bool:
    return 8 <= len(cell) < 40 and not cell.replace(".", "", 1).isdigit() and bool(readings(cell))
