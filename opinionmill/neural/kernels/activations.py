"""Activation functions, in forms that vectorise."""

import numpy as np

from opinionmill.system.compiled import compiled, inlined

_ONE, _HALF = np.float32(1), np.float32(0.5)
_LINEAR, _CUBIC = np.float32(0.7978846), np.float32(0.0356774)  # of GELU's tanh approximation


@inlined
def tanh(value: np.float32) -> np.float32:
    """A Padé approximant, good to 1e-4. Unlike the library's, it vectorises."""
    x = min(max(value, np.float32(-4.97)), np.float32(4.97))
    square = x * x
    above = ((square + np.float32(378)) * square + np.float32(17325)) * square + np.float32(135135)
    below = ((np.float32(28) * square + np.float32(3150)) * square + np.float32(62370)) * square
    return x * above / (below + np.float32(135135))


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
