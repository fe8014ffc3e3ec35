"""An encoder of RoBERTa's architecture, with its matrices in int8 and low-rank changes (LoRA) on them.

Sequences are laid end to end with no padding, and every step works on one sequence or one row, so a
result never depends on its batch.
"""

from collections.abc import Callable, Iterable, Mapping
from functools import partial

import numpy as np
from safetensors import safe_open
from threadpoolctl import threadpool_limits

from opinionmill.neural.encoders.checkpoints import ROBERTA, Checkpoint
from opinionmill.neural.encoders.embeddings import PIECE_TABLE, embeddings_of
from opinionmill.neural.kernels.activations import gelu
from opinionmill.neural.kernels.attention import (
    add_and_normalise,
    attend,
    attend_backward,
    normalise_backward,
)
from opinionmill.neural.kernels.int8_matmul import Quantised, affine, quantise
from opinionmill.neural.layers import Backward, Shapes, Weights
from opinionmill.text.tokens import ranges

# Each matrix of a layer, and the checkpoint's modules whose outputs it joins.
MATRICES = {
    "projection": ("attention.self.query", "attention.self.key", "attention.self.value"),
    "attended": ("attention.output.dense",),
    "expansion": ("intermediate.dense",),
    "contraction": ("output.dense",),
}
_FIRST_POSITION = 2  # positions are counted from past the padding piece's id
_EPSILON = 1e-5
# The matrices are quantised to suit these sentences, so a change here shifts every result a little.
_CALIBRATION = (
    "We arrived at 7 on Friday, and the waiter brought two menus and a jug of water to our table.",
    "Since the last update it won't open, and nobody answers my emails!",
    "Great sound for the price, but the cable is too short and feels cheap.",
    "please add a way to sort by date",
    "I love these shoes and would buy them again.",
)
_MULTILINGUAL_CALIBRATION = (
    "Depuis la mise à jour, l'application ne s'ouvre plus et personne ne répond.",
    "Pokój był czysty, ale śniadanie podano za późno.",
    "Заказ привезли вовремя, но коробка была помята.",
    "Die Lieferung kam am Montag und alles hat gut gepasst!",
    "खाना बहुत अच्छा था, लेकिन हमें काफ़ी इंतज़ार करना पड़ा।",
)


def adapter_names(layer: int, matrix: str) -> tuple[str, str]:
    """A matrix changes by `down @ up`."""
    return f"adapter.{layer}.{matrix}.down", f"adapter.{layer}.{matrix}.up"


def adapter_shapes(width: int, layers: Iterable[int], rank: int) -> Shapes:
    sizes = [(width, 3 * width), (width, width), (width, 4 * width), (4 * width, width)]
    shapes: Shapes = {}
    for layer in layers:
        for matrix, (inputs, outputs) in zip(MATRICES, sizes, strict=True):
            down, up = adapter_names(layer, matrix)
            shapes |= {down: (inputs, rank), up: (rank, outputs)}
    return shapes


def low_rank_change(adapters: Mapping[str, np.ndarray], layer: int, matrix: str) -> np.ndarray | None:
    """With a row for each output, as the checkpoint has its matrices."""
    down, up = adapter_names(layer, matrix)
    return (
        adapters[up].T.astype(np.float32) @ adapters[down].T.astype(np.float32) if down in adapters else None
    )


class _Dense:
    """A fixed linear layer. Each direction is quantised to suit the first values that pass through it."""

    def __init__(self, read: Callable[[str], np.ndarray], change: Callable[[], np.ndarray | None]) -> None:
        self._read, self._change = read, change
        self._matrix: Quantised | None = None
        self._transposed: Quantised | None = None

    def _weight(self) -> np.ndarray:
        change = self._change()
        return self._read("weight") if change is None else np.add(change, self._read("weight"), out=change)

    def forward(self, inputs: np.ndarray) -> np.ndarray:
        self._matrix = self._matrix or quantise(self._weight(), self._read("bias"), inputs)
        return affine(inputs, self._matrix)

    def backward(self, gradient: np.ndarray) -> np.ndarray:
        if self._transposed is None:
            weight = self._weight().T
            # Gradients have no lasting centre or scale.
            self._transposed = quantise(weight, np.zeros_like(weight[:, 0]), np.zeros_like(gradient[:1]))
        return affine(gradient, self._transposed)


