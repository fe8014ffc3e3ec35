"""Matrix products of 8-bit inputs and 7-bit weights, nearly twice as fast as those in 16 bits.

Each block of a row of inputs has a scale of its own, so a row's result never depends on its batch.
Within a block, products are summed in 16-bit lanes that may wrap around. The scales bound the norms of
both sides, so by Cauchy-Schwarz every true sum fits in 16 bits, and the wrapped one equals it.
"""

from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from opinionmill.neural.kernels.simd import Vectors
from opinionmill.system.compiled import compiled

BLOCK = 128  # inputs that share a scale
COLUMNS = 16
_STEPS = BLOCK // 4  # a step takes four inputs: two for each of a column's two lanes
_TILE_ROWS = 4
_PANEL_ROWS = 96  # share each strip of the matrix while it is in the cache
_TINY = 1e-12
_ZERO = 128  # inputs are unsigned, and this stands for 0
_INPUT_NORM, _WEIGHT_NORM = 240.0, 124.0  # of a lane; rounding adds at most 4 to each, and 244 * 128 < 2**15


class Quantised(NamedTuple):
    tiles: np.ndarray  # [strip of columns, block, step, column, one of four inputs]
    offsets: np.ndarray  # [strip, block, column, lane]: cancels _ZERO
    units: np.ndarray  # [strip, block, column]: what 1 stands for
    centre: np.ndarray  # inputs are rounded as `(inputs - centre) * gain`
    gain: np.ndarray
    bias: np.ndarray


def quantise(matrix: np.ndarray, bias: np.ndarray, sample: np.ndarray) -> Quantised:
    """`matrix` has a row for each output, as PyTorch keeps it. `sample` holds some typical inputs.

    A few inputs of a transformer are far larger than the rest, and would leave those no precision. So
    each is centred, and shares its scale with its weights, as in SmoothQuant (Xiao and others, 2023).
    """
    outputs, inputs = matrix.shape
    if outputs % COLUMNS or inputs % BLOCK:
        raise ValueError(f"a matrix of {outputs} by {inputs} cannot be tiled")
    centre = np.median(sample, axis=0)
    spread, size = np.abs(sample - centre).mean(axis=0), np.sqrt(np.einsum("oi,oi->i", matrix, matrix))
    gain = np.sqrt((size + 0.1 * size.mean() + _TINY) / (spread + 0.5 * spread.mean() + _TINY))
    tiled = _quantise(np.ascontiguousarray(matrix / gain))
    return Quantised(*tiled, centre, gain, bias + np.einsum("oi,i->o", matrix, centre))


