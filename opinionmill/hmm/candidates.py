"""Candidate tags, and P(w | s, t) for each, for words both seen and unseen.

P(t | w, s) is smoothed over back-off levels: part of speech, shape, longer and longer suffixes, the word,
and the word with its part of speech. Bayes' rule inverts it. A token uses the finest level seen in training.
"""

from typing import NamedTuple

import numpy as np

from opinionmill.hmm.observations import KNOWN, NO_PART, SUFFIX_LEVELS, UNKNOWN, Observations
from opinionmill.hmm.tags import BACKGROUND, PATTERNS
from opinionmill.system.compiled import compiled
from opinionmill.system.hash_table import look_up
from opinionmill.text.hashing import SUFFIX, WHOLE, combine, combine_all

# Each prior is the pseudo-count of the coarser level.
_SHAPE_PRIOR = 3.0
_SUFFIX_PRIOR = 20.0
_WORD_PRIOR = 1.5
_PART_PRIOR = 6.0
_PATTERN_PRIOR = 5.0
_LEAST_PROBABILITY = 0.005  # a tag below this P(t | w, s) is no candidate


class _BackoffLevel(NamedTuple):
    """One back-off level: a row for each group of forms that share a key."""

    keys: np.ndarray
    members: np.ndarray  # one form of each group
    totals: np.ndarray
    probabilities: np.ndarray  # P(t | group)
    groups: np.ndarray  # each form's group


def estimate_candidates(
    seen: Observations, tags: np.ndarray, weights: np.ndarray, part_and_tag: np.ndarray
) -> dict[str, np.ndarray]:
    """Rows of candidate tags with their emissions, and each row's key. Row 0 serves any other token.

    `part_and_tag` holds the counts C(s, t). A form is a word with a part of speech and a shape.
    """
    distinct = combine_all(combine_all(seen.ids, seen.parts), seen.shapes)
    _, firsts, forms = np.unique(distinct, return_index=True, return_inverse=True)
    tag_counts, count = part_and_tag.sum(0), part_and_tag.shape[1]
    counts = np.bincount(forms * count + tags, weights, len(firsts) * count).reshape(-1, count)
    ids, parts, shapes = seen.ids[firsts], seen.parts[firsts], seen.shapes[firsts]
    spellings = seen.spellings[ids]
    # The levels for unseen words count word types, not tokens.
    type_counts = counts / np.bincount(ids, counts.sum(1))[ids, None]

    root = np.zeros(len(counts), np.uint64)
    level = _refine(root, type_counts, np.full(counts.shape, 1 / count), 1.0)
    rows = [(level, 1 / tag_counts)]  # each level, and the factor from its P(t | group) to emissions
    key = root + UNKNOWN
    for depth, detail in enumerate((parts, shapes, *spellings[:, SUFFIX : SUFFIX + SUFFIX_LEVELS].T)):
        key = combine_all(key, detail)
        level = _refine(
            key, type_counts, level.probabilities[level.groups], _SHAPE_PRIOR if depth < 2 else _SUFFIX_PRIOR
        )
        rows.append((level, 1 / part_and_tag[parts[level.members]]))
    key = combine_all(root + KNOWN, spellings[:, WHOLE])
    level = _refine(key, counts, level.probabilities[level.groups], _WORD_PRIOR)
    rows.append((level, level.totals / tag_counts))
    if parts[0] != NO_PART:
        level = _refine(combine_all(key, parts), counts, level.probabilities[level.groups], _PART_PRIOR)
        rows.append((level, level.totals / part_and_tag[parts[level.members]]))

    chosen = np.concatenate([level.probabilities >= _LEAST_PROBABILITY for level, _ in rows])
    chosen[:, BACKGROUND] = True  # so that every sentence has a path
    return {
        "row_keys": np.concatenate([level.keys for level, _ in rows]),
        "row_starts": np.r_[0, chosen.sum(1).cumsum()].astype(np.int32),
        "row_tags": chosen.nonzero()[1].astype(np.int16),
        "row_emissions": np.concatenate(
            [level.probabilities * scale for level, scale in rows], dtype=np.float32
        )[chosen],
    }


@compiled
def candidate_rows(seen: Observations, slots: np.ndarray, numbers: np.ndarray) -> np.ndarray:
    """Each token's row, given the rows' numbers by key."""
    spellings, ids, shapes, parts, _ = seen
    rows = np.zeros(len(ids), np.int32)
    latest = np.full((len(spellings), 2), -1, np.int32)  # each word's last form, and the row of that
    for at in range(len(ids)):
        form = parts[at] << 8 | shapes[at]
        if latest[ids[at], 0] == form:
            rows[at] = latest[ids[at], 1]
            continue
        key = combine(KNOWN, spellings[ids[at], WHOLE])
        row = 0 if parts[at] == NO_PART else look_up(slots, numbers, combine(key, parts[at]))
        if not row:
            row = look_up(slots, numbers, key)
        if not row:
            key = combine(UNKNOWN, parts[at])
            row = look_up(slots, numbers, key)
            for level in range(1 + SUFFIX_LEVELS):
                key = combine(key, spellings[ids[at], SUFFIX + level - 1] if level else np.uint64(shapes[at]))
                row = max(row, look_up(slots, numbers, key))  # finer levels have later rows
        rows[at], latest[ids[at], 0], latest[ids[at], 1] = row, form, row
    return rows


def _refine(key: np.ndarray, counts: np.ndarray, probabilities: np.ndarray, prior: float) -> _BackoffLevel:
    """Pool the forms that share a key, and smooth their counts with the coarser level's P(t | form)."""
    keys, members, groups = np.unique(key, return_index=True, return_inverse=True)
    order = groups.argsort(kind="stable")
    edges = groups[order].searchsorted(np.arange(len(keys)))
    pooled = np.add.reduceat(counts[order], edges)
    totals = pooled.sum(1, keepdims=True)
    before = np.add.reduceat((probabilities * counts.sum(1, keepdims=True))[order], edges) / totals
    # Basic tag and pattern are smoothed apart, so that a word seen only alone can also end a phrase.
    pooled_basic, basic_before = _by_basic_tag(pooled), _by_basic_tag(before)
    basic = (pooled_basic + prior * basic_before) / (totals + prior)
    pattern_prior = max(prior, _PATTERN_PRIOR)
    pattern = (pooled + pattern_prior * before / basic_before) / (pooled_basic + pattern_prior)
    return _BackoffLevel(keys, members, totals, basic * pattern, groups)


def _by_basic_tag(table: np.ndarray) -> np.ndarray:
    """Each hybrid tag's cell replaced by the sum over its basic tag."""
    sums = table[:, 1:].reshape(len(table), -1, PATTERNS).sum(2)
    return np.hstack([table[:, :1], sums.repeat(PATTERNS, 1)])
