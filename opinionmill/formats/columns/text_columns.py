"""Choosing the columns that hold a review's words: its body, its pros and cons, a survey's open questions."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from opinionmill.errors import InputError
from opinionmill.formats.columns.contents import Contents
from opinionmill.formats.tables.column_names import (
    PARENT,
    ROLES,
    VAGUE,
    is_excluded,
    is_further_text,
    is_question,
    rank,
    side_of,
    words_of,
)

_SURE = 2  # a rank below this names the review's body, and no mere comment
_DERIVED = re.compile(r"\b(clean|(pre ?)?process|translat|lemma|token|stem|normali|lower|html|english$|en$)")
_ASKS_FOR_WORDS = re.compile(
    r"\b(why|explain|describe|tell us|own words|comments?|feedback|suggestions?|think|thoughts?|anything"
    r"|reason)\b",
    re.IGNORECASE,
)
_ASKS_FOR_A_FACT = re.compile(
    r"(^|[:.)\]-] )(which|where|when|who|how (often|many|much|long|old|likely|satisfied|did you (hear"
    r"|find out)))\b"
    r"|\b(select|tick|check|choose|pick) (all|one|any|up to)\b",
    re.IGNORECASE,
)
_ASKS_WHO = re.compile(
    r"\byour (\w+ )?(name|e-?mail|address|phone|job|role|title|occupation|employer|post ?code)\W*$",
    re.IGNORECASE,
)


class UnclearColumnsError(InputError):
    """No column, or more than one, could be a table's text, or one that was asked for is missing."""


@dataclass(frozen=True, slots=True)
class Questions:
    """What a survey's further header rows say: each column's wording, and which take free text."""

    wording: Mapping[str, str] = field(default_factory=dict)
    open: Collection[str] = ()

    def of(self, name: str) -> str:
        return self.wording.get(name, name)


def choose_texts(names: list[str], contents: Contents, questions: Questions, file: str) -> list[str]:
    """The text columns among `names`, in their order. Raises UnclearColumnsError."""
    if len(names) == 1:
        return names
    wordy = [name for name in names if not name.startswith(PARENT) and contents.is_wordy(name)]
    prose = [name for name in wordy if is_loose_prose(name, contents) and not _is_spoken_for(name, contents)]
    further = [name for name in wordy if _is_answer(name, contents, questions)]
    if {"pros", "cons"} <= set(
        (sides := {name: side_of(name) for name in wordy if not is_question(name)}).values()
    ):
        further += [name for name, side in sides.items() if side and name not in further]  # even if picked
    body = _without_copies(_body(wordy, prose, contents), [], contents)
    if len(body) > 1 and rank(body[0], "text") in range(_SURE):
        raise _unclear(body, contents, file)
    if not body or rank(body[0], "text") == _SURE:
        further += [name for name in prose if rank(name, "text") is not None and not is_question(name)]
    if further and not body:
        further += [
            name for name in prose if words_of(name) == ("description",) and not _is_catalogue(name, names)
        ]
    if chosen := set(body + _without_copies([name for name in further if name not in body], body, contents)):
        return [name for name in names if name in chosen]
    blank = [name for name in names if rank(name, "text") in range(_SURE) and not contents.answers(name)]
    candidates = blank[:1] or _without_copies(prose, [], contents) or _lone_answers(wordy, contents)
    if len(candidates) != 1 or _is_catalogue(candidates[0], names):
        raise _unclear(candidates or wordy or names, contents, file)
    return candidates


def unread_prose(names: list[str], texts: list[str], contents: Contents) -> tuple[list[str], list[str]]:
    """The columns of prose among `names`: those that are plainly no part of a review, and the others."""
    prose = [name for name in names if is_loose_prose(name, contents)]
    others = [name for name in prose if not _is_spoken_for(name, contents)]
    doubtful = _without_copies(others, texts, contents)
    return [name for name in prose if name not in doubtful], doubtful


def is_loose_prose(name: str, contents: Contents) -> bool:
    """Whether a column holds sentences that were written, not picked."""
    return contents.is_prose(name) and not contents.is_repetitive(name) and not contents.is_ticked(name)


def _body(wordy: list[str], prose: list[str], contents: Contents) -> list[str]:
    """The columns with the best of the names for a review's text."""
    places = {name: place for name in wordy if (place := rank(name, "text")) is not None and place < VAGUE}
    named = [name for name in places if not contents.is_reply(name) or len(prose) == 0]
    if prose and set(named).isdisjoint(prose):  # a column "review" may hold only good or bad
        named = [name for name in named if contents.is_prose(name) or not contents.is_repetitive(name)]
        named = [name for name in named if contents.is_prose(name) or not contents.is_ticked(name)]
    best = [name for name in named if places[name] == min(map(places.__getitem__, named))]
    return [name for name in best if contents.is_prose(name)] or best


def _is_answer(name: str, contents: Contents, questions: Questions) -> bool:
    """Whether a column of words holds pros, cons, advice or the answers to an open question."""
    wording = questions.of(name)
    if _ASKS_WHO.search(wording) or contents.is_reply(name):
        return False
    if not is_question(wording) and name not in questions.open:
        if side_of(wording):
            return contents.is_prose(name) or not contents.is_ticked(name, asks_for_words=True)
        return is_further_text(wording) and is_loose_prose(name, contents)
    asks = bool(_ASKS_FOR_WORDS.search(wording))
    if _ASKS_FOR_A_FACT.search(wording) and not (asks or side_of(wording)):
        return False
    asks |= side_of(wording) is not None
    if name in questions.open:
        return asks or contents.is_prose(name)
    return (asks or contents.is_prose(name)) and not contents.is_ticked(name, asks_for_words=asks)


def _is_spoken_for(name: str, contents: Contents) -> bool:
    """Whether a column is a reply, a fact about the product or the person, or has another role."""
    if is_question(name):
        return bool(_ASKS_WHO.search(name) or _ASKS_FOR_A_FACT.search(name))
    if is_excluded(name, "text") or name.startswith(PARENT) or contents.is_reply(name):
        return True
    return rank(name, "text") is None and any(rank(name, role) == 0 for role in ROLES)


def _without_copies(names: list[str], chosen: list[str], contents: Contents) -> list[str]:
    """`names`, less translations and cleaned forms of the first of them, or of the first `chosen`."""
    derived = {name for name in names if not is_question(name) and _DERIVED.search(" ".join(words_of(name)))}
    plain = list(dict.fromkeys(name for name in names if name not in derived)) or ([] if chosen else names)
    first = next(iter(chosen + plain), "")
    return [name for name in plain if name == first or is_question(name) or not contents.is_copy(name, first)]


def _lone_answers(wordy: list[str], contents: Contents) -> list[str]:
    """With no review to reply to, a column called "answer" or "response" is a survey's."""
    named = [name for name in wordy if re.fullmatch("(answer|response)( text)?", " ".join(words_of(name)))]
    return [name for name in named if is_loose_prose(name, contents) and not contents.is_reply(name)]


def _is_catalogue(name: str, names: list[str]) -> bool:
    """Whether a table's only prose is the description of something with a price."""
    return words_of(name)[-1:] == ("description",) and any("price" in words_of(other) for other in names)


def _unclear(candidates: list[str], contents: Contents, file: str) -> UnclearColumnsError:
    examples = [f"\n  {name!r}: {(contents[name] or [''])[0][:60]!r}" for name in candidates[:20]]
    return UnclearColumnsError(
        f"It is not clear which column of {file} holds the reviews. "
        f"Name it with --text-column, which may be repeated. The candidates are:{''.join(examples)}"
    )
