"""A MiniLM's weights as an ONNX graph in int8, which takes texts of one length and gives their last layer.

Activations are quantised with a scale for each token, so a result does not depend on the rest of its batch.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from opinionmill.report.encoders.minilms import MOST_PIECES, WIDTH, WORD_TABLE

_HEADS, _EPSILON = 12, 1e-12
_WEIGHT_RANGE = 63  # with 7 bits, AVX2's 16-bit sums of products cannot saturate
_FUSED = "com.microsoft"


def minilm_graph(read: Callable[[str], np.ndarray], layers: int, *, with_words: bool) -> onnx.ModelProto:
    """`read` gives a weight by name. The input is the pieces' ids if `with_words`, or else their vectors."""
    graph = _GraphBuilder(read)
    states = graph.positioned(graph.looked_up() if with_words else "pieces")
    for layer in range(layers):
        states = graph.layer(states, f"encoder.layer.{layer}")
    vectors = TensorProto.FLOAT, ("texts", "length", WIDTH)
    given = (TensorProto.INT64, ("texts", "length")) if with_words else vectors
    inputs = [helper.make_tensor_value_info("pieces", *given)]
    outputs = [helper.make_tensor_value_info(states, *vectors)]
    return helper.make_model(
        helper.make_graph(graph.nodes, "MiniLM", inputs, outputs, graph.constants),
        opset_imports=[helper.make_opsetid("", 20), helper.make_opsetid(_FUSED, 1)],
        ir_version=9,
    )


class _GraphBuilder:
    def __init__(self, read: Callable[[str], np.ndarray]) -> None:
        self._read = read
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[onnx.TensorProto] = []

    def apply(self, operator: str, *inputs: str | np.ndarray | np.generic, **attributes: Any) -> str:
        """Add a node, and return the name of its output. Arrays become constants."""
        names = []
        for given in inputs:
            if not isinstance(given, str):
                self.constants.append(numpy_helper.from_array(np.asarray(given), f"c{len(self.constants)}"))
                given = self.constants[-1].name
            names.append(given)
        self.nodes.append(helper.make_node(operator, names, [f"n{len(self.nodes)}"], **attributes))
        return self.nodes[-1].output[0]

    def looked_up(self) -> str:
        """The vectors of the input "pieces", from a table in int8."""
        table = self._read(WORD_TABLE)
        scales = abs(table).max(axis=1, keepdims=True) / 127
        rows = self.apply("Gather", np.rint(table / scales).astype(np.int8), "pieces")
        return self.apply(
            "Mul", self.apply("Cast", rows, to=TensorProto.FLOAT), self.apply("Gather", scales, "pieces")
        )

    def positioned(self, words: str) -> str:
        positions = self._read("embeddings.position_embeddings.weight")[:MOST_PIECES]
        positions = positions + self._read("embeddings.token_type_embeddings.weight")[0]
        used = self.apply("Slice", positions, np.array([0]), self.apply("Shape", words, start=1, end=2))
        return self._add_and_normalise(words, used, "embeddings")

    def layer(self, states: str, name: str) -> str:
        quantised = self._quantise(states)
        projections = (
            self._linear(quantised, f"{name}.attention.self.{part}") for part in ("query", "key", "value")
        )
        attended = self.apply("MultiHeadAttention", *projections, num_heads=_HEADS, domain=_FUSED)
        output = self._linear(self._quantise(attended), f"{name}.attention.output.dense")
        states = self._add_and_normalise(states, output, f"{name}.attention.output")
        inner = self.apply("Gelu", self._linear(self._quantise(states), f"{name}.intermediate.dense"))
        output = self._linear(self._quantise(inner), f"{name}.output.dense")
        return self._add_and_normalise(states, output, f"{name}.output")

    def _quantise(self, states: str) -> tuple[str, str]:
        """Each token's values as uint8, and the largest of their magnitudes."""
        largest = self.apply("ReduceMax", self.apply("Abs", states), np.array([-1]))
        unit = self.apply("Div", states, largest)
        return self.apply("QuantizeLinear", unit, np.float32(1 / 127), np.uint8(128)), largest

    def _linear(self, quantised: tuple[str, str], name: str) -> str:
        matrix, (values, largest) = self._read(f"{name}.weight").T, quantised
        scales = abs(matrix).max(axis=0) / _WEIGHT_RANGE
        integers = np.rint(matrix / scales).astype(np.int8)
        product = self.apply(
            "MatMulIntegerToFloat",
            values,
            integers,
            np.float32(1 / 127),
            scales,
            np.uint8(128),
            domain=_FUSED,
        )
        return self.apply("Add", self.apply("Mul", product, largest), self._read(f"{name}.bias"))

    def _add_and_normalise(self, first: str, second: str, name: str) -> str:
        gain, bias = (self._read(f"{name}.LayerNorm.{part}") for part in ("weight", "bias"))
        return self.apply(
            "LayerNormalization", self.apply("Add", first, second), gain, bias, epsilon=_EPSILON
        )
