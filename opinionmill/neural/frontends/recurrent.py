"""The context layers of `compact` and `encoder`: a GRU in each direction, then a layer that mixes them.

Their inputs come already multiplied, as rows of a table, so `compact` pays for a word once, not at each use.
"""

import numpy as np

from opinionmill.neural.kernels.activations import tanh
from opinionmill.neural.kernels.int16_matmul import TILE_COLUMNS, multiply
from opinionmill.neural.kernels.simd import prefetch
from opinionmill.neural.layers import (
    Backward,
    Shapes,
    Weights,
    dropout,
    linear,
    linear_shapes,
    relu,
    scatter_rows,
)
from opinionmill.system.compiled import compiled, inlined

_WAYS = ("rightward.matrix", "leftward.matrix")
_GROUP = 8
_CACHE_LINE = 16  # floats
_ONE, _HALF = np.float32(1), np.float32(0.5)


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
    _add_own_inputs(mixed, table, rows)
    hidden, relu_back = relu(mixed)
    hidden, second_drop_back = dropout(hidden, drop / 2, rng)

    def backward(gradient: np.ndarray) -> np.ndarray:
        at_mixed = relu_back(second_drop_back(gradient))
        at_gates = states_back(first_drop_back(mix_back(at_mixed)))
        return scatter_rows(np.hstack([at_gates, at_mixed]), rows[:, None], len(table))

    return hidden, backward


def _both_ways(
    weights: Weights, table: np.ndarray, rows: np.ndarray, bounds: np.ndarray, training: bool
) -> tuple[np.ndarray, Backward]:
    """Each step takes the next token of every sentence that is still running."""
    memory = len(weights[_WAYS[0]])
    states = np.empty((len(rows), 2 * memory), np.float32)
    # For each direction and token: reset gate, update gate, candidate, its recurrent term, last state.
    trace = np.empty((2, len(rows) * training, 5, memory), np.float32)
    for way, name in enumerate(_WAYS):
        _run(table, rows, bounds, way, *weights.packed(name), states, trace[way])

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


@inlined
def _token(bounds: np.ndarray, sentence: int, step: int, way: int) -> int:
    return bounds[sentence + 1] - 1 - step if way else bounds[sentence] + step


@compiled
def _run(
    table: np.ndarray,
    rows: np.ndarray,
    bounds: np.ndarray,
    way: int,
    tiles: np.ndarray,
    unit_size: np.float32,
    states: np.ndarray,
    trace: np.ndarray,
) -> None:
    """A few sentences at a time, so that all but the table stays in the CPU's nearest cache.

    Each gate is worked out for all of them in one flat loop, and unsigned indexes spare numba its
    check for negative ones. Both let the loops vectorise.
    """
    size = states.shape[1] // 2
    memory = np.uint64(size)
    inputs, outputs, twice = np.uint64(3 * way) * memory, np.uint64(way) * memory, memory + memory
    state, carried = np.empty((_GROUP, size), np.float32), np.empty((_GROUP, 3 * size), np.float32)
    gates, no_bias = np.empty((5, _GROUP * size), np.float32), np.zeros(3 * size, np.float32)
    reset_gates, update_gates, candidates, carried_candidates, flat_state = (
        gates[0],
        gates[1],
        gates[2],
        gates[3],
        state.reshape(-1),
    )
    for first in range(0, len(bounds) - 1, _GROUP):
        count = min(_GROUP, len(bounds) - 1 - first)
        state[:] = 0
        carried[:] = 0
        for step in range(bounds[first + 1] - bounds[first]):
            while bounds[first + count] - bounds[first + count - 1] <= step:
                count -= 1
            for line in range(count):  # these rows arrive while the states are multiplied
                ahead = rows[_token(bounds, first + line, step, way)]
                for column in range(3 * way * size, 3 * (way + 1) * size, _CACHE_LINE):
                    prefetch(table, ahead * table.shape[1] + column)
            if step:
                multiply(state[:count], tiles, unit_size, no_bias, carried)
            for line in range(count):
                row, own = np.uint64(rows[_token(bounds, first + line, step, way)]), np.uint64(line) * memory
                for unit in range(memory):
                    reset_gates[own + unit] = table[row, inputs + unit] + carried[line, unit]
                for unit in range(memory):
                    update_gates[own + unit] = (
                        table[row, inputs + memory + unit] + carried[line, memory + unit]
                    )
                for unit in range(memory):
                    candidates[own + unit] = table[row, inputs + twice + unit]
                    carried_candidates[own + unit] = carried[line, twice + unit]
            for unit in range(count * size):
                reset_gates[unit] = _HALF + _HALF * tanh(_HALF * reset_gates[unit])
            for unit in range(count * size):
                update_gates[unit] = _HALF + _HALF * tanh(_HALF * update_gates[unit])
            for unit in range(count * size):
                candidates[unit] = tanh(candidates[unit] + reset_gates[unit] * carried_candidates[unit])
            if len(trace):
                for unit in range(count * size):
                    gates[4, unit] = flat_state[unit]
                for line in range(count):
                    at, own = _token(bounds, first + line, step, way), np.uint64(line) * memory
                    for gate in range(5):
                        for unit in range(memory):
                            trace[at, gate, unit] = gates[gate, own + unit]
            for unit in range(count * size):
                flat_state[unit] = candidates[unit] + update_gates[unit] * (
                    flat_state[unit] - candidates[unit]
                )
            for line in range(count):
                token = np.uint64(_token(bounds, first + line, step, way))
                for unit in range(memory):
                    states[token, outputs + unit] = state[line, unit]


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
            at = _token(bounds, line, step, way)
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
def _add_own_inputs(mixed: np.ndarray, table: np.ndarray, rows: np.ndarray) -> None:
    width = np.uint64(mixed.shape[1])
    offset = np.uint64(table.shape[1]) - width
    for at in range(len(rows)):
        row = rows[at]
        for unit in range(width):
            mixed[at, unit] += table[row, offset + unit]
