"""Equation 3, maximised over the candidate tags, with each chosen tag's posterior probability."""

from typing import NamedTuple, Self

import numpy as np

from opinionmill.hmm.candidates import candidate_rows
from opinionmill.hmm.observations import NO_PART, PART, TRANSITION, WORD, Observations
from opinionmill.hmm.tags import BACKGROUND
from opinionmill.system.compiled import compiled, inlined
from opinionmill.system.hash_table import build_table, look_up
from opinionmill.text.hashing import WHOLE, combine

# A node is a candidate tag of a token. Its edges come from the token before, and hold the transitions.
_NODE = np.dtype(
    [
        *((name, np.int32) for name in ("tag", "first_edge", "last_edge", "pointer")),
        *((name, np.float64) for name in ("emission", "best", "forward", "backward", "weight")),
        ("given", np.uint64),  # the condition of transitions from here; `weight` is its weight in equation 5
    ]
)
_EDGE = np.dtype([("source", np.int32), ("transition", np.float32)])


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
    nodes, edges = np.zeros(longest * count + 2, _NODE), np.empty(longest * count * count, _EDGE)
    layers = np.ones(longest + 2, np.int32)
    layers[0], nodes[0].best, nodes[0].forward = 0, 1.0, 1.0
    tags, posteriors = np.zeros(len(rows), np.int32), np.ones(len(rows), np.float32)
    for sentence in range(len(starts) - 1):
        first, stop = starts[sentence], starts[sentence + 1]
        _forward(seen, tables, rows, first, stop, beam, layers, nodes, edges)
        _backward(layers, nodes, edges, tags[first:stop], posteriors[first:stop])
    return tags, posteriors


@inlined
def _mixed(
    slots: np.ndarray, lexical: np.ndarray, given: np.uint64, weight: float, outcome: int, plain: float
) -> float:
    """Equation 5, where the condition has that weight."""
    if not weight:
        return plain
    return look_up(slots, lexical, combine(given, outcome)) + (1 - weight) * plain


@inlined
def _smoothed(slots: np.ndarray, lexical: np.ndarray, given: np.uint64, outcome: int, plain: float) -> float:
    return _mixed(slots, lexical, given, look_up(slots, lexical, given), outcome, plain)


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
    edges: np.ndarray,
) -> None:
    """Build a sentence's lattice, with each node's best path and the sum of all its paths."""
    slots, lexical = tables.lexical_slots, tables.lexical
    word, edge, scale = np.uint64(0), 0, 1.0
    for at in range(first, stop):
        before, word, part = word, seen.spellings[seen.ids[at], WHOLE], seen.parts[at]
        sources, start = layers[at - first], layers[at - first + 1]
        for source in range(sources, start):
            key = combine(combine(TRANSITION, before), nodes[source].tag)
            nodes[source].given, nodes[source].weight = key, look_up(slots, lexical, key)

        # The transitions, into each candidate that a legal path reaches and that leaves no phrase open.
        end, top = start, 0.0
        for candidate in range(tables.row_starts[rows[at]], tables.row_starts[rows[at] + 1]):
            tag, node = tables.row_tags[candidate], nodes[end]
            if at == stop - 1 and tables.transitions[tag, BACKGROUND] == 0:
                continue
            first_edge, pointer, best, forward = edge, 0, 0.0, 0.0
            for source in range(sources, start):
                origin = nodes[source]
                plain = tables.transitions[origin.tag, tag]
                if plain > 0:
                    transition = _mixed(slots, lexical, origin.given, origin.weight, tag, plain)
                    edges[edge].source, edges[edge].transition = source, transition
                    forward += origin.forward * transition
                    if edge == first_edge or origin.best * transition > best:
                        best, pointer = origin.best * transition, source
                    edge += 1
            node.tag, node.first_edge, node.last_edge, node.pointer = tag, first_edge, edge, pointer
            node.best, node.forward, node.emission = best, forward, tables.row_emissions[candidate]
            top = max(top, best * node.emission * tables.parts[part, tag])
            end += edge > first_edge

        # The beam uses the plain emissions. The background, always the first node, is never pruned.
        kept = start + 1
        for number in range(start + 1, end):
            nodes[kept] = rival = nodes[number]
            kept += rival.best * rival.emission * tables.parts[part, rival.tag] >= beam * top
        layers[at - first + 2], total = kept, 0.0
        for number in range(start, kept):
            survivor, emission = nodes[number], 1.0  # a lone candidate's emission changes nothing
            if kept > start + 1:
                given = combine(combine(combine(WORD, before), part), survivor.tag)
                emission = _smoothed(slots, lexical, given, word, survivor.emission)
                if part != NO_PART:
                    given = combine(combine(PART, before), survivor.tag)
                    emission *= _smoothed(slots, lexical, given, part, tables.parts[part, survivor.tag])
            survivor.emission, survivor.backward = emission, at == stop - 1
            survivor.best *= emission * scale
            survivor.forward *= emission * scale
            total += survivor.forward
        scale = 1 / total  # or long sentences would underflow


@compiled
def _backward(
    layers: np.ndarray, nodes: np.ndarray, edges: np.ndarray, tags: np.ndarray, shares: np.ndarray
) -> None:
    """Write the best path's tags, and the share of all paths that goes through each of its nodes."""
    chosen = layers[len(tags)]
    for number in range(chosen, layers[len(tags) + 1]):
        if nodes[number].best > nodes[chosen].best:
            chosen = number
    for place in range(len(tags) - 1, -1, -1):
        total = 0.0
        for number in range(layers[place + 1], layers[place + 2]):
            total += nodes[number].forward * nodes[number].backward
        for number in range(layers[place + 1], layers[place + 2]):
            node = nodes[number]
            onward = node.backward * node.emission / total
            for edge in range(node.first_edge, node.last_edge):
                nodes[edges[edge].source].backward += onward * edges[edge].transition
        node = nodes[chosen]
        tags[place], shares[place], chosen = node.tag, node.forward * node.backward / total, node.pointer
