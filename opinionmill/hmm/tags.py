"""Basic and hybrid tags.

A basic tag is a row of (category, orientation, explicit); an entity's orientation is ABSENT. Hybrid tag 0 is
the background, and basic tag `b` in pattern `p` is hybrid tag `1 + 4 * b + p`. The paper's seven basic tags
make 29 hybrid tags.
"""

import numpy as np

from opinionmill.system.compiled import compiled

BACKGROUND = 0
SINGLE, BEGINNING, MIDDLE, END = range(4)
PATTERNS = 4

# An entity or an opinion, in tokens, with the fields of its basic tag.
SPAN = np.dtype(
    [(name, np.int32) for name in ("sentence", "start", "stop", "category", "orientation", "explicit")]
)


def hybrid_count(basic_tags: np.ndarray) -> int:
    return 1 + PATTERNS * len(basic_tags)


def legal_transitions(count: int) -> np.ndarray:
    """Whether hybrid tag `[before, after]` may follow: a phrase that has begun goes on to its end."""
    basic, pattern = np.divmod(np.arange(count) - 1, PATTERNS)
    pattern[BACKGROUND] = SINGLE
    is_open, goes_on = np.isin(pattern, (BEGINNING, MIDDLE)), np.isin(pattern, (MIDDLE, END))
    return np.where(is_open[:, None], goes_on & (basic[:, None] == basic), ~goes_on)


@compiled
def to_hybrid(spans: np.ndarray, token_count: int) -> np.ndarray:
    """Each token's hybrid tag, from rows of start, stop and basic tag. In an overlap the first wins."""
    tags = np.zeros(token_count, np.int32)
    for start, stop, basic in spans:
        if not tags[start:stop].any():
            tags[start:stop] = 1 + PATTERNS * basic + MIDDLE
            tags[stop - 1] = 1 + PATTERNS * basic + END
            tags[start] = 1 + PATTERNS * basic + (BEGINNING if stop - start > 1 else SINGLE)
    return tags


@compiled
def to_basic(tags: np.ndarray, basic_tags: np.ndarray, sentence_starts: np.ndarray) -> np.ndarray:
    """Merge a legal sequence of hybrid tags into SPANs, in order."""
    spans = np.empty(len(tags), SPAN)
    count = start = 0
    for sentence in range(len(sentence_starts) - 1):
        for at in range(sentence_starts[sentence], sentence_starts[sentence + 1]):
            if tags[at] == BACKGROUND:
                continue
            basic, pattern = divmod(tags[at] - 1, PATTERNS)
            if pattern in (SINGLE, BEGINNING):
                start = at
            if pattern in (SINGLE, END):
                span = spans[count]
                span["sentence"], span["start"], span["stop"] = sentence, start, at + 1
                span["category"], span["orientation"], span["explicit"] = basic_tags[basic]
                count += 1
    return spans[:count]
