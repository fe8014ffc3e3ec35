"""A review that is written in several columns: joining its parts, and what a column says of an opinion."""

import re
from bisect import bisect_right
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from opinionmill.formats.tables.cells import as_passage, is_placeholder
from opinionmill.formats.tables.translations import NOTHING
from opinionmill.text.language import ENGLISH
from opinionmill.text.lexical.lexicon import opinion_lexicon
from opinionmill.text.negation import NEGATOR_PATTERN
from opinionmill.text.record import Opinion, Part, Polarity, Side

_BETWEEN = "\n\n"  # ends a sentence
_POLARITIES: dict[Side, Polarity] = {"pros": "positive", "cons": "negative"}
_SURE = 0.6  # the confidence that an opinion needs to stand against its column
_SURE_ALONE = 0.85  # the same, in a language with no lexicon
_OF_THE_COLUMN = 0.5  # the confidence of an opinion that only its column shows
_LONGEST_POINT = 12  # words
_WORD = re.compile(r"[\w'’]+")
_NEGATION = re.compile(rf"{NEGATOR_PATTERN}|\b(lack\w*|little|zero)\b", re.IGNORECASE)
_WISH = re.compile(
    r"\b(could|should|would|needs?|wish|more|less|better|too|\w+ier|cleaner|faster)\b", re.IGNORECASE
)
_DENIAL = re.compile(  # the start of an answer that declines its question
    r"\W*(no(thing|ne)\b(?! (works?|worked|of)\b)|no[,.!]|n/a|not (much|a thing|really)\b|there (is"
    r"|was) nothing"
    r"|(i have |there (are|were) )?no (real |major )?(complaints?|cons|pros|negatives?|issues?|changes?"
    r"|need)\b"
    r"|(i )?(can.?t|cannot|couldn.?t|don.?t|do not) (think|fault|complain|find any|change|have any|know)"
    r"|keep (it|up|doing)|(it.s |it was )?(all|everything)( was| is)? (good|fine|ok|okay|great|perfect)"
    rf"|({NOTHING})(,|[.!]| (à|a|de|zu|que|do|da|te|att|at) )|не (обнаруж|выяв|наш[её]л|нашла))",
    re.IGNORECASE,
)


class TextColumn(NamedTuple):
    name: str
    side: Side | None
    question: str | None


def joined(cells: Mapping[str, Any], columns: Sequence[TextColumn]) -> tuple[str, list[Part]]:
    """A row's text and its parts. A blank cell or a placeholder is no part."""
    texts, parts, start = [], [], 0
    for name, side, question in columns:
        if not is_placeholder(text := as_passage(cells.get(name)).strip(), among_others=True):
            part: Part = {"column": name, "start": start, "end": start + len(text)}
            if side:
                part["side"] = side
            if question:
                part["question"] = question
            texts.append(text)
            parts.append(part)
            start += len(text) + len(_BETWEEN)
    return _BETWEEN.join(texts), parts


def checked_parts(text: str, parts: Any) -> list[Part]:
    """The parts of a record that is read back; none if they no longer fit its text, as after an edit."""
    end = 0
    for part in parts if isinstance(parts, list) else [{}]:
        kinds = [type(part.get(key)) for key in ("column", "start", "end")] if isinstance(part, dict) else []
        if kinds != [str, int, int] or not end <= part["start"] < part["end"] <= len(text):
            return []
        if part.get("side", "pros") not in ("pros", "cons") or not isinstance(part.get("question", ""), str):
            return []
        end = part["end"]
    return parts


def located(opinions: list[Opinion], parts: list[Part]) -> list[Opinion]:
    """Copies of the opinions, each with its column."""
    return [opinion for own in _by_part(opinions, parts) for opinion in own] if parts else opinions


def settled(opinions: list[Opinion], text: str, parts: list[Part], language: str = ENGLISH) -> list[Opinion]:
    """`located`, and in a column of pros or cons on that side unless their words plainly are not.

    A short answer there in which the model found nothing is itself a point.
    """
    if not parts:
        return opinions
    result: list[Opinion] = []
    for part, own in zip(parts, _by_part(opinions, parts), strict=True):
        if "side" in part and not _DENIAL.match(text, part["start"], part["end"]):
            polarity = _POLARITIES[part["side"]]
            for opinion in own:
                if opinion["polarity"] != polarity and not _is_plain(opinion, text, part, language):
                    opinion["polarity"] = polarity
            own = own or _whole_answer(text, part, polarity)
        result += own
    return result


def _by_part(opinions: list[Opinion], parts: list[Part]) -> list[list[Opinion]]:
    starts = [part["start"] for part in parts]
    found: list[list[Opinion]] = [[] for _ in parts]
    for opinion in opinions:
        span = opinion["opinion"] or opinion["aspect"]
        place = max(bisect_right(starts, span["start"] if span else 0) - 1, 0)
        found[place].append({**opinion, "column": parts[place]["column"]})
    return found


def _is_plain(opinion: Opinion, text: str, part: Part, language: str) -> bool:
    """Whether the model is sure, and the opinion lexicon agrees once negation and wishes are allowed for."""
    if opinion.get("kind") == "request":
        return True
    if (phrase := opinion["opinion"]) is None or opinion.get("confidence", 1) < _SURE:
        return False
    if language != ENGLISH:  # the lexicon cannot be asked
        return opinion.get("confidence", 1) >= _SURE_ALONE and opinion["polarity"] != "neutral"
    lexicon = opinion_lexicon()
    sign = sum(lexicon.get(word, 0) for word in _WORD.findall(phrase["text"].lower()))
    clause = re.split(r"[.,;!?\n]|\bbut\b", text[max(part["start"], phrase["start"] - 30) : phrase["start"]])[
        -1
    ]
    if _NEGATION.search(clause + phrase["text"]):
        sign = -sign
    if opinion["polarity"] == "positive":
        return sign > 0 and not _WISH.search(clause + phrase["text"])
    return sign < 0 and opinion["polarity"] == "negative"


def _whole_answer(text: str, part: Part, polarity: Polarity) -> list[Opinion]:
    words = text[part["start"] : part["end"]].rstrip(".! ")
    if not 0 < len(_WORD.findall(words, 0, 1000)) <= _LONGEST_POINT or "\n" in words:
        return []
    return [
        {
            "aspect": None,
            "opinion": {"text": words, "start": part["start"], "end": part["start"] + len(words)},
            "polarity": polarity,
            "confidence": _OF_THE_COLUMN,
            "column": part["column"],
        }
    ]
