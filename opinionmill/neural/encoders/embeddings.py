"""An encoder's tokenizer and its table of word pieces, which is read row by row and never held whole."""

from functools import cache

import numpy as np
from safetensors import safe_open
from scipy import sparse

from opinionmill.neural.encoders.checkpoints import Checkpoint
from opinionmill.neural.encoders.pieces import SPACE, load_tokenizer

PIECE_TABLE = "roberta.embeddings.word_embeddings.weight"


class Embeddings:
    def __init__(self, checkpoint: Checkpoint) -> None:
        self.tokenizer = load_tokenizer(checkpoint.file("tokenizer.json"))
        self.weights_file = checkpoint.file("model.safetensors")

    def of_pieces(self, pieces: np.ndarray) -> np.ndarray:
        # Pages that were read count as the process's memory until the file is closed.
        with safe_open(self.weights_file, "numpy") as file:
            table = file.get_slice(PIECE_TABLE)
            return np.concatenate([table[piece : piece + 1] for piece in pieces.tolist()])

    def of_words(self, words: list[str]) -> np.ndarray:
        """The mean of each word's pieces, weighted by their lengths. A word with none has zeros."""
        encoded = self.tokenizer.encode_batch(words, add_special_tokens=False)
        pieces, columns = np.unique([piece for each in encoded for piece in each.ids], return_inverse=True)
        lengths = [len(piece.lstrip(SPACE)) for each in encoded for piece in each.tokens]
        bounds = np.cumsum([0, *map(len, encoded)])
        weights = sparse.csr_array((np.array(lengths, np.float32), columns, bounds))
        return weights @ self.of_pieces(pieces) / np.maximum(weights.sum(axis=1), 1)[:, None]


embeddings_of = cache(Embeddings)
