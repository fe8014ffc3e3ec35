"""Numpy layers. Each returns its output and a function that takes the output's gradient back."""

from collections.abc import Callable
from functools import reduce
from typing import Any

import numpy as np

from opinionmill.neural.kernels.int16_matmul import Packed, affine, pack
from opinionmill.system.compiled import compiled

Backward = Callable[[np.ndarray], np.ndarray]
Shapes = dict[str, tuple[int, ...]]


class Weights(dict[str, np.ndarray]):
    """Named arrays, and the gradients that the last backward pass left for them."""

    def __init__(self, arrays: dict[str, np.ndarray]) -> None:
        super().__init__(arrays)
        self.gradients: dict[str, np.ndarray] = {}
        self.touched_rows: dict[str, np.ndarray] = {}  # for tables, whose gradients cover only these
        self._derived: dict[str, Any] = {}

    def derived[Derived](self, name: str, make: Callable[[], Derived]) -> Derived:
        """What is made from the arrays, kept until they change."""
        if name not in self._derived:
            self._derived[name] = make()
        return self._derived[name]

    def packed(self, name: str) -> Packed:
        return self.derived(name, lambda: pack(self[name]))

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_derived": {}}

    def affine(self, inputs: np.ndarray, name: str, bias: np.ndarray) -> np.ndarray:
        return affine(inputs, self.packed(name), bias)

    def changed(self) -> None:
        """Call after changing any array."""
        self._derived.clear()


def random_weights(shapes: Shapes, rng: np.random.Generator) -> dict[str, np.ndarray]:
    """Biases start at zero, tables small, and matrices so that they keep their input's scale."""
    scales = {"bias": 0.0, "table": 0.05}
    return {
        name: rng.standard_normal(shape, np.float32)
        * scales.get(name.rpartition(".")[2], shape[-min(2, len(shape))] ** -0.5)
        for name, shape in shapes.items()
    }


def linear_shapes(name: str, inputs: int, outputs: int) -> Shapes:
    return {f"{name}.matrix": (inputs, outputs), f"{name}.bias": (outputs,)}


def linear(
    weights: Weights, name: str, inputs: np.ndarray, fixed_inputs: bool = False
) -> tuple[np.ndarray, Backward]:
    """Fixed inputs need no gradient, so none is worked out for them."""
    matrix, bias = weights[f"{name}.matrix"], weights[f"{name}.bias"]
    outputs = weights.affine(inputs, f"{name}.matrix", bias)

    def backward(gradient: np.ndarray) -> np.ndarray:
        weights.gradients[f"{name}.matrix"] = inputs.T @ gradient
        weights.gradients[f"{name}.bias"] = gradient.sum(axis=0)
        return gradient[:0] if fixed_inputs else gradient @ matrix.T

    return outputs, backward


def relu(inputs: np.ndarray) -> tuple[np.ndarray, Backward]:
    """Overwrites its input."""
    _clear_negatives(inputs.reshape(-1).view(np.int32))
    return inputs, lambda gradient: gradient * (inputs > 0)


@compiled
def _clear_negatives(bits: np.ndarray) -> None:
    """A negative float's bits are a negative integer, and the maximum of integers vectorises."""
    for place in range(len(bits)):
        bits[place] = max(bits[place], np.int32(0))


def dropout(inputs: np.ndarray, rate: float, rng: np.random.Generator | None) -> tuple[np.ndarray, Backward]:
    """Does nothing with no `rng`, which is how every layer knows that it is not training."""
    if rng is None or not rate:
        return inputs, lambda gradient: gradient
    noise = np.frombuffer(rng.bytes(inputs.size), np.uint8).reshape(inputs.shape)
    mask = (noise >= int(rate * 256)) * np.float32(1 / (1 - rate))
    return inputs * mask, lambda gradient: gradient * mask


def summed_rows(
    weights: Weights, name: str, rows: np.ndarray
) -> tuple[np.ndarray, Callable[[np.ndarray], None]]:
    """For each line of `rows`, the sum of those rows of a table. A negative number names no row."""
    table = weights[name]

    def backward(gradient: np.ndarray) -> None:
        touched, places = np.unique(rows, return_inverse=True)
        sums = scatter_rows(gradient, places.reshape(rows.shape), len(touched))
        weights.touched_rows[name], weights.gradients[name] = touched[touched >= 0], sums[touched >= 0]

    return _gather_rows(table, rows), backward


@compiled
def _gather_rows(table: np.ndarray, rows: np.ndarray) -> np.ndarray:
    sums = np.zeros((len(rows), table.shape[1]), table.dtype)
    for line in range(len(rows)):
        for place in range(rows.shape[1]):
            if rows[line, place] >= 0:
                row = np.uint64(rows[line, place])
                for column in range(table.shape[1]):
                    sums[line, column] += table[row, column]
    return sums


@compiled
def scatter_rows(values: np.ndarray, rows: np.ndarray, count: int) -> np.ndarray:
    """A table of `count` rows, with each line of `values` added to the rows that its line of `rows` names."""
    sums = np.zeros((count, values.shape[1]), values.dtype)
    for line in range(len(rows)):
        for row in rows[line]:
            if row >= 0:
                for column in range(values.shape[1]):
                    sums[row, column] += values[line, column]
    return sums


def softmax(scores: np.ndarray) -> np.ndarray:
    columns = np.ascontiguousarray(scores.T)  # numpy reduces short rows slowly
    odds = np.exp(columns - columns.max(axis=0))
    return np.ascontiguousarray((odds / reduce(np.add, odds)).T)
