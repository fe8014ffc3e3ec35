"""Build the report's encoder, a fine-tuned all-MiniLM-L6-v2 in int8: python -m training.sentence_encoder

It needs the `transformer` extra, and two minutes of one core.

The graph takes texts of one length, and gives their last layer. Activations are quantised
with a scale for each token, so a text's vector does not depend on the rest of its batch.
"""

import gzip
from pathlib import Path

import numpy as np
import onnx
from huggingface_hub import hf_hub_download
from onnx import TensorProto, helper, numpy_helper

from opinionmill.report.problems.encoder import GRAPH, MOST_PIECES, TOKENIZER, WIDTH
from training.problem_tuning import tuned_weights

REPOSITORY = "sentence-transformers/all-MiniLM-L6-v2"
_LAYERS, _HEADS, _EPSILON = 6, 12, 1e-12
_WEIGHT_RANGE = 63  # with 7 bits, AVX2's 16-bit sums of products cannot saturate
_FUSED = "com.microsoft"


class _EncoderGraph:
    def __init__(self, weights: dict[str, np.ndarray]) -> None:
        self._weights = weights
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[onnx.TensorProto] = []

    def apply(self, operator: str, *inputs: str | np.ndarray, **attributes: object) -> str:
        """Add a node, and return the name of its output. Arrays become constants."""
        names = []
        for given in inputs:
            if not isinstance(given, str):
                self.constants.append(numpy_helper.from_array(np.asarray(given), f"c{len(self.constants)}"))
                given = self.constants[-1].name
            names.append(given)
        self.nodes.append(helper.make_node(operator, names, [f"n{len(self.nodes)}"], **attributes))
        return self.nodes[-1].output[0]

    def embeddings(self) -> str:
        table = self._weights["embeddings.word_embeddings.weight"]
        scales = abs(table).max(axis=1, keepdims=True) / 127
        rows = self.apply("Gather", np.rint(table / scales).astype(np.int8), "pieces")
        words = self.apply(
            "Mul", self.apply("Cast", rows, to=TensorProto.FLOAT), self.apply("Gather", scales, "pieces")
        )
        positions = self._weights["embeddings.position_embeddings.weight"][:MOST_PIECES]
        positions = positions + self._weights["embeddings.token_type_embeddings.weight"][0]
        used = self.apply("Slice", positions, np.array([0]), self.apply("Shape", "pieces", start=1))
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
        matrix, (values, largest) = self._weights[f"{name}.weight"].T, quantised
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
        return self.apply("Add", self.apply("Mul", product, largest), self._weights[f"{name}.bias"])

    def _add_and_normalise(self, first: str, second: str, name: str) -> str:
        gain, bias = (self._weights[f"{name}.LayerNorm.{part}"] for part in ("weight", "bias"))
        return self.apply(
            "LayerNormalization", self.apply("Add", first, second), gain, bias, epsilon=_EPSILON
        )


def main() -> None:
    graph = _EncoderGraph(tuned_weights(REPOSITORY))
    states = graph.embeddings()
    for layer in range(_LAYERS):
        states = graph.layer(states, f"encoder.layer.{layer}")
    inputs = [helper.make_tensor_value_info("pieces", TensorProto.INT64, ["texts", "length"])]
    outputs = [helper.make_tensor_value_info(states, TensorProto.FLOAT, ["texts", "length", WIDTH])]
    model = helper.make_model(
        helper.make_graph(graph.nodes, REPOSITORY, inputs, outputs, graph.constants),
        opset_imports=[helper.make_opsetid("", 20), helper.make_opsetid(_FUSED, 1)],
        ir_version=9,
    )
    onnx.save(model, GRAPH)
    tokenizer = Path(hf_hub_download(REPOSITORY, "tokenizer.json")).read_bytes()
    TOKENIZER.write_bytes(gzip.compress(tokenizer, mtime=0))


if __name__ == "__main__":
    main()
