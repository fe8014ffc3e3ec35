"""Pairs of opinion words that a text puts on one scale: "good, not great"; "warm, even hot"."""

import re
from collections import Counter
from collections.abc import Container, Iterable

# In "a, X b", b is the stronger.
_MARKERS = ("even", "not", "virtually", "almost", "near", "close to", "quite", "mostly")
_STEP = re.compile(rf"(,|\bbut|\bif) +(?:(?:but|if|and|or) )?({'|'.join(_MARKERS)}) ([a-z]+)")
_LAST_WORD = re.compile(r"([a-z]+) *$")
_LONGEST_WORD = 40


def scale_steps(texts: Iterable[str], words: Container[str]) -> Counter[tuple[str, str, str]]:
    """How often each (weaker, stronger, marker) is found, among `words`."""
    steps: Counter[tuple[str, str, str]] = Counter()
    for text in map(str.lower, texts):
        for step in _STEP.finditer(text):
            before = _LAST_WORD.search(text, max(step.start() - _LONGEST_WORD, 0), step.start())
            if before and before[1] != step[3] and before[1] in words and step[3] in words:
                steps[before[1], step[3], step[2]] += 1
    return steps
