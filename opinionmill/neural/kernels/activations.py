"""Activation functions, in forms that vectorise."""

from typing import Any

import numpy as np

from opinionmill.neural.kernels.simd import Vectors
from opinionmill.system.compiled import compiled, inlined

_ONE, _HALF = np.float32(1), np.float32(0.5)
_LINEAR, _CUBIC = np.float32(0.7978846), np.float32(0.0356774)  # of GELU's tanh approximation
# A Padé approximant of tanh, good to 1e-4: where it reaches 1, and its polynomials in the square.
_LIMIT = np.float32(4.97)
_ABOVE, _BELOW = (
    tuple(map(np.float32, each)) for each in ((1, 378, 17325, 135135), (28, 3150, 62370, 135135))
)


@inlined
def tanh(value: np.float32) -> np.float32:
    """Unlike the library's, it vectorises."""
    x = min(max(value, -_LIMIT), _LIMIT)
    square = x * x
    above = ((_ABOVE[0] * square + _ABOVE[1]) * square + _ABOVE[2]) * square + _ABOVE[3]
    below = ((_BELOW[0] * square + _BELOW[1]) * square + _BELOW[2]) * square + _BELOW[3]
    return x * above / below


def vector_tanh(simd: Vectors, values: Any) -> Any:
    """Emit `tanh` of a vector."""
    x = simd.clipped(values, float(_LIMIT))
    square, above, below = simd.multiply_add(x, x, 0.0), float(_ABOVE[0]), float(_BELOW[0])
    for upper, lower in zip(_ABOVE[1:], _BELOW[1:], strict=True):
        above, below = (
            simd.multiply_add(above, square, float(upper)),
            simd.multiply_add(below, square, float(lower)),
        )
    return simd.divide(simd.multiply_add(x, above, 0.0), below)


@compiled
def gelu(values: np.ndarray, slopes: np.ndarray) -> None:
    """Apply GELU in place. `slopes` gets its derivative, unless it has no rows."""
    for row in range(len(values)):
        line = values[row]
        if len(slopes):
            for column in range(len(line)):
                x = line[column]
                gate = tanh(x * (_LINEAR + _CUBIC * x * x))
                inner = _LINEAR + np.float32(3) * _CUBIC * x * x
                slopes[row, column] = _HALF * (_ONE + gate + x * (_ONE - gate * gate) * inner)
        for column in range(len(line)):
            x = line[column]
            line[column] = _HALF * x * (_ONE + tanh(x * (_LINEAR + _CUBIC * x * x)))
