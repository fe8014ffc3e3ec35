"""The two MiniLMs: the English one in the package, and a multilingual one that is downloaded when needed."""

import gzip
from functools import cache
from pathlib import Path

import numpy as np
from safetensors import safe_open
from tokenizers import Tokenizer

from opinionmill.neural.encoders.checkpoints import MULTILINGUAL_MINILM
from opinionmill.neural.encoders.onnx_runtime import session

GRAPH = Path(__file__).parent / "weights" / "minilm.onnx"
TOKENIZER = GRAPH.with_name("tokenizer.json.gz")
WIDTH = 384
MOST_PIECES = 96
WORD_TABLE = "embeddings.word_embeddings.weight"
_MULTILINGUAL_LAYERS = 12


class EnglishMiniLm:
    """training/sentence_encoder.py builds it."""

    def __init__(self) -> None:
        self.tokenizer = _truncating(Tokenizer.from_buffer(gzip.decompress(TOKENIZER.read_bytes())))
        self._session = session(GRAPH)

    def states(self, pieces: np.ndarray) -> np.ndarray:
        """The last layer, for the ids of texts of one length."""
        return self._session.run(None, {"pieces": pieces})[0]


class MultilingualMiniLm:
    """Its layers are quantised as it loads. Its table of 250,000 pieces is read row by row."""

    def __init__(self) -> None:
        from opinionmill.report.encoders.graph import minilm_graph  # onnx is slow to import

        self.tokenizer = _truncating(Tokenizer.from_file(str(MULTILINGUAL_MINILM.file("tokenizer.json"))))
        self._file = safe_open(MULTILINGUAL_MINILM.file("model.safetensors"), "numpy")
        graph = minilm_graph(self._file.get_tensor, _MULTILINGUAL_LAYERS, with_words=False)
        self._session = session(graph.SerializeToString())

    def states(self, pieces: np.ndarray) -> np.ndarray:
        table = self._file.get_slice(WORD_TABLE)
        rows = np.concatenate([table[piece : piece + 1] for piece in pieces.ravel().tolist()])
        return self._session.run(None, {"pieces": rows.reshape(*pieces.shape, WIDTH)})[0]


def _truncating(tokenizer: Tokenizer) -> Tokenizer:
    tokenizer.no_padding()
    tokenizer.enable_truncation(MOST_PIECES)
    return tokenizer


english_minilm, multilingual_minilm = cache(EnglishMiniLm), cache(MultilingualMiniLm)
