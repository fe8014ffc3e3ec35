"""The fixed word vectors of `compact`: what MiniLM makes of each word alone, and its sign in the lexicon."""

import unicodedata
from collections import Counter
from itertools import chain
from pathlib import Path
from zipfile import ZipFile

import numpy as np

from opinionmill.neural.encoders.minilm import LAYER_WIDTH, minilm
from opinionmill.neural.encoders.pieces import spelt_out
from opinionmill.neural.frontends import spelling
from opinionmill.neural.frontends.compact import VECTOR_SCALE
from opinionmill.text.lexical.lexicon import opinion_lexicon
from opinionmill.text.tokens import tokenise
from training import corpora

VECTOR_WIDTH = 192
LEAST_USES = 6  # rarer words of the reviews are too often misspelt, or names
_WORDNET_FOODS = "13"  # the number of the lexicographer file noun.food


def vocabulary(data: Path) -> list[str]:
    """Commonest first."""
    labelled = [record["text"] for record in corpora.dmaste(data, "train") + corpora.written("*")]
    tokens = tokenise([*chain(*corpora.pools(data).values()), *corpora.written_unlabelled(), *labelled])
    uses = Counter(map(tokens.folded.__getitem__, tokens.ids.tolist()))
    with ZipFile(data / "nltk_data" / "corpora" / "wordnet.zip") as wordnet:
        synsets = [line.split() for line in wordnet.read("wordnet/data.noun").decode().splitlines()]
    foods = [fields[4].replace("_", " ") for fields in synsets if fields[1:2] == [_WORDNET_FOODS]]
    pieces = [piece for piece in minilm().tokenizer.get_vocab() if piece.isascii() and piece.isalpha()]
    symbols = map(chr, [*range(0x2600, 0x27C0), 0x2B50, *range(0x1F300, 0x1FB00)])
    emoji = [symbol for symbol in symbols if unicodedata.category(symbol) == "So"]
    words = {word for word in uses if uses[word] >= LEAST_USES}
    words |= set(tokenise([*opinion_lexicon(), *foods, *pieces, *emoji, *map(str, range(101))]).folded)
    return sorted(words, key=lambda word: (-uses[word], word))


def word_vectors(data: Path) -> dict[str, np.ndarray]:
    words, encoder = vocabulary(data), minilm()
    encoded = np.empty((len(words), 2 * LAYER_WIDTH), np.float32)
    for row, word in enumerate(words):
        layers = encoder.encode(encoder.tokenizer.encode(spelt_out(word)).ids)
        # An early layer knows the word's form and grammar, and the last its meaning.
        encoded[row] = np.concatenate([layers[1:-1, :LAYER_WIDTH].mean(0), layers[:, -LAYER_WIDTH:].mean(0)])
    encoded -= encoded.mean(axis=0)
    for half in np.hsplit(encoded, 2):
        half /= np.linalg.norm(half, axis=1, keepdims=True)
    # The axes are those of the commoner words, which reviews are made of.
    variances, axes = np.linalg.eigh(encoded[:12_000].T @ encoded[:12_000])
    vectors = (encoded @ (axes * variances.clip(1e-6) ** -0.25))[:, ::-1][:, : VECTOR_WIDTH - 2]
    signs = np.array([opinion_lexicon().get(word, 0) for word in words])
    vectors = np.column_stack([0.7 * vectors / vectors.std(), 3.9 * (signs > 0), 3.9 * (signs < 0)])
    vectors = np.vstack([vectors, np.zeros(VECTOR_WIDTH)])
    return {
        "vocabulary": spelling.digests_of(words),
        "vectors": np.rint(vectors * VECTOR_SCALE).clip(-127, 127).astype(np.int8),
    }
