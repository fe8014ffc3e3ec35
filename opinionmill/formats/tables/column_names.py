"""What a column's name says about its role."""

import re
from functools import lru_cache

from opinionmill.formats.tables.translations import COLUMN_WORDS, LINKING_WORDS, unaccented
from opinionmill.text.record import Side

ROLES = ("text", "title", "id", "rating", "date", "product", "reviewer")
PARENT = "parent."  # starts the name of a cell that a nested review takes from what it is nested in

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-zł]+|[\u0370-\u0963]+")
_OF_REVIEW = "review|comment|feedback"
_WHO = "reviewer|author|user|customer|profile|consumer|guest|member|buyer|respondent|patient"
_THING = "product|item|app|application|bank|branch|store|shop|hotel|restaurant|business|company|firm|airline"
_THING += "|listing|movie|book|game|drug|place|property|clothing|course|model|venue|employer"
_BODY = "text|body|content|message|description|verbatim"

# Patterns over a name's words, run together and singular. Each role's best come first.
_PATTERNS = {
    "text": (
        f"({_OF_REVIEW})({_BODY})|text(of)?({_OF_REVIEW})",
        f"(({_WHO}|verified|full|original|raw|product|app)?review|(full|original|raw)?text|body|content)",
        f"({_WHO}|additional|open)?({_OF_REVIEW})(text)?|message|verbatim|sentence|tweet|opinion|snippet",
        f".*({_OF_REVIEW}|text|body|content|remark).*",
    ),
    "title": (
        f"({_OF_REVIEW})(title|headline|heading|header|summary|subject)",
        "title|headline|summary|subject",
    ),
    "id": (f"({_OF_REVIEW}|response)(id|uuid|number|no)", "id|uuid|uid|uniqu?e?id|rowid"),
    "rating": (
        f"({_OF_REVIEW}|{_WHO}|overall)(star)?(rating|star|score)(value)?|(star)?rating(overall|value)?|star"
        "|scoreoverall",
        "overall|score(outof|of)?|rate|(number|num|no)(of)?star|(np|csat|satisfaction)(score)?",
        ".*(rating|star)(outof|of)?|not[ae](globale|generale|sur|review)?|review|evaluation",
    ),
    "date": (
        f"(unix)?({_OF_REVIEW})(ed)?(submit|submission|post|creation)?(date|time|datetime|timestamp|at|on)"
        f"|date(of)?({_OF_REVIEW})(ed)?",
        "date|datetime|at|time|timestamp|(date)?(posted|published|submitted)(at|on)?(date)?|yearmonth",
        ".*(created|creation).*",
        ".*(date|time|month|day|updated).*|data(review|dodania)?",
    ),
    "product": (
        f"({_THING})(name|title)?|(url|reviewed)?({_THING}|location)name",
        f"({_THING})(handle|slug)|parent({_THING})"
        f"|parent(({_THING})(info)?|result|data)?(name|title|key|displaynametext)",
        f"asin|sku|(parent)?({_THING}|location)(id|code|asin|sku)",
        "variation|variant|parent(asin|sku|id)|brand|packagename",
        ".*version|name|title|location",
    ),
    "reviewer": (
        f"({_OF_REVIEW})?({_WHO})(id|email)",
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
    internal admin moderator moderation
    """.split()  # noqa: SIM905
)
_NOT_TEXT = frozenset(
    """
    id date time title headline summary subject name rating score type status source price reviewer
    question prompt version address email bio about cost revenue salary
    """.split()  # noqa: SIM905
)


_OF_A_PERSON = re.compile(rf"\b({_WHO}|recipient|first|last|full|your|contact)\b")
_DESCRIPTION = re.compile(rf"({_THING}|parent)(description|detail|feature|info)")
_LABELS = ("aspect", "polarity", "term", "topic", "problem")  # columns of the sheets that people edit

# Patterns over a name's words, which are singular and have spaces between them.
_LIKE = "(liked?|loved?|enjoy(ed)?)"
_SIDED_NAMES: dict[Side, str] = {
    "pros": f"pro|positive|liked?|advantage|strength|plus|upside|good point|highlight|{_LIKE} (most|best)",
    "cons": "con|negative|disliked?|disadvantage|weakness(e)?|minus|downside|drawback|bad point|complaint"
    "|liked? least|(area (of|for) )?improvement|(to )?improve",
}
_GOOD_QUESTION = re.compile(
    rf"\b(best(?! describ)|favou?rite|what ((did|do) )?you (\w+ )?{_LIKE}|{_LIKE} (the )?(most|about)"
    r"|(went|do|did|doing|work|worked) well)\b"
)
_BAD_QUESTION = re.compile(
    rf"\b(({_LIKE} (the )?)?least( favou?rite)?|worst|disliked?|(not|t|t you|didnt you) {_LIKE}"
    r"|improve(ment)?"
    r"|(could|should|would|can)( \w+){0,4} (changed?|improved|better)|differently|wrong|frustrat\w*"
    r"|disappoint\w*)\b"
)
_FURTHER_TEXT = re.compile(
    r"(review )?(advice( .*)?|suggestion|(any )?(additional|other|further|general) (comment|feedback|remark)"
    r"|why|reason( for (the |your )?(score|rating))?|q|q text)"
)
_ASKS = re.compile(
    r"\?|(^|[:.)\]-] )(what|why|how|which|please|tell us|describe|explain|share|(is there )?any(thing)?) .*"
    r"\b(you|your|we|us|our|comments?|else)\b",
    re.IGNORECASE,
)


@lru_cache(maxsize=4096)
def words_of(name: str) -> tuple[str, ...]:
    """`reviewText`, `Review Text` and `reviews.text` are all (review, text). So is `Bewertungstext`."""
    words = _typed_words(name)
    if _is_foreign(name):
        meanings = (COLUMN_WORDS.get(word, word) for word in words if word not in LINKING_WORDS)
        words = " ".join(meanings).split()
    return tuple(word if word.endswith(("ss", "us")) else word.removesuffix("s") for word in words)


def _typed_words(name: str) -> list[str]:
    return [word.lower() for word in _WORD.findall(unaccented(name[:200]))]


@lru_cache(maxsize=4096)
def _is_foreign(name: str) -> bool:
    return not COLUMN_WORDS.keys().isdisjoint(_typed_words(name))


def is_excluded(name: str, role: str) -> bool:
    words = set(words_of(name))
    allowed = {"response"} if role == "id" else {"url"} if role == "product" and "name" in words else set()
    if words & _NOT_THE_REVIEW - allowed:
        return True
    if role == "product":
        return bool(_OF_A_PERSON.search(" ".join(words_of(name))))
    return role == "text" and bool(words & _NOT_TEXT or _DESCRIPTION.search("".join(words_of(name))))


def rank(name: str, role: str) -> int | None:
    """How well a name fits a role: 0 is best, and None is not at all."""
    words = words_of(name)
    if is_excluded(name, role) or len(words) > 6:
        return None
    spellings = {"".join(words)}
    if _is_foreign(name):  # "Titre de l'avis"
        spellings.add("".join(reversed(words)))
    if (
        "." in name and role not in ("id", "title") and not name.startswith(PARENT)
    ):  # a nested key: data.attributes.rating
        spellings.add("".join(words_of(name.rpartition(".")[2])))
    ranks = enumerate(_RANKS[role])
    return next((place for place, pattern in ranks if any(map(pattern.fullmatch, spellings))), None)


def is_text_name(name: str) -> bool:
    return rank(name, "text") not in (None, VAGUE)


def is_label_name(name: str) -> bool:
    return " ".join(words_of(name)) in _LABELS


def is_question(name: str) -> bool:
    """Whether a name is a survey's question."""
    return bool(_ASKS.search(name[:500]))


def side_of(name: str) -> Side | None:
    """Whether a column asks for only the good or only the bad."""
    words = " ".join(words_of(name))
    for side, pattern in _SIDED_NAMES.items():
        if re.fullmatch(f"(({_OF_REVIEW}) )?({pattern})( ({_OF_REVIEW}|text))?", words):
            return side
    if not is_question(name) and not words.startswith("what "):
        return None
    rest, bad = _BAD_QUESTION.subn("", words)
    return None if bool(bad) == bool(_GOOD_QUESTION.search(rest)) else "cons" if bad else "pros"


def is_further_text(name: str) -> bool:
    """Whether a name is that of text which stands beside a review's body, or in its place."""
    return bool(side_of(name) or _FURTHER_TEXT.fullmatch(" ".join(words_of(name))))


@lru_cache(maxsize=4096)
def is_known(name: str) -> bool:
    """Whether a cell is surely a column's name, and not a short review or a title that holds one."""
    if len(name) >= 50 or not (words := words_of(name)):
        return False
    if is_label_name(name) or words in (("pro",), ("con",)):
        return True
    return any(rank(name, role) in range(len(_RANKS[role]) - 1) for role in ROLES)


def distinct_names(names: list[str], taken: tuple[str, ...] = ()) -> list[str]:
    """Names made unique, so that no column hides another."""
    seen, result = set(taken), []
    copies: dict[str, int] = {}
    for place, name in enumerate(names, 1):
        stem = unique = name or f"column {place}"
        while unique in seen:
            copies[stem] = copies.get(stem, 1) + 1
            unique = f"{stem} ({copies[stem]})"
        seen.add(unique)
        result.append(unique)
    return result
