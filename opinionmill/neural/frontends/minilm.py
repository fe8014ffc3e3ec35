"""The frozen encoder: MiniLM in int8, through ONNX Runtime."""

import os
from functools import cache
from pathlib import Path

import numpy as np
import onnxruntime
from tokenizers import Tokenizer

from opinionmill.errors import UnavailableError
from opinionmill.neural.frontends.pieces import MOST_PIECES

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
FOLDER_VARIABLE = "OPINIONMILL_ENCODER"
_GRAPH, _TOKENIZER = "onnx/model_quantized.onnx", "tokenizer.json"
_INNER_LAYERS = (1, 3)  # with the last one, these are what the heads see
LAYER_WIDTH = 384
WIDTH = LAYER_WIDTH * (len(_INNER_LAYERS) + 1)


class MiniLm:
    def __init__(self) -> None:
        import onnx  # slow to import, and needed only here

        self.tokenizer = Tokenizer.from_file(str(_file(_TOKENIZER)))
        self.tokenizer.no_padding()
        self.tokenizer.enable_truncation(MOST_PIECES)
        graph = onnx.load(_file(_GRAPH))
        inner = [f"/encoder/layer.{layer}/output/LayerNorm/Add_1_output_0" for layer in _INNER_LAYERS]
        self._outputs = [*inner, graph.graph.output[0].name]
        graph.graph.output.extend(onnx.ValueInfoProto(name=name) for name in inner)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # more speed comes from more processes
        self._session = onnxruntime.InferenceSession(
            graph.SerializeToString(), options, ["CPUExecutionProvider"]
        )

    def encode(self, pieces: list[int]) -> np.ndarray:
        """One sentence at a time, since in int8 a result would depend on the rest of its batch."""
        ids = np.array([pieces])
        feed = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        return np.concatenate(self._session.run(self._outputs, feed), axis=2)[0]


minilm = cache(MiniLm)


def _file(name: str) -> Path:
    if folder := os.environ.get(FOLDER_VARIABLE):
        if not (Path(folder) / name).is_file():
            raise UnavailableError(f"{FOLDER_VARIABLE} names {folder}, which holds no {name}.")
        return Path(folder) / name
    import huggingface_hub

    cached = huggingface_hub.try_to_load_from_cache(REPOSITORY, name)
    try:
        return Path(cached if isinstance(cached, str) else huggingface_hub.hf_hub_download(REPOSITORY, name))
    except Exception as error:  # the hub's client passes on those of its HTTP library too
        raise UnavailableError(
            f"The encoder learner downloads {REPOSITORY} (23 MB) once, and could not reach it. "
            f"Use --learner compact, which needs no network; or copy that repository's {_GRAPH} and "
            f"{_TOKENIZER} into a folder and set {FOLDER_VARIABLE} to it."
        ) from error
