"""Equation 3, maximised over the candidate tags, with each chosen tag's posterior probability."""

from typing import NamedTuple, Self

import numpy as np

from opinionmill.hmm.candidates import candidate_rows
from opinionmill.hmm.observations import NO_PART, PART, TRANSITION, WORD, Observations
from opinionmill.hmm.tags import BACKGROUND
from opinionmill.system.compiled import compiled, inlined
from opinionmill.system.hash_table import build_table, look_up
from opinionmill.text.hashing import WHOLE, combine

# A node is a candidate tag of a token. `pointer` is the node before it on its best path, and `onward` is the
# row that holds the transitions from it.
_NODE = np.dtype(
    [
        *((name, np.uint32) for name in ("tag", "pointer", "onward")),
        *((name, np.float64) for name in ("emission", "best", "forward", "backward")),
    ],
    align=True,
)
_REMEMBERED = 1 << 21  # transitions
_ONE = np.uint64(1)


class Tables(NamedTuple):
    """The estimates, laid out for decoding."""

    lexical_slots: np.ndarray
    lexical: np.ndarray
    transitions: np.ndarray
    parts: np.ndarray
    row_slots: np.ndarray
    row_numbers: np.ndarray
    row_starts: np.ndarray
    row_tags: np.ndarray
    row_emissions: np.ndarray

    @classmethod
    def of(cls, arrays: dict[str, np.ndarray]) -> Self:
        return cls(
            *build_table(arrays["lexical_keys"], arrays["lexical"]),
            arrays["transitions"],
            arrays["parts"],
            *build_table(arrays["row_keys"], np.arange(len(arrays["row_keys"]), dtype=np.int32)),
            *(arrays[name] for name in ("row_starts", "row_tags", "row_emissions")),
        )