@compiled
def _quantise(matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    strips, blocks = len(matrix) // COLUMNS, matrix.shape[1] // BLOCK
    tiles = np.empty((strips, blocks, _STEPS, COLUMNS, 4), np.int8)
    offsets = np.empty((strips, blocks, COLUMNS, 2), np.int16)
    units = np.empty((strips, blocks, COLUMNS), np.float32)
    for output in range(len(matrix)):
        strip, column = divmod(output, COLUMNS)
        for block in range(blocks):
            values = matrix[output, block * BLOCK : (block + 1) * BLOCK]
            unit = units[strip, block, column] = _unit(values, np.float32(63), np.float32(_WEIGHT_NORM))
            for lane in range(2):
                total = np.int32(0)
                for step in range(_STEPS):
                    for place in range(2 * lane, 2 * lane + 2):
                        whole = np.int32(np.rint(values[4 * step + place] / unit))
                        tiles[strip, block, step, column, place] = whole
                        total += whole
                offsets[strip, block, column, lane] = -_ZERO * total
    return tiles, offsets, units


@compiled
def _unit(values: np.ndarray, largest: np.float32, norm: np.float32) -> np.float32:
    """The finest unit in which no value of a block passes `largest`, and neither lane's norm `norm`."""
    bits = values.view(np.int32)  # without their signs, floats sort as integers do, and those vectorise
    top, first, both = np.int32(0x20000000), np.float32(0), np.float32(0)
    for place in range(BLOCK):
        top = max(top, np.int32(bits[place] & np.int32(0x7FFFFFFF)))
        square = values[place] * values[place]
        first += square * _IN_FIRST_LANE[place]
        both += square
    return max(np.int32(top).view(np.float32) / largest, np.sqrt(max(first, both - first)) / norm)


_IN_FIRST_LANE = (np.arange(BLOCK) % 4 < 2).astype(np.float32)


def affine(inputs: np.ndarray, matrix: Quantised) -> np.ndarray:
    """`inputs @ matrix.T + bias`."""
    if inputs.shape[1] != len(matrix.centre):
        raise ValueError("the inputs do not fit the matrix")
    return _affine(inputs, *matrix)


@compiled
def _affine(
    inputs: np.ndarray,
    tiles: np.ndarray,
    offsets: np.ndarray,
    units: np.ndarray,
    centre: np.ndarray,
    gain: np.ndarray,
    bias: np.ndarray,
) -> np.ndarray:
    strips, blocks = units.shape[:2]
    outputs = np.empty((len(inputs) + -len(inputs) % _TILE_ROWS, len(bias)), np.float32)
    whole = np.zeros((_PANEL_ROWS // _TILE_ROWS, blocks, _TILE_ROWS, BLOCK), np.uint8)
    scales = np.zeros(whole.shape[:3], np.float32)
    balanced = np.empty(len(centre), np.float32)
    for first in range(0, len(inputs), _PANEL_ROWS):
        lines = min(_PANEL_ROWS, len(inputs) - first)
        for line in range(lines):
            group, row = divmod(line, _TILE_ROWS)
            given = inputs[first + line]
            for place in range(len(balanced)):
                balanced[place] = (given[place] - centre[place]) * gain[place]
            for block in range(blocks):
                values = balanced[block * BLOCK : (block + 1) * BLOCK]
                unit = scales[group, block, row] = _unit(values, np.float32(127), np.float32(_INPUT_NORM))
                scale = np.float32(1) / unit
                for place in range(BLOCK):
                    whole[group, block, row, place] = np.int32(np.rint(values[place] * scale)) + _ZERO
        for strip in range(strips):
            for group in range(-(-lines // _TILE_ROWS)):
                _tile(whole, scales, tiles, offsets, units, bias, outputs, group, strip, first)
    return outputs[: len(inputs)]


@intrinsic
def _tile(
    _: Any,
    whole: Any,
    scales: Any,
    tiles: Any,
    offsets: Any,
    units: Any,
    bias: Any,
    outputs: Any,
    group: Any,
    strip: Any,
    first: Any,
) -> tuple:
    """One strip of columns for one group of rows, summed in vector registers."""
    arrays = (whole, scales, tiles, offsets, units, bias, outputs)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        simd = Vectors(context, builder, COLUMNS)
        whole, scales, tiles, offsets, units, bias, outputs = simd.arrays(arrays, arguments)
        group, strip, first = arguments[len(arrays) :]
        blocks, width = (builder.extract_value(array.shape, 1) for array in (units, outputs))
        across, top = simd.place(strip, COLUMNS), simd.place(group, _TILE_ROWS, first)
        targets = [simd.place(simd.place(top, 1, row), width, across) for row in range(_TILE_ROWS)]
        for target in targets:
            simd.store(simd.load(bias, simd.floats, across), outputs, target)
        sums = [cgutils.alloca_once(builder, simd.halves) for _ in targets]
        with cgutils.for_range(builder, blocks) as block:
            left, right = simd.place(group, blocks, block.index), simd.place(strip, blocks, block.index)
            rows = [simd.place(left, _TILE_ROWS, row) for row in range(_TILE_ROWS)]
            for lanes in sums:
                builder.store(simd.load(offsets, simd.halves, simd.place(right, COLUMNS)), lanes)
            with cgutils.for_range(builder, ir.IntType(64)(_STEPS)) as step:
                at = simd.place(simd.place(right, _STEPS, step.index), COLUMNS)
                weights = simd.load(tiles, simd.bytes, at)
                for row, lanes in zip(rows, sums, strict=True):
                    four = simd.broadcast(whole, simd.bytes, simd.place(row, _STEPS, step.index))
                    builder.store(builder.add(builder.load(lanes), simd.dot_bytes(four, weights)), lanes)
            unit = simd.load(units, simd.floats, simd.place(right, COLUMNS))
            for row, lanes, target in zip(rows, sums, targets, strict=True):
                totals = simd.dot_halves(builder.load(lanes), simd.halves([1] * 2 * COLUMNS))
                scale = builder.fmul(unit, simd.broadcast(scales, simd.floats, row))
                scaled = builder.fmul(builder.sitofp(totals, simd.floats), scale)
                simd.store(builder.fadd(simd.load(outputs, simd.floats, target), scaled), outputs, target)

    return types.void(*arrays, *[types.int64] * 3), generate
