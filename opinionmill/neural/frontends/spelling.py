"""A word's number in `compact`'s vocabulary, and the table rows of its subwords.

Trained weights are indexed by these digests and subword hashes, so neither may change.
"""

import numpy as np

from opinionmill.system import hash_table
from opinionmill.system.compiled import compiled, inlined
from opinionmill.text.tagged import ABSENT

KNOWN, RESPELT, UNKNOWN = range(3)
SUBWORDS = 12  # the word, three prefixes, three suffixes and up to five runs of four letters

_BASE = np.uint64(0x9E3779B97F4A7C15)
_SHORTEST_RESPELT = 5
_FILTER_SHIFT = np.uint64(64 - 20)

Index = tuple[np.ndarray, np.ndarray, np.ndarray]
Spelt = tuple[np.ndarray, np.ndarray, np.ndarray]


def letters_of(words: list[str]) -> tuple[np.ndarray, np.ndarray]:
    """All the words' characters, each word closed by a line break, and where each one starts."""
    letters = np.frombuffer("\n".join(["", *words, ""]).encode("utf-32-le"), np.uint32)
    return letters, np.flatnonzero(letters == ord("\n")) + 1


@inlined
def _digest(letters: np.ndarray, start: int, stop: int, digest: np.uint64) -> np.uint64:
    """A polynomial hash, so that the hash of an edited word follows from its two ends."""
    for at in range(start, stop):
        digest = digest * _BASE + np.uint64(letters[at])
    return digest


@inlined
def _scattered(digest: np.uint64, bits: int) -> np.int64:
    return np.int64(((digest ^ (digest >> np.uint64(29))) * _BASE) >> np.uint64(64 - bits))


@compiled
def _digests(letters: np.ndarray, starts: np.ndarray) -> np.ndarray:
    found = np.empty(len(starts) - 1, np.uint64)
    for word in range(len(found)):
        found[word] = _digest(letters, starts[word], starts[word + 1] - 1, np.uint64(1))
    return found


def digests_of(words: list[str]) -> np.ndarray:
    return _digests(*letters_of(words))


def index_of(vocabulary: np.ndarray) -> Index:
    """A hash table from each word's digest to its number plus one, and a bit for each digest's start.

    The bits fit a near cache, and rule out most of the spellings that `_respelt` tries.
    """
    present = np.zeros(1 << 64 - int(_FILTER_SHIFT), bool)
    present[vocabulary >> _FILTER_SHIFT] = True
    numbers = np.arange(1, len(vocabulary) + 1, dtype=np.int32)
    return *hash_table.build_table(vocabulary, numbers), np.packbits(present, bitorder="little")


@inlined
def _number(slots: np.ndarray, values: np.ndarray, digest: np.uint64) -> int:
    """A word's number in the vocabulary, or ABSENT."""
    return hash_table.look_up(slots, values, digest) - 1


@compiled
def _respelt(letters: np.ndarray, start: int, stop: int, vocabulary: np.ndarray, index: Index) -> int:
    """The commonest word that one typo after the first letter would give, or ABSENT."""
    best, (slots, values, present) = len(vocabulary), index
    for at in range(start + 1, stop + 1):
        head = _digest(letters, start, at, np.uint64(1))
        for skipped in range(min(3, stop - at + 1)):
            tail, shift = _digest(letters, at + skipped, stop, np.uint64(0)), np.uint64(1)
            for _ in range(stop - at - skipped):
                shift *= _BASE
            for letter in range(ord("a"), ord("z") + 1 + skipped % 2 if skipped < 2 else ord("a") + 1):
                if skipped == 2:  # two letters swapped
                    edited = (head * _BASE + np.uint64(letters[at + 1])) * _BASE + np.uint64(letters[at])
                else:  # a letter put in or changed; past "z", one taken out
                    edited = head * _BASE + np.uint64(letter) if letter <= ord("z") else head
                edited = edited * shift + tail
                bit = edited >> _FILTER_SHIFT
                if present[bit >> np.uint64(3)] >> (bit & np.uint64(7)) & np.uint64(1):
                    number = _number(slots, values, edited)
                    best = best if number == ABSENT else min(best, number)
    return best if best < len(vocabulary) else ABSENT


@compiled
def look_up(
    exact: np.ndarray,
    letters: np.ndarray,
    starts: np.ndarray,
    vocabulary: np.ndarray,
    index: Index,
    bits: int,
    respell: bool,
) -> Spelt:
    """For each word: its number in the vocabulary, how that was found, and its rows among `2**bits`.

    `exact` holds the words' digests, and `letters` their folded spellings, which are tried second.
    """
    count, (slots, values, _) = len(starts) - 1, index
    numbers, found = np.empty(count, np.int32), np.full(count, KNOWN, np.int32)
    subwords = np.full((count, SUBWORDS), ABSENT, np.int32)
    for word in range(count):
        start, stop = starts[word], starts[word + 1] - 1
        digest = _digest(letters, start, stop, np.uint64(1))
        number = _number(slots, values, exact[word])
        if number == ABSENT:
            number = _number(slots, values, digest)
        if number == ABSENT:
            if respell and stop - start >= _SHORTEST_RESPELT and ord("a") <= letters[start] <= ord("z"):
                number = _respelt(letters, start, stop, vocabulary, index)
            found[word] = UNKNOWN if number == ABSENT else RESPELT
        numbers[word] = number
        subwords[word, 0] = _scattered(digest if number == ABSENT else vocabulary[number], bits)
        for size in range(2, min(5, stop - start + 1)):
            subwords[word, size - 1] = _scattered(
                _digest(letters, start, start + size + 1, np.uint64(2)), bits
            )
            subwords[word, size + 2] = _scattered(_digest(letters, stop - size, stop, np.uint64(3)), bits)
        for run in range(min(5, stop - start - 5)):
            first = start + 1 + run
            subwords[word, 7 + run] = _scattered(_digest(letters, first, first + 4, np.uint64(4)), bits)
    return numbers, found, subwords
