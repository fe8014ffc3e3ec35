"""One direction of a GRU over sentences, whose inputs come already multiplied, as rows of a table."""

from typing import Any

import numpy as np
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from opinionmill.neural.kernels.activations import vector_tanh
from opinionmill.neural.kernels.int16_matmul import INPUT_RANGE, TILE_COLUMNS, TILE_ROWS, tile
from opinionmill.neural.kernels.simd import CACHE_LINE, Vectors, prefetch
from opinionmill.system.compiled import compiled, inlined

TRACED = 5  # for training: reset gate, update gate, candidate, its recurrent term, last state
_GROUP = 8  # sentences that run together, so that all but the table stays in the CPU's nearest cache


@inlined
def token_at(bounds: np.ndarray, sentence: int, step: int, way: int) -> int:
    return bounds[sentence + 1] - 1 - step if way else bounds[sentence] + step


@compiled
def run(
    table: np.ndarray,
    rows: np.ndarray,
    bounds: np.ndarray,
    way: int,
    tiles: np.ndarray,
    unit: np.float32,
    states: np.ndarray,
    trace: np.ndarray,
) -> None:
    """Fill one half of each row of `states`, and `trace` if it has rows. Sentences come longest first."""
    size = states.shape[1] // 2
    state, whole = np.empty((_GROUP, size), np.float32), np.empty((_GROUP, size), np.int16)
    carried, no_bias = np.empty((_GROUP, 3 * size), np.float32), np.zeros(3 * size, np.float32)
    units = np.full(_GROUP, unit / INPUT_RANGE, np.float32)  # a state lies between -1 and 1
    for first in range(0, len(bounds) - 1, _GROUP):
        count = min(_GROUP, len(bounds) - 1 - first)
        state[:], whole[:], carried[:] = 0, 0, 0
        for step in range(bounds[first + 1] - bounds[first]):
            while bounds[first + count] - bounds[first + count - 1] <= step:
                count -= 1
            for line in range(count):  # these rows arrive while the states are multiplied
                ahead = rows[token_at(bounds, first + line, step, way)] * table.shape[1]
                for column in range(3 * way * size, 3 * (way + 1) * size, CACHE_LINE):
                    prefetch(table, ahead + column)
            for block in range(len(tiles) if step else 0):
                for line in range(0, count, TILE_ROWS):
                    tile(whole, tiles, units, no_bias, carried, 0, line, count, block)
            for line in range(count):
                token = token_at(bounds, first + line, step, way)
                inputs = rows[token] * table.shape[1] + 3 * way * size
                _gates(table, carried, state, whole, states, trace, inputs, line, token, way)


@intrinsic
def _gates(
    _: Any,
    table: Any,
    carried: Any,
    state: Any,
    whole: Any,
    states: Any,
    trace: Any,
    inputs: Any,
    line: Any,
    token: Any,
    way: Any,
) -> tuple:
    """One sentence's next state, worked out in vector registers. `inputs` is a place in `table`."""
    arrays = (table, carried, state, whole, states, trace)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        simd = Vectors(context, builder, TILE_COLUMNS)
        table, carried, state, whole, states, trace = simd.arrays(arrays, arguments)
        inputs, line, token, way = arguments[len(arrays) :]
        size, traced = builder.extract_value(state.shape, 1), builder.extract_value(trace.shape, 0)
        with cgutils.for_range_slice(builder, size.type(0), size, size.type(TILE_COLUMNS)) as (unit, _):

            def given(gate: int) -> Any:
                return simd.load(table, simd.floats, simd.place(gate, size, builder.add(inputs, unit)))

            def recurrent(gate: int) -> Any:
                return simd.load(carried, simd.floats, simd.place(simd.place(line, 3, gate), size, unit))

            def sigmoid(gate: int) -> Any:
                half = simd.multiply_add(builder.fadd(given(gate), recurrent(gate)), 0.5, 0.0)
                return simd.multiply_add(vector_tanh(simd, half), 0.5, 0.5)

            own = simd.place(line, size, unit)
            reset, update, term, last = (
                sigmoid(0),
                sigmoid(1),
                recurrent(2),
                simd.load(state, simd.floats, own),
            )
            candidate = vector_tanh(simd, simd.multiply_add(reset, term, given(2)))
            new = simd.multiply_add(update, builder.fsub(last, candidate), candidate)
            simd.store(new, state, own)
            simd.store(new, states, simd.place(simd.place(token, 2, way), size, unit))
            rounded = simd.rounded_halves(simd.multiply_add(new, INPUT_RANGE, 0.0))
            simd.store(rounded, whole, builder.lshr(own, own.type(1)))
            with builder.if_then(builder.icmp_signed(">", traced, traced.type(0)), likely=False):
                for number, vector in enumerate((reset, update, candidate, term, last)):
                    simd.store(vector, trace, simd.place(simd.place(token, TRACED, number), size, unit))

    return types.void(*arrays, *[types.int64] * 4), generate
