"""How often each candidate feature is found with each discriminator phrase."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from opinionmill.opine.features.corpus import Corpus, shifted
from opinionmill.opine.features.noun_phrases import GRADABLE, LONGEST_NAME
from opinionmill.opine.morphology import singular
from opinionmill.opine.syntax.word_classes import COPULAS, DEGREES, DETERMINERS

_LONGEST_GAP = 5  # tokens between a class and its part
_HASH_BASE = np.uint64(0x9E3779B97F4A7C15)
_FILLER = rf"(?: (?:{'|'.join(sorted(DETERMINERS))}))?(?: [a-z]+)?"
_OPTIONAL_WORDS = r"(?:(?:also|does|even|that|which|is|n't|not) )*"
# Each phrase stands between the class C and the candidate M.
MERONYMY = {
    "M of C": rf"of{_FILLER}",
    "M for C": rf"for{_FILLER}",
    "M in C": rf"(?:in|on|at){_FILLER}",
    "C's M": r"'s(?: [a-z]+)?",
    "C has M": rf"{_OPTIONAL_WORDS}(?:has|have|had){_FILLER}",
    "C with M": rf"with{_FILLER}",
    "C comes with M": rf"{_OPTIONAL_WORDS}(?:comes|come|came|equipped) with{_FILLER}",
    "C contains M": rf"{_OPTIONAL_WORDS}(?:contains|includes|offers|features|serves){_FILLER}",
}
_MERONYMY = re.compile("|".join(f"({pattern})" for pattern in MERONYMY.values()))


@dataclass(frozen=True, slots=True)
class Hits:
    """Counts for a list of names, by their places in it."""

    totals: np.ndarray
    meronymy: dict[str, sparse.csr_array]  # [class, part]
    contexts: dict[str, np.ndarray]  # discriminators that name no class


def count_hits(corpus: Corpus, names: Sequence[str], keywords: Mapping[str, int]) -> Hits:
    starts, ends, found = _occurrences(corpus, names)
    contexts = {
        name: np.bincount(found, mask[starts if before else ends - 1], len(names))
        for name, (before, mask) in _contexts(corpus, keywords).items()
    }
    totals = np.bincount(found, minlength=len(names))
    return Hits(totals, _meronymy(corpus, starts, ends, found, len(names)), contexts)


def _occurrences(corpus: Corpus, names: Sequence[str]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Where names stand, in order. A name inside a longer one is not counted."""
    numbers: dict[str, int] = {}
    stems = np.array(
        [numbers.setdefault(singular(word), len(numbers) + 1) for word in corpus.words], np.uint64
    )
    name_stems = np.zeros((len(names), LONGEST_NAME), np.uint64)
    for row, name in zip(name_stems, names, strict=True):
        words = name.split()[:LONGEST_NAME]
        row[: len(words)] = [numbers.get(word, len(numbers) + 1) for word in words]
    keys = np.zeros(len(names), np.uint64)
    for column in name_stems.T:
        keys = np.where(column > 0, keys * _HASH_BASE + column, keys)
    order = keys.argsort()
    stream = stems[corpus.ids]
    starts = np.flatnonzero(np.isin(stems, name_stems[:, 0])[corpus.ids])
    hashes, lengths, found = np.zeros(len(starts), np.uint64), *np.zeros((2, len(starts)), np.int64)
    for length in range(1, LONGEST_NAME + 1):
        hashes = hashes * _HASH_BASE + stream.take(starts + length - 1, mode="clip")
        places = order.take(keys[order].searchsorted(hashes), mode="clip")
        matched = keys[places] == hashes
        lengths[matched], found[matched] = length, places[matched]
    ends = starts + lengths
    kept = (lengths > 0) & (ends > shifted(np.maximum.accumulate(ends), 1))
    return starts[kept], ends[kept], found[kept]


def _meronymy(
    corpus: Corpus, starts: np.ndarray, ends: np.ndarray, found: np.ndarray, size: int
) -> dict[str, sparse.csr_array]:
    gaps = starts[1:] - ends[:-1]
    near = np.flatnonzero((gaps > 0) & (gaps <= _LONGEST_GAP))
    words, ids = corpus.words, corpus.ids
    between = (ids[end:start].tolist() for end, start in zip(ends[near], starts[near + 1], strict=True))
    matches = (_MERONYMY.fullmatch(" ".join([words[word] for word in gap])) for gap in between)
    kinds = np.array([match.lastindex if match else 0 for match in matches], int)
    counts = {}
    for kind, name in enumerate(MERONYMY, 1):
        first, second = found[near[kinds == kind]], found[near[kinds == kind] + 1]
        pairs = (second, first) if name.startswith("M") else (first, second)
        counts[name] = sparse.csr_array((np.ones(len(first)), pairs), (size, size))
    return counts


def _contexts(corpus: Corpus, keywords: Mapping[str, int]) -> dict[str, tuple[bool, np.ndarray]]:
    """For each discriminator: whether it stands before the name, and the tokens that it touches."""
    graded = {word for word in corpus.words if corpus.graded_share(word) > GRADABLE}
    opinion_words = corpus.among((graded | keywords.keys()) - DEGREES.keys())
    copulas, hedges = corpus.among(COPULAS), corpus.among({*DEGREES, "not", "n't", "a"})
    predicates = opinion_words | (hedges & shifted(opinion_words, -1)) | (hedges & shifted(hedges, -1))
    the = corpus.among({"the"})
    return {
        "the M": (True, shifted(the, 1)),
        "its M": (True, shifted(corpus.among({"its", "their"}), 1)),
        "my M": (True, shifted(corpus.among({"my", "our", "your", "his", "her"}), 1)),
        "great M": (True, shifted(opinion_words, 1)),
        "love the M": (True, shifted(the, 1) & shifted(opinion_words, 2)),
        "M is great": (False, shifted(copulas, -1) & shifted(predicates, -2)),
        "M of": (False, shifted(corpus.among({"of"}), -1)),
    }
