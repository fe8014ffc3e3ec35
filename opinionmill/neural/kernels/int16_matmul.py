"""Matrix products in 16-bit integers, which a CPU does twice as fast as floats.

Each row of inputs and each matrix is scaled to fill about 13 bits, finer than the weights are stored.
Sums of integers are exact, so a row's result never depends on its batch.
"""

from typing import Any, NamedTuple

import numpy as np
from llvmlite import binding
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from opinionmill.neural.kernels.simd import Vectors
from opinionmill.system.compiled import compiled

TILE_COLUMNS = 16
TILE_ROWS = 8 if binding.get_host_cpu_features().get("avx512bw") else 4  # the sums fill eight registers
_PANEL_ROWS = 32  # share each block of the matrix while it is in the cache
INPUT_RANGE = 4096


class Packed(NamedTuple):
    tiles: np.ndarray  # [block of columns, pair of rows, column, one of the pair]
    unit: np.float32  # what 1 stands for


def pack(matrix: np.ndarray) -> Packed:
    """Columns of zeros fill the last tile."""
    if len(matrix) % 2:
        raise ValueError("a matrix needs an even number of rows")
    matrix = np.pad(matrix, [(0, 0), (0, -matrix.shape[1] % TILE_COLUMNS)])
    sizes = np.abs(matrix)
    # No entry may overflow 16 bits, nor any sum 32.
    unit = max(sizes.max() / 32000, sizes.sum(axis=0).max() * INPUT_RANGE / 2e9, 1e-20)
    whole = np.rint(matrix / unit).astype(np.int16).reshape(len(matrix) // 2, 2, -1, TILE_COLUMNS)
    return Packed(np.ascontiguousarray(whole.transpose(2, 0, 3, 1)), np.float32(unit))


def affine(inputs: np.ndarray, matrix: Packed, bias: np.ndarray) -> np.ndarray:
    padded = np.zeros(len(matrix.tiles) * TILE_COLUMNS, np.float32)
    padded[: len(bias)] = bias
    outputs = np.empty((len(inputs), len(padded)), np.float32)
    multiply(inputs, *matrix, padded, outputs)
    return np.ascontiguousarray(outputs[:, : len(bias)])


@compiled
def multiply(
    inputs: np.ndarray, tiles: np.ndarray, unit: np.float32, bias: np.ndarray, out: np.ndarray
) -> None:
    """Write `inputs @ matrix + bias` into the first rows of `out`."""
    panel = min(_PANEL_ROWS, len(inputs) + -len(inputs) % TILE_ROWS)
    whole, units = np.zeros((panel, inputs.shape[1]), np.int16), np.empty(panel, np.float32)
    bits = inputs.view(np.int32)  # without their signs, floats sort as integers do, and those vectorise
    largest = np.empty(1, np.int32)
    largest_value = largest.view(np.float32)
    for first in range(0, len(inputs), _PANEL_ROWS):
        lines = min(_PANEL_ROWS, len(inputs) - first)
        for line in range(lines):
            row = np.uint64(first + line)
            top = np.int32(0x20000000)
            for column in range(inputs.shape[1]):
                top = max(top, np.int32(bits[row, column] & np.int32(0x7FFFFFFF)))
            largest[0] = top
            scale = np.float32(INPUT_RANGE) / largest_value[0]
            units[line] = unit / scale
            for column in range(inputs.shape[1]):
                whole[line, column] = np.int32(np.rint(inputs[row, column] * scale))
        for block in range(len(tiles)):
            for line in range(0, lines, TILE_ROWS):
                tile(whole, tiles, units, bias, out, first, line, lines, block)


@intrinsic
def tile(
    _: Any,
    whole: Any,
    tiles: Any,
    units: Any,
    bias: Any,
    out: Any,
    first: Any,
    line: Any,
    lines: Any,
    block: Any,
) -> tuple:
    """One block of columns for a few rows, summed in vector registers."""
    arrays = (whole, tiles, units, bias, out)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        simd = Vectors(context, builder, TILE_COLUMNS)
        whole, tiles, units, bias, out = simd.arrays(arrays, arguments)
        first, line, lines, block = arguments[len(arrays) :]
        depth, width = (builder.extract_value(array.shape, 1) for array in (tiles, out))
        rows = [simd.place(line, 1, row) for row in range(TILE_ROWS)]
        totals = {row: cgutils.alloca_once_value(builder, simd.words(None)) for row in rows}
        with cgutils.for_range(builder, depth) as loop:
            entries = simd.load(
                tiles, simd.halves, simd.place(simd.place(block, depth, loop.index), TILE_COLUMNS)
            )
            for row, total in totals.items():
                pair = simd.broadcast(whole, simd.halves, simd.place(row, depth, loop.index))
                builder.store(builder.add(builder.load(total), simd.dot_halves(pair, entries)), total)
        across = simd.place(block, TILE_COLUMNS)
        for row, total in totals.items():
            with builder.if_then(builder.icmp_signed("<", row, lines), likely=True):
                sums = builder.sitofp(builder.load(total), simd.floats)
                scaled = builder.fmul(sums, simd.broadcast(units, simd.floats, row))
                target = simd.place(builder.add(first, row), width, across)
                simd.store(builder.fadd(scaled, simd.load(bias, simd.floats, across)), out, target)

    return types.void(*arrays, *[types.int64] * 4), generate
