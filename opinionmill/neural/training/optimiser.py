"""Adam, which moves only the rows of a table that a batch touched."""

import numpy as np

from opinionmill.neural.layers import Weights
from opinionmill.system.compiled import compiled

_MOMENTUM, _SQUARES_MOMENTUM = 0.9, 0.99
_LONGEST_GRADIENT = 5.0


class Adam:
    def __init__(self, weights: Weights) -> None:
        self._weights = weights
        self._moments: dict[str, np.ndarray] = {}
        self._steps = 0

    def step(self, rate: float) -> None:
        """Apply one update from the gradients that the weights hold, and clear them."""
        weights = self._weights
        self._steps += 1
        rate *= (1 - _SQUARES_MOMENTUM**self._steps) ** 0.5 / (1 - _MOMENTUM**self._steps)
        length = sum(float(np.vdot(gradient, gradient)) for gradient in weights.gradients.values()) ** 0.5
        scale = _LONGEST_GRADIENT / max(length, _LONGEST_GRADIENT)
        for name, gradient in weights.gradients.items():
            width = gradient.shape[-1]
            if not gradient.size:
                continue
            values, gradient = weights[name].reshape(-1, width), gradient.reshape(-1, width)
            if name not in self._moments:
                self._moments[name] = np.zeros((2, *values.shape), values.dtype)
            rows = weights.touched_rows.get(name, np.arange(len(values))).astype(np.int64)
            _move(values, gradient, rows, self._moments[name], np.float32(scale), np.float32(rate))
        weights.gradients.clear()
        weights.changed()


@compiled
def _move(
    values: np.ndarray,
    gradient: np.ndarray,
    rows: np.ndarray,
    moments: np.ndarray,
    scale: np.float32,
    rate: np.float32,
) -> None:
    for line in range(len(rows)):
        row, means, squares = values[rows[line]], moments[0, rows[line]], moments[1, rows[line]]
        for column in range(len(row)):
            # The tiny term keeps idle moments clear of denormal numbers, which are very slow.
            slope = gradient[line, column] * scale + np.float32(1e-15)
            means[column] += np.float32(1 - _MOMENTUM) * (slope - means[column])
            squares[column] += np.float32(1 - _SQUARES_MOMENTUM) * (slope * slope - squares[column])
            row[column] -= rate * means[column] / (np.sqrt(squares[column]) + np.float32(1e-7))
