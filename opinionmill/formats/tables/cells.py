"""One cell's value: as text, as a rating, and made safe for a spreadsheet."""

import csv
import datetime
import io
import json
import re
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from opinionmill.formats.tables.translations import NOTHING, OUT_OF, STARS

LONGEST_REPEATED, _ABRIDGED = 2000, 100  # characters

# What R, pandas, SQL and Excel write for a missing value. "None" and "NA" are also typed by reviewers.
_MISSING = frozenset({"nan", "NaN", "NULL", "null", "\\N", "#N/A", "<NA>", "NaT"})
THUMBS = {
    "recommended": 1.0,
    "not recommended": 0.0,
    "thumbs up": 1.0,
    "thumbs down": 0.0,
    "👍": 1.0,
    "👎": 0.0,
}
_RATING_WORDS = {
    **{"one": 1.0, "two": 2.0, "three": 3.0, "four": 4.0, "five": 5.0},
    **{"true": 1.0, "false": 0.0, "yes": 1.0, "no": 0.0, **THUMBS},
    **{f"{very} dissatisfied": 1.0 for very in ("very", "extremely")},
    **{f"{somewhat}dissatisfied": 2.0 for somewhat in ("", "somewhat ")},
    **{"neutral": 3.0, "neither satisfied nor dissatisfied": 3.0},
    **{f"{somewhat}satisfied": 4.0 for somewhat in ("", "somewhat ")},
    **{f"{very} satisfied": 5.0 for very in ("very", "extremely")},
}
_RATING = re.compile(
    r"(?:rated )?(\d{1,3}(?:[.,]\d+)?(?:e\+?\d\d?)?) ?"
    rf"(?:%|(?:/|(?:out )?of|{OUT_OF}) ?\d+(?:[.,]0)?)? ?(?:stars?|{STARS}|[★⭐])?"
)
_FILLER = r"[\s!-/:-@\[-`{-~–—…]*+"  # spaces and punctuation, but no emoji
_NO_TEXT = (
    r"n[/.]?a|none|nil|null|nan|blank|empty|not applicable|no (negative|positive|comment|review|text"
    r"|answer)s?"
    r"( (text|given|provided))?|there are no comments available for this review"
)
_NO_ANSWER = (
    r"no(pe)?|not (really|sure|much)|(i )?don.?t know|idk|no (pro|con|complaint|issue|problem"
    r"|suggestion)s?( at all)?"
    r"|(none|nothing)( (at all|really|much|so far|yet|else|in particular|comes to mind|to \w+( about)?"
    r"|(that )?i (can|could) (think of|notice)( at all)?))?"
    rf"|(?:{NOTHING})"
)
_PLACEHOLDERS = [
    re.compile(rf"[\s-]*|{_FILLER}(?:{_NO_TEXT}){_FILLER}", re.IGNORECASE),
    re.compile(f"{_FILLER}(?:(?:{_NO_TEXT}|{_NO_ANSWER}){_FILLER})?", re.IGNORECASE),
]
_LONGEST_PLACEHOLDER = 60
_NAMELESS = re.compile(
    r"(\W*\b(an?|anon|anonymous|unknown|verified|certified|trusted|valued|happy|deleted|google|amazon"
    r"|kindle|flipkart"
    r"|app|store|shop|etsy|current|former|customer|consumer|client|guest|user|buyer|purchaser|purchase"
    r"|shopper|reviewer"
    r"|owner|member|employee|patient|traveller|traveler|n/a|none|no name)\b)*+\W*",
    re.IGNORECASE,
)
_NUMBER = re.compile(r"[+-]?\d+([.,]\d+)?")
_FORMULA = re.compile(r"\s*[-=+@＝＋－＠]")
_AS_THEY_ARE = frozenset({type(None), int, float})
_SURROGATE = re.compile("[\ud800-\udfff]")


def as_text(value: Any) -> str:
    """A cell as a person sees it. None, NaN and pandas' NA are blank."""
    if isinstance(value, str):
        return str(value)
    if hasattr(value, "as_py"):  # an item of an Arrow column
        return as_text(value.as_py())
    if value is None or type(value).__name__ in ("NAType", "NaTType"):
        return ""
    if isinstance(value, list | dict):
        return json.dumps(value, default=str, ensure_ascii=False, separators=(",", ":"))
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat()
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if (text := str(value)) == "nan" else text


def as_passage(value: Any) -> str:
    """A cell as part of a review. A list of strings, such as one of pros, has a line for each."""
    if type(value) is str:
        return value
    is_lines = type(value) is list and all(type(item) is str for item in value)
    return "\n".join(value) if is_lines else as_text(value)


def is_placeholder(text: str, *, among_others: bool = False) -> bool:
    """Whether a text is blank, or stands for none. Among other answers, so do "nothing", "no" and "."."""
    if len(text) > _LONGEST_PLACEHOLDER:
        return text.isspace()
    return _PLACEHOLDERS[among_others].fullmatch(text) is not None


@lru_cache(maxsize=1 << 12)
def is_nameless(reviewer: str) -> bool:
    """Whether a name is what a site shows for anyone, such as "Verified Buyer"."""
    return _NAMELESS.fullmatch(reviewer) is not None


def as_label(value: Any) -> str | None:
    """A name or a code, without the spaces around it."""
    label = " ".join(as_text(value).split())
    return label if label and label not in _MISSING else None


def as_rating(value: Any) -> float | None:
    """4, "4,0", "4/5", "4.0 out of 5 stars", "FOUR" and "★★★★☆" are all 4. A thumb is 1 or 0."""
    text = " ".join(as_text(value).lower().replace("\ufe0f", "").lstrip("'").split())
    if match := _RATING.fullmatch(text):
        return stars if (stars := float(match[1].replace(",", "."))) <= 100 else None
    if text and not text.strip("★⭐*☆"):
        return float(len(text.replace("☆", "")))
    return _RATING_WORDS.get(text.removesuffix("s").removesuffix(" star"))


def abridged(cell: Any) -> Any:
    """A cell as a table repeats it: a very long text is cut to its start, so that rows stay small."""
    return f"{cell[:_ABRIDGED]} […]" if type(cell) is str and len(cell) > LONGEST_REPEATED else cell


def encodable(text: str) -> str:
    """Half an emoji, left by a scraper that cut a string, becomes U+FFFD. Offsets hold."""
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)


def escape_formula(value: Any) -> str:
    """A CSV cell that no spreadsheet runs as a formula."""
    text = as_text(value)
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def revived(text: str) -> str:
    """A cell as it was before `escape_formula`."""
    return text[1:] if text[:1] == "'" and _FORMULA.match(text, 1) else text


def csv_bytes(rows: Iterable[Iterable[Any]], separator: str = ",") -> bytes:
    buffer = io.StringIO()
    safe = (
        [
            cell
            if (cell[:1].isalnum() if type(cell) is str else type(cell) in _AS_THEY_ARE)
            else escape_formula(cell)
            for cell in row
        ]
        for row in rows
    )
    csv.writer(buffer, delimiter=separator).writerows(safe)
    return buffer.getvalue().encode()
