"""The context layers of `compact` and `encoder`: a GRU in each direction, then a layer that mixes them.

Their inputs come already multiplied, as rows of a table, so `compact` pays for a word once, not at each use.
"""

import numpy as np

from opinionmill.neural.kernels import gru
from opinionmill.neural.kernels.int16_matmul import TILE_COLUMNS
from opinionmill.neural.kernels.simd import CACHE_LINE, prefetch
from opinionmill.neural.layers import (
    Backward,
    Shapes,
    Weights,
    dropout,
    linear,
    linear_shapes,
    scatter_rows,
)
from opinionmill.system.compiled import compiled

_WAYS = ("rightward.matrix", "leftward.matrix")
_AHEAD = 8  # tokens
_ONE = np.float32(1)


def context_shapes(inputs: int, memory: int, width: int) -> Shapes:
    if memory < 1 or memory % TILE_COLUMNS:
        raise ValueError(f"the recurrent layer's size must be a multiple of {TILE_COLUMNS}")
    return {
        **linear_shapes("gates", inputs, 6 * memory + width),
        **dict.fromkeys(_WAYS, (memory, 3 * memory)),
        **linear_shapes("mix", 2 * memory, width),
    }


def read_context(
    weights: Weights,
    table: np.ndarray,
    rows: np.ndarray,
    bounds: np.ndarray,
    drop: float,
    rng: np.random.Generator | None,
) -> tuple[np.ndarray, Backward]:
    """Token `t` has the inputs `table[rows[t]]`. Sentences come longest first."""
    states, states_back = _both_ways(weights, table, rows, bounds, training=rng is not None)
    states, first_drop_back = dropout(states, drop, rng)
    mixed, mix_back = linear(weights, "mix", states)
    _add_own_inputs_and_rectify(mixed, table, rows)
    hidden, second_drop_back = dropout(mixed, drop / 2, rng)

    def backward(gradient: np.ndarray) -> np.ndarray:
        at_mixed = second_drop_back(gradient) * (mixed > 0)
        at_gates = states_back(first_drop_back(mix_back(at_mixed)))
        return scatter_rows(np.hstack([at_gates, at_mixed]), rows[:, None], len(table))

    return hidden, backward


def _both_ways(
    weights: Weights, table: np.ndarray, rows: np.ndarray, bounds: np.ndarray, training: bool
) -> tuple[np.ndarray, Backward]:
    """Each step takes the next token of every sentence that is still running."""
    memory = len(weights[_WAYS[0]])
    states = np.empty((len(rows), 2 * memory), np.float32)
    trace = np.empty((2, len(rows) * training, gru.TRACED, memory), np.float32)
    for way, name in enumerate(_WAYS):
        gru.run(table, rows, bounds, way, *weights.packed(name), states, trace[way])

    def backward(gradient: np.ndarray) -> np.ndarray:
        lengths = np.diff(bounds)
        running = (-lengths).searchsorted(-np.arange(lengths[0])).tolist()
        transposed = np.array([weights[name].T for name in _WAYS])
        at_gates = np.empty((len(rows), 6 * memory), np.float32)
        at_carried = np.empty((2, len(rows), 3 * memory), np.float32)
        at_state = np.zeros((2, len(lengths), memory), np.float32)
        carried = np.empty((2, len(lengths), 3 * memory), np.float32)
        for step, count in reversed(list(enumerate(running))):
            _step_back(gradient, bounds, step, count, trace, at_state, carried, at_gates, at_carried)
            at_state[:, :count] += carried[:, :count] @ transposed
        for way, name in enumerate(_WAYS):
            weights.gradients[name] = trace[way, :, 4].T @ at_carried[way]
        return at_gates

    return states, backward


@compiled
def _step_back(
    gradient: np.ndarray,
    bounds: np.ndarray,
    step: int,
    count: int,
    trace: np.ndarray,
    at_state: np.ndarray,
    carried: np.ndarray,
    at_gates: np.ndarray,
    at_carried: np.ndarray,
) -> None:
    memory = np.uint64(at_state.shape[2])
    twice = memory + memory
    for way in range(2):
        inputs, outputs = np.uint64(3 * way) * memory, np.uint64(way) * memory
        for line in range(count):
            at = gru.token_at(bounds, line, step, way)
            reset_gates, update_gates, candidates = trace[way, at, 0], trace[way, at, 1], trace[way, at, 2]
            for unit in range(memory):
                at_state[way, line, unit] += gradient[at, outputs + unit]
            for unit in range(memory):
                slope = at_state[way, line, unit] * (_ONE - update_gates[unit])
                at_gates[at, inputs + twice + unit] = slope * (_ONE - candidates[unit] * candidates[unit])
                carried[way, line, memory + unit] = (
                    slope * update_gates[unit] * (trace[way, at, 4, unit] - candidates[unit])
                )
            for unit in range(memory):
                slope = at_gates[at, inputs + twice + unit] * reset_gates[unit]
                carried[way, line, twice + unit] = slope
                carried[way, line, unit] = slope * (_ONE - reset_gates[unit]) * trace[way, at, 3, unit]
            for unit in range(memory):
                at_state[way, line, unit] *= update_gates[unit]
            for unit in range(twice):
                at_gates[at, inputs + unit] = carried[way, line, unit]
            for unit in range(twice + memory):
                at_carried[way, at, unit] = carried[way, line, unit]


@compiled
def _add_own_inputs_and_rectify(mixed: np.ndarray, table: np.ndarray, rows: np.ndarray) -> None:
    width = np.uint64(mixed.shape[1])
    offset = np.uint64(table.shape[1]) - width
    for at in range(len(rows)):
        ahead = rows[min(at + _AHEAD, len(rows) - 1)] * table.shape[1] + np.int64(offset)
        for unit in range(0, mixed.shape[1], CACHE_LINE):
            prefetch(table, ahead + unit)
        row = np.uint64(rows[at])
        for unit in range(width):
            total = mixed[at, unit] + table[row, offset + unit]
            mixed[at, unit] = total if total > 0 else np.float32(0)
