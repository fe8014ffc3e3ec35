"""An opinion's words as a person would quote them: with the negation or wish that turns them."""

import re

from opinionmill.text.negation import BARE_CONTRACTIONS, FILLERS, NEGATOR_PATTERN, NEGATORS
from opinionmill.text.record import Polarity

_NEGATED = re.compile(rf"{NEGATOR_PATTERN}\s+(?:(?:{'|'.join(FILLERS)})\s+){{0,3}}$", re.IGNORECASE)
_WISHED = re.compile(
    r"\b(?:wish(?:ed)?|(?:could|should|would) (?:be|have been))\s+(?:[\w'’]+\s+){0,5}$", re.I
)
_HAS_NEGATOR = re.compile(NEGATOR_PATTERN, re.IGNORECASE)
_FILLERS = frozenset(FILLERS)
_NEGATOR_ENDINGS = (*NEGATORS, *BARE_CONTRACTIONS, *(f"{mark}t" for mark in "'’`;"))
_REACH = 60  # characters before the opinion's own


def quoted_start(text: str, start: int, end: int, polarity: Polarity) -> int:
    """Where the opinion at `start:end` begins, once a negation or wish that it leaves out is counted in."""
    left = max(0, start - _REACH)
    before = text[left:start].lower()
    words = before.split()
    while words and words[-1] in _FILLERS:
        words.pop()
    # The patterns are slow, and seldom match.
    found = _NEGATED.search(text, left, start) if words and words[-1].endswith(_NEGATOR_ENDINGS) else None
    if not found and polarity == "negative" and ("wish" in before or "ould" in before):
        found = _WISHED.search(text, left, start)
    return found.start() if found and not _HAS_NEGATOR.search(text[start:end]) else start
