"""What `compact` makes of a word's letters: its place in the vocabulary, and rows for its subwords."""

import numpy as np

from opinionmill.system.compiled import compiled, inlined
from opinionmill.text.tagged import ABSENT

SUBWORD_ROWS = 1 << 15
KNOWN, RESPELT, UNKNOWN = range(3)
SUBWORDS = 12  # the word, three prefixes, three suffixes and up to five runs of four letters

_BASE = np.uint64(0x9E3779B97F4A7C15)
_SLOT_BITS = 18
MOST_WORDS = 1 << (_SLOT_BITS - 2)
_SHORTEST_RESPELT = 5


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
def digests(letters: np.ndarray, starts: np.ndarray) -> np.ndarray:
    found = np.empty(len(starts) - 1, np.uint64)
    for word in range(len(found)):
        found[word] = _digest(letters, starts[word], starts[word + 1] - 1, np.uint64(1))
    return found


@inlined
def _slot(vocabulary: np.ndarray, slots: np.ndarray, digest: np.uint64) -> np.int64:
    slot = _scattered(digest, _SLOT_BITS)
    while slots[slot] != ABSENT and vocabulary[slots[slot]] != digest:
        slot = (slot + 1) % (1 << _SLOT_BITS)
    return slot


@compiled
def index_of(vocabulary: np.ndarray) -> np.ndarray:
    """A hash table over the digests of at most MOST_WORDS words."""
    slots = np.full(1 << _SLOT_BITS, ABSENT, np.int32)
    for number in range(len(vocabulary)):
        slots[_slot(vocabulary, slots, vocabulary[number])] = number
    return slots


@compiled
def _respelt(letters: np.ndarray, start: int, stop: int, vocabulary: np.ndarray, slots: np.ndarray) -> int:
    """The commonest word that one slip after the first letter would give, or ABSENT."""
    best = len(vocabulary)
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
                number = slots[_slot(vocabulary, slots, edited * shift + tail)]
                if number != ABSENT:
                    best = min(best, number)
    return best if best < len(vocabulary) else ABSENT


@compiled
def look_up(
    letters: np.ndarray, starts: np.ndarray, vocabulary: np.ndarray, slots: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each word: its number in the vocabulary, how that was found, and its subword rows."""
    count = len(starts) - 1
    numbers, found = np.empty(count, np.int32), np.full(count, KNOWN, np.int32)
    subwords = np.full((count, SUBWORDS), ABSENT, np.int32)
    for word in range(count):
        start, stop = starts[word], starts[word + 1] - 1
        digest = _digest(letters, start, stop, np.uint64(1))
        number = slots[_slot(vocabulary, slots, digest)]
        if number == ABSENT:
            if stop - start >= _SHORTEST_RESPELT and letters[start] >= ord("a"):
                number = _respelt(letters, start, stop, vocabulary, slots)
            found[word] = UNKNOWN if number == ABSENT else RESPELT
        numbers[word] = number
        subwords[word, 0] = _scattered(digest if number == ABSENT else vocabulary[number], 15)
        for size in range(2, min(5, stop - start + 1)):
            subwords[word, size - 1] = _scattered(_digest(letters, start, start + size + 1, np.uint64(2)), 15)
            subwords[word, size + 2] = _scattered(_digest(letters, stop - size, stop, np.uint64(3)), 15)
        for run in range(min(5, stop - start - 5)):
            first = start + 1 + run
            subwords[word, 7 + run] = _scattered(_digest(letters, first, first + 4, np.uint64(4)), 15)
    return numbers, found, subwords
