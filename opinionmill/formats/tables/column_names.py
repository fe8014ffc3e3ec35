"""What a column's name says about its role."""

import re
from functools import lru_cache

ROLES = ("text", "title", "id", "rating", "date", "product", "reviewer")

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_OF_REVIEW = "review|comment|feedback"
_WHO = "reviewer|author|user|customer|profile|consumer|guest|member"
_THING = "product|item|app|application|bank|branch|store|shop|hotel|restaurant|business|company|firm|airline"
_THING += "|listing|movie|book|game|drug|place|property|clothing|course|model|venue|location"
_BODY = "text|body|content|message|description|verbatim"

# Patterns over a name's words, run together and singular. Each role's best come first.
_PATTERNS = {
    "text": (
        f"({_OF_REVIEW})({_BODY})|text(of)?({_OF_REVIEW})",
        f"(({_WHO}|verified|full|original|raw|product|app)?review|(full|original|raw)?text|body|content)",
        f"({_WHO}|additional|open)?({_OF_REVIEW})(text)?|message|verbatim|sentence|tweet|opinion",
        f".*({_OF_REVIEW}|text|body|content|remark).*|pro|con",
    ),
    "title": (
        f"({_OF_REVIEW})(title|headline|heading|header|summary|subject)",
        "title|headline|summary|subject",
    ),
    "id": (f"({_OF_REVIEW}|response)(id|uuid|number|no)", "id|uuid|uid|uniqu?e?id|rowid"),
    "rating": (
        f"({_OF_REVIEW}|{_WHO}|overall)(star)?(rating|star|score)(value)?|(star)?rating(overall|value)?|star",
        "overall|score|rate|(number|num|no)(of)?star",
        ".*(rating|star)(outof|of)?",
    ),
    "date": (
        f"(unix)?({_OF_REVIEW})(ed)?(submit|submission|post|creation)?(date|time|datetime|timestamp|at|on)"
        f"|date(of)?({_OF_REVIEW})(ed)?",
        "date|datetime|at|time|timestamp|(date)?(posted|published|submitted)(at|on)?(date)?|yearmonth",
        ".*(created|creation).*",
        ".*(date|time|month|day|updated).*",
    ),
    "product": (
        f"({_THING})(name|title)?",
        f"asin|sku|({_THING})(id|code|asin|sku)",
        "variation|variant|parentasin|brand|packagename",
        ".*version|name|title",
    ),
    "reviewer": (
        f"({_OF_REVIEW})?({_WHO})id",
        f"({_OF_REVIEW})?({_WHO})(display|nick|screen)?(name)?|nickname",
    ),
}
VAGUE = 3  # the rank of a name that merely holds a word for text
_RANKS = {role: [re.compile(pattern) for pattern in patterns] for role, patterns in _PATTERNS.items()}

# Words that mark a column as another's voice, or as a fact about the review.
_NOT_THE_REVIEW = frozenset(
    """
    reply replie replied response answer owner developer seller vendor management merchant average avg
    mean count total helpful helpfulness vote sentiment url link language lang length len image photo
    """.split()  # noqa: SIM905
)
_NOT_TEXT = frozenset(
    """
    id date time title headline summary subject name rating score type status source price reviewer
    version
    """.split()  # noqa: SIM905
)


@lru_cache(maxsize=4096)
def words_of(name: str) -> tuple[str, ...]:
    """`reviewText`, `Review Text` and `reviews.text` are all (review, text)."""
    words = (word.lower() for word in _WORD.findall(name[:200]))
    return tuple(word if word.endswith(("ss", "us")) else word.removesuffix("s") for word in words)


def is_excluded(name: str, role: str) -> bool:
    words = set(words_of(name))
    return bool(words & _NOT_THE_REVIEW - ({"response"} if role == "id" else set())) or (
        role == "text" and bool(words & _NOT_TEXT)
    )


def rank(name: str, role: str) -> int | None:
    """How well a name fits a role: 0 is best, and None is not at all."""
    words = words_of(name)
    if is_excluded(name, role) or len(words) > 6:
        return None
    spellings = {"".join(words)}
    if "." in name and role not in ("id", "title"):  # a nested key: data.attributes.rating
        spellings.add("".join(words_of(name.rpartition(".")[2])))
    ranks = enumerate(_RANKS[role])
    return next((place for place, pattern in ranks if any(map(pattern.fullmatch, spellings))), None)


def is_text_name(name: str) -> bool:
    return rank(name, "text") not in (None, VAGUE)


def is_known(name: str) -> bool:
    """Whether a cell is surely a column's name, and not a short review or a title that holds one."""
    labels = (("aspect",), ("polarity",), ("term",), ("topic",))
    return len(name) < 50 and (
        words_of(name) in labels or any(rank(name, role) in range(len(_RANKS[role]) - 1) for role in ROLES)
    )


def distinct_names(names: list[str], taken: tuple[str, ...] = ()) -> list[str]:
    """Names made unique, so that no column hides another."""
    seen, result = set(taken), []
    for place, name in enumerate(names, 1):
        stem = unique = name or f"column {place}"
        copy = 1
        while unique in seen:
            copy += 1
            unique = f"{stem} ({copy})"
        seen.add(unique)
        result.append(unique)
    return result
