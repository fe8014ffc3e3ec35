"""The frozen encoder of the `encoder` learner: MiniLM in int8, through ONNX Runtime."""

from functools import cache

import numpy as np

from opinionmill.neural.encoders.checkpoints import MINILM
from opinionmill.neural.encoders.onnx_runtime import session
from opinionmill.neural.encoders.pieces import load_tokenizer

_INNER_LAYERS = (1, 3)  # with the last one, these are what the heads see
LAYER_WIDTH = MINILM.width
WIDTH = LAYER_WIDTH * (len(_INNER_LAYERS) + 1)


class MiniLm:
    def __init__(self) -> None:
        import onnx  # slow to import, and needed only here

        self.tokenizer = load_tokenizer(MINILM.file("tokenizer.json"))
        graph = onnx.load(MINILM.file("onnx/model_quantized.onnx"))
        inner = [f"/encoder/layer.{layer}/output/LayerNorm/Add_1_output_0" for layer in _INNER_LAYERS]
        self._outputs = [*inner, graph.graph.output[0].name]
        graph.graph.output.extend(onnx.ValueInfoProto(name=name) for name in inner)
        self._session = session(graph.SerializeToString())

    def encode(self, pieces: list[int]) -> np.ndarray:
        """One sentence at a time, since in int8 a result would depend on the rest of its batch."""
        ids = np.array([pieces])
        feed = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        return np.concatenate(self._session.run(self._outputs, feed), axis=2)[0]


minilm = cache(MiniLm)