class Roberta:
    """`merged` holds the low-rank changes that are folded into the matrices."""

    def __init__(self, checkpoint: Checkpoint, merged: Mapping[str, np.ndarray]) -> None:
        self._embeddings = embeddings_of(checkpoint)
        self.tokenizer = self._embeddings.tokenizer
        with safe_open(self._embeddings.weights_file, "numpy") as file:
            names = file.keys()
            self._arrays = {
                name.removeprefix("roberta."): file.get_tensor(name)
                for name in names
                if "LayerNorm" in name or ("_embeddings" in name and name != PIECE_TABLE)
            }
        self.layers = sum(name.endswith("intermediate.dense.bias") for name in names)
        self.dense = {
            (layer, matrix): _Dense(
                partial(self._read, layer, matrix), partial(low_rank_change, merged, layer, matrix)
            )
            for layer in range(self.layers)
            for matrix in MATRICES
        }
        sentences = _CALIBRATION + (() if checkpoint is ROBERTA else _MULTILINGUAL_CALIBRATION)
        with threadpool_limits(1, "blas"):  # the merged matrices must not depend on the number of cores
            self.encode([self.tokenizer.encode(sentence).ids for sentence in sentences])

    def _read(self, layer: int, matrix: str, part: str) -> np.ndarray:
        names = [f"roberta.encoder.layer.{layer}.{module}.{part}" for module in MATRICES[matrix]]
        with safe_open(self._embeddings.weights_file, "numpy") as file:
            return np.concatenate([file.get_tensor(name) for name in names])

    def encode(
        self, sequences: list[list[int]], adapters: Weights | None = None
    ) -> tuple[np.ndarray, Callable[[np.ndarray], None]]:
        """A vector for each piece. `adapters` are changes under training, which the backward pass reaches."""
        lengths = np.array([len(pieces) for pieces in sequences])
        bounds = np.concatenate([[0], lengths.cumsum()])
        table = {
            name: self._arrays[f"embeddings.{name}_embeddings.weight"] for name in ("position", "token_type")
        }
        places = (
            table["position"][ranges(np.full(len(lengths), _FIRST_POSITION), lengths)]
            + table["token_type"][0]
        )
        hidden, _ = self._normalise(
            "embeddings", self._embeddings.of_pieces(np.concatenate(sequences)), places
        )
        backwards = []
        for layer in range(self.layers):
            trained = adapters if adapters and adapter_names(layer, "projection")[0] in adapters else None
            hidden, layer_back = self._layer(layer, hidden, bounds, trained)
            if trained:
                backwards.append(layer_back)

        def backward(gradient: np.ndarray) -> None:
            for layer_back in reversed(backwards):
                gradient = layer_back(gradient)

        return hidden, backward

    def _layer(
        self, layer: int, inputs: np.ndarray, bounds: np.ndarray, adapters: Weights | None
    ) -> tuple[np.ndarray, Backward]:
        projected, projection_back = self._linear(layer, "projection", inputs, adapters)
        attended, attended_back = self._linear(layer, "attended", attend(projected, bounds), adapters)
        middle, middle_back = self._normalise(f"encoder.layer.{layer}.attention.output", attended, inputs)
        wide, expansion_back = self._linear(layer, "expansion", middle, adapters)
        slopes = np.empty_like(wide if adapters else wide[:0])
        gelu(wide, slopes)
        narrow, contraction_back = self._linear(layer, "contraction", wide, adapters)
        outputs, outputs_back = self._normalise(f"encoder.layer.{layer}.output", narrow, middle)

        def backward(gradient: np.ndarray) -> np.ndarray:
            gradient = outputs_back(gradient)
            gradient = middle_back(
                gradient + expansion_back(np.multiply(contraction_back(gradient), slopes, out=slopes))
            )
            return gradient + projection_back(attend_backward(projected, bounds, attended_back(gradient)))

        return outputs, backward

    def _linear(
        self, layer: int, matrix: str, inputs: np.ndarray, adapters: Weights | None
    ) -> tuple[np.ndarray, Backward]:
        dense, (down, up) = self.dense[layer, matrix], adapter_names(layer, matrix)
        outputs = dense.forward(inputs)
        if adapters:
            narrow = inputs @ adapters[down]
            outputs += narrow @ adapters[up]

        def backward(gradient: np.ndarray) -> np.ndarray:
            assert adapters is not None
            at_narrow = gradient @ adapters[up].T
            adapters.gradients[up], adapters.gradients[down] = narrow.T @ gradient, inputs.T @ at_narrow
            at_inputs = dense.backward(gradient)
            return np.add(at_inputs, at_narrow @ adapters[down].T, out=at_inputs)

        return outputs, backward

    def _normalise(
        self, module: str, values: np.ndarray, residual: np.ndarray
    ) -> tuple[np.ndarray, Backward]:
        gain, bias = (self._arrays[f"{module}.LayerNorm.{part}"] for part in ("weight", "bias"))
        outputs, scales = add_and_normalise(values, residual, gain, bias, _EPSILON)
        return outputs, lambda gradient: normalise_backward(values, scales, gain, gradient)
