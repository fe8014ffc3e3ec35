"""Jin & Ho's inline tags: `I <OPINION_POS_EXP>love</OPINION_POS_EXP> the <PROD_PARTS>lens</PROD_PARTS>`.

The tags say neither which entity an opinion is about nor the verdict. An opinion goes with its nearest
entity and those listed with it, and a negation just before it reverses it.
"""

import re
from collections.abc import Callable

from opinionmill.formats.labels.checks import CLAUSE_END, Place, aspects_near, opinion_at
from opinionmill.text.negation import NEGATOR_PATTERN
from opinionmill.text.record import Opinion, Polarity, Record

TAG = re.compile(r"<(/?)(BG|(?:PROD|OPINION)_[A-Z_]+)(-[BME]OE)?>", re.IGNORECASE)

_CATEGORIES = {"PROD_FEAT": "feature", "PROD_PARTS": "component", "PROD_FUNCTION": "function"}
_OPINIONS = {f"OPINION_{sign}_{kind}" for sign in ("POS", "NEG") for kind in ("EXP", "IMP")}
_NEGATION = re.compile(rf"{NEGATOR_PATTERN}(?! only| just)", re.IGNORECASE)
_NEGATION_WINDOW = 5  # words
_MOST_TAGS = 500  # in a line


def parse_inline(line: str, remark: Callable[[str], None]) -> Record:
    text, tagged = _untagged(line)
    entities = [place for place, name in tagged.items() if name in _CATEGORIES]
    opinions: list[Opinion] = []
    used, previous_end = set(), 0
    for place, name in tagged.items():
        if name in _OPINIONS:
            clause = CLAUSE_END.split(text[previous_end : place[0]])[-1]
            negated = _NEGATION.search(" ".join(clause.split()[-_NEGATION_WINDOW:])) is not None
            orientation: Polarity = "positive" if "_POS_" in name else "negative"
            polarity: Polarity = "positive" if (orientation == "positive") != negated else "negative"
            about: list[Place | None] = [*aspects_near(text, place, entities)]
            for entity in about or [None]:
                opinion = opinion_at(text, entity, place, polarity)
                if entity and opinion["aspect"]:
                    opinion["aspect"]["category"] = _CATEGORIES[tagged[entity]]
                if opinion["opinion"]:
                    opinion["opinion"].update({"orientation": orientation, "explicit": name.endswith("EXP")})
                opinions.append(opinion)
                used.add(entity)
        previous_end = place[1]
    for _ in set(entities) - used:
        remark("An entity that no opinion is about is not used")
    return {"text": text, "opinions": opinions}


def _untagged(line: str) -> tuple[str, dict[Place, str]]:
    """The text, and its tagged places in order. Hybrid tags (-BOE, -MOE, -EOE) are joined."""
    text, at, start = "", 0, 0
    opened: str | None = None
    places: list[tuple[Place, str]] = []
    for match in TAG.finditer(line):
        closing, name, part = match[1], match[2].upper(), (match[3] or "").upper()
        if name != "BG" and name not in _CATEGORIES and name not in _OPINIONS:
            raise ValueError(
                f"there is no tag {name}; choose from {', '.join([*_CATEGORIES, *sorted(_OPINIONS)])}"
            )
        if opened != (name if closing else None):
            raise ValueError(
                f"{match[0]} stands inside <{opened}>" if opened else f"{match[0]} closes nothing"
            )
        between = line[at : match.start()]
        text += " " if not between and not closing and text[-1:].strip() else between
        if closing and name != "BG":
            if not between.strip():
                raise ValueError(f"<{name}> holds no words")
            first = start + len(between) - len(between.lstrip())
            if part in ("-MOE", "-EOE") and places and places[-1][1] == name:
                first = places.pop()[0][0]
            places.append(((first, len(text.rstrip())), name))
        opened, start, at = None if closing else name, len(text), match.end()
    if opened:
        raise ValueError(f"<{opened}> is not closed")
    if len(places) > _MOST_TAGS:
        raise ValueError(f"there are over {_MOST_TAGS} tags in one line; give each review its own")
    return text + line[at:], dict(places)