@compiled
def decode(seen: Observations, tables: Tables, beam: float) -> tuple[np.ndarray, np.ndarray]:
    """Each token's hybrid tag on the best path, and that tag's share of all paths.

    A candidate that scores less than `beam` times its token's best is dropped: at 0 the search is exact.
    """
    rows = candidate_rows(seen, tables.row_slots, tables.row_numbers)
    starts, count, longest = seen.sentence_starts, len(tables.transitions), 0
    for sentence in range(len(starts) - 1):
        longest = max(longest, starts[sentence + 1] - starts[sentence])
    # One sentence's lattice. Node 0 comes before all, and token `n` has nodes `layers[n + 1]:layers[n + 2]`.
    nodes, layers = np.zeros(longest * count + 2, _NODE), np.ones(longest + 2, np.uint32)
    layers[0], nodes[0].best, nodes[0].forward = 0, 1.0, 1.0
    # A word's transitions from a tag are worked out when first needed, as the row `places[word + 1, tag]`.
    places, used = np.zeros((len(seen.spellings) + 1, count), np.uint32), 1
    onward = np.empty((min(_REMEMBERED // count, len(rows) * count) + len(nodes), count), np.float32)
    tags, posteriors = np.zeros(len(rows), np.int32), np.ones(len(rows), np.float32)
    for sentence in range(len(starts) - 1):
        if used + len(nodes) > len(onward):
            places[:], used = 0, 1
        first, stop = starts[sentence], starts[sentence + 1]
        used = _forward(seen, tables, rows, first, stop, beam, layers, nodes, places, onward, used)
        _backward(layers, nodes, onward, tags, posteriors, first, stop)
    return tags, posteriors


@inlined
def _fill_onward(
    slots: np.ndarray,
    lexical: np.ndarray,
    transitions: np.ndarray,
    word: np.uint64,
    tag: int,
    onward: np.ndarray,
    row: int,
) -> None:
    """Equation 5 for each next tag after a word and its tag."""
    given = combine(combine(TRANSITION, word), tag)
    weight = look_up(slots, lexical, given)
    for following in range(len(transitions)):
        plain = transitions[tag, following]
        found = look_up(slots, lexical, combine(given, following)) if weight and plain else 0
        onward[row, following] = found + (1 - weight) * plain


@inlined
def _emission(
    slots: np.ndarray,
    lexical: np.ndarray,
    before: np.uint64,
    word: np.uint64,
    part: int,
    tag: int,
    of_word: float,
    of_part: float,
) -> float:
    """Equation 5 for a word and for its part of speech, given their plain estimates."""
    if part == NO_PART:
        of_part = 1.0
    else:
        given = combine(combine(PART, before), tag)
        weight = look_up(slots, lexical, given)
        found = look_up(slots, lexical, combine(given, part)) if weight else 0
        of_part = found + (1 - weight) * of_part
        if not found:  # nor was the word's condition seen, which includes the part
            return of_word * of_part
    given = combine(combine(combine(WORD, before), part), tag)
    return (
        look_up(slots, lexical, combine(given, word)) + (1 - look_up(slots, lexical, given)) * of_word
    ) * of_part


@compiled
def _forward(
    seen: Observations,
    tables: Tables,
    rows: np.ndarray,
    first: int,
    stop: int,
    beam: float,
    layers: np.ndarray,
    nodes: np.ndarray,
    places: np.ndarray,
    onward: np.ndarray,
    used: int,
) -> int:
    """Build a sentence's lattice, with each node's best path and the sum of all its paths.

    Returns how many rows of `onward` are now used. Unsigned indexes spare numba its check for negative ones.
    """
    slots, lexical, transitions, parts, _, _, row_starts, row_tags, row_emissions = tables
    word, number, scale = np.uint64(0), np.uint64(0), 1.0
    for at in range(np.uint64(first), np.uint64(stop)):
        place, is_last = np.int64(at) - first, np.int64(at) == stop - 1
        sources, start = np.uint64(layers[place]), np.uint64(layers[place + 1])
        for source in range(sources, start):
            origin = nodes[source]
            if not places[number, origin.tag]:
                _fill_onward(slots, lexical, transitions, word, origin.tag, onward, used)
                places[number, origin.tag] = used
                used += 1
            origin.onward = places[number, origin.tag]
        number = np.uint64(seen.ids[at])
        before, word, part, row = word, seen.spellings[number, WHOLE], seen.parts[at], np.uint64(rows[at])
        number += _ONE

        # Each candidate's best path, scored with the plain emissions. None may leave a phrase open.
        end, top = start, 0.0
        for candidate in range(np.uint64(row_starts[row]), np.uint64(row_starts[row + _ONE])):
            tag, node = np.uint16(row_tags[candidate]), nodes[end]
            best = nodes[sources].best * onward[nodes[sources].onward, tag]
            for source in range(sources + _ONE, start):
                best = max(best, nodes[source].best * onward[nodes[source].onward, tag])
            if is_last and transitions[tag, BACKGROUND] == 0:
                best = 0.0
            node.tag, node.emission = tag, row_emissions[candidate]
            node.best = best * node.emission * parts[part, tag]
            top = max(top, node.best)
            end += _ONE

        kept = start + _ONE  # the background, always the first node, is never pruned
        for rival in range(start + _ONE, end):
            nodes[kept].tag, nodes[kept].emission = nodes[rival].tag, nodes[rival].emission
            kept += np.uint64((nodes[rival].best >= beam * top) & (nodes[rival].best > 0))
        layers[place + 2], total = kept, 0.0
        for survivor in range(start, kept):
            node, emission = nodes[survivor], 1.0  # a lone candidate's emission changes nothing
            if kept > start + _ONE:
                plain = parts[part, node.tag]
                emission = _emission(slots, lexical, before, word, part, node.tag, node.emission, plain)
            pointer, best, forward = sources, 0.0, 0.0
            for source in range(sources, start):
                transition = onward[nodes[source].onward, node.tag]
                forward += nodes[source].forward * transition
                pointer = np.uint64(source) if nodes[source].best * transition > best else pointer
                best = max(best, nodes[source].best * transition)
            node.pointer, node.emission, node.backward = pointer, emission, 1.0
            node.best, node.forward = best * emission * scale, forward * emission * scale
            total += node.forward
        scale = 1 / total  # or long sentences would underflow
    return used


@compiled
def _backward(
    layers: np.ndarray,
    nodes: np.ndarray,
    onward: np.ndarray,
    tags: np.ndarray,
    shares: np.ndarray,
    first: int,
    stop: int,
) -> None:
    """Write the best path's tags, and the share of all paths that goes through each of its nodes."""
    chosen = np.uint64(layers[stop - first])
    for number in range(chosen, np.uint64(layers[stop - first + 1])):
        if nodes[number].best > nodes[chosen].best:
            chosen = np.uint64(number)
    for place in range(stop - first - 1, -1, -1):
        sources, start, end = (
            np.uint64(layers[place]),
            np.uint64(layers[place + 1]),
            np.uint64(layers[place + 2]),
        )
        total = 0.0
        for number in range(start, end):
            total += nodes[number].forward * nodes[number].backward
        for source in range(sources, start):
            origin, backward = nodes[source], 0.0
            for number in range(start, end):
                backward += (
                    nodes[number].backward * nodes[number].emission * onward[origin.onward, nodes[number].tag]
                )
            origin.backward = backward / total
        node = nodes[chosen]
        tags[first + place], shares[first + place] = node.tag, node.forward * node.backward / total
        chosen = np.uint64(node.pointer)
