"""Matrix products in 16-bit integers, which a CPU does twice as fast as floats.

Each row of inputs and each matrix is scaled to fill about 13 bits, finer than the weights are stored.
Sums of integers are exact, so a row's result never depends on its batch.
"""

from typing import Any, NamedTuple

import numpy as np
from llvmlite import binding, ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from opinionmill.system.compiled import compiled

TILE_COLUMNS = 16
TILE_ROWS = 8 if binding.get_host_cpu_features().get("avx512bw") else 4  # the sums fill eight registers
_PANEL_ROWS = 32  # share each block of the matrix while it is in the cache
_INPUT_RANGE = 4096


class Packed(NamedTuple):
    tiles: np.ndarray  # [block of columns, pair of rows, column, one of the pair]
    unit: np.float32  # what 1 stands for


def packable(rows: int, columns: int) -> bool:
    return rows % 2 == 0 and columns % TILE_COLUMNS == 0


def pack(matrix: np.ndarray) -> Packed:
    sizes = np.abs(matrix)
    # No entry may overflow 16 bits, nor any sum 32.
    unit = max(sizes.max() / 32000, sizes.sum(axis=0).max() * _INPUT_RANGE / 2e9, 1e-20)
    whole = np.rint(matrix / unit).astype(np.int16).reshape(len(matrix) // 2, 2, -1, TILE_COLUMNS)
    return Packed(np.ascontiguousarray(whole.transpose(2, 0, 3, 1)), np.float32(unit))


def affine(inputs: np.ndarray, matrix: Packed, bias: np.ndarray) -> np.ndarray:
    outputs = np.empty((len(inputs), len(bias)), np.float32)
    multiply(inputs, *matrix, bias, outputs)
    return outputs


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
            scale = np.float32(_INPUT_RANGE) / largest_value[0]
            units[line] = unit / scale
            for column in range(inputs.shape[1]):
                whole[line, column] = np.int32(np.rint(inputs[row, column] * scale))
        for block in range(len(tiles)):
            for line in range(0, lines, TILE_ROWS):
                _tile(whole, tiles, units, bias, out, first, line, lines, block)


@intrinsic
def _tile(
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
    """One block of columns for a few rows, summed in vector registers. All arrays are contiguous.

    It is spelt out in LLVM's portable vector operations, since no plain loop compiles to them.
    """
    if any(array.layout != "C" for array in (whole, tiles, units, bias, out)) or out.dtype != types.float32:
        raise TypeError("the product needs contiguous float32 arrays")

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        arrays = zip(signature.args[:5], arguments[:5], strict=True)
        whole, tiles, units, bias, out = (
            context.make_array(kind)(context, builder, each) for kind, each in arrays
        )
        first, line, lines, block = arguments[5:]
        depth, width = (builder.extract_value(array.shape, 1) for array in (tiles, out))
        index, word = ir.IntType(64), ir.IntType(32)
        words, floats = ir.VectorType(word, TILE_COLUMNS), ir.VectorType(ir.FloatType(), TILE_COLUMNS)
        halves, widened = (ir.VectorType(ir.IntType(bits), 2 * TILE_COLUMNS) for bits in (16, 32))

        def place(row: Any, length: Any, column: Any) -> Any:
            return builder.add(builder.mul(row, length), column)

        def address(array: Any, kind: Any, words_in: Any) -> Any:
            start = builder.bitcast(array.data, word.as_pointer())
            return builder.bitcast(builder.gep(start, [words_in]), kind.as_pointer())

        def load(array: Any, kind: Any, words_in: Any) -> Any:
            return builder.load(address(array, kind, words_in), align=4)

        def lanes(vector: Any, numbers: Any) -> Any:
            return builder.shuffle_vector(vector, vector, words(list(numbers)))

        def spread(array: Any, kind: Any, words_in: Any) -> Any:
            one = builder.insert_element(words(None), load(array, word, words_in), word(0))
            return builder.bitcast(lanes(one, [0] * TILE_COLUMNS), kind)

        rows = [builder.add(line, index(row)) for row in range(TILE_ROWS)]
        totals = {row: cgutils.alloca_once_value(builder, words(None)) for row in rows}
        with cgutils.for_range(builder, depth) as loop:
            entries = load(tiles, halves, builder.mul(place(block, depth, loop.index), index(TILE_COLUMNS)))
            for row, total in totals.items():
                pair = spread(whole, halves, place(row, depth, loop.index))
                products = builder.mul(builder.sext(pair, widened), builder.sext(entries, widened))
                paired = builder.add(
                    *(lanes(products, range(start, 2 * TILE_COLUMNS, 2)) for start in (0, 1))
                )
                builder.store(builder.add(builder.load(total), paired), total)
        across = builder.mul(block, index(TILE_COLUMNS))
        for row, total in totals.items():
            with builder.if_then(builder.icmp_signed("<", row, lines), likely=True):
                scaled = builder.fmul(builder.sitofp(builder.load(total), floats), spread(units, floats, row))
                target = address(out, floats, place(builder.add(first, row), width, across))
                builder.store(builder.fadd(scaled, load(bias, floats, across)), target, align=4)

    return types.void(whole, tiles, units, bias, out, *[types.int64] * 4), generate
