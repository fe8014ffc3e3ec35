"""Train the shipped part-of-speech tagger on MASC: python -m training.pos_table NLTK_DATA_FOLDER

Every tenth file is held out, and the accuracy on those is printed. Build the WordNet table first.
"""

import gzip
import sys

import nltk
import numpy as np
from nltk.corpus.reader import TaggedCorpusReader

from opinionmill.system.compiled import compiled
from opinionmill.text.hashing import spelling_keys
from opinionmill.text.lexical import pos, wordnet
from opinionmill.text.lexical.pos import AS_NEXT, AS_PREVIOUS, COUNT, OWN, PARTS_OF_SPEECH, feature_key
from opinionmill.text.tokens import Tokens, tokenise

EPOCHS = 8
LEAST_USES = 3  # a rarer word has no weights of its own, and so teaches the suffixes
LEAST_WORDS = 4  # that share any other feature
MERGED = {"NNP": "NN", "NNPS": "NNS", "FW": "NN", "PDT": "DT", "WP$": "WP", "LS": "CD"}


def read(corpus: TaggedCorpusReader, files: list[str]) -> tuple[Tokens, np.ndarray]:
    """Our own tokens, each with the tag of the corpus's word in which it starts."""
    sentences = list(corpus.tagged_sents(files))
    tokens = tokenise([" ".join(word for word, _ in sentence) for sentence in sentences])
    by_character = [[tag for word, tag in sentence for _ in range(len(word) + 1)] for sentence in sentences]
    texts = tokens.text_of_sentences().repeat(np.diff(tokens.sentence_starts))
    parts = []
    for text, start, number in zip(texts.tolist(), tokens.starts.tolist(), tokens.ids.tolist(), strict=True):
        tag, word = by_character[text][start], tokens.folded[number]
        tag = MERGED.get(tag, tag)
        if tag not in PARTS_OF_SPEECH or not (any(map(str.isalnum, word)) or tag in (".", ",", "CC", "POS")):
            tag = "SYM"
        parts.append(PARTS_OF_SPEECH.index(tag))
    return tokens, np.array(parts)


@compiled
def feature_keys(spellings: np.ndarray) -> np.ndarray:
    keys = np.empty((len(spellings), spellings.shape[1] + 1), np.uint64)
    for word in range(len(keys)):
        for feature in range(keys.shape[1]):
            keys[word, feature] = feature_key(spellings, word, feature)
    return keys


def number_features(tokens: Tokens) -> dict[int, int]:
    """Each feature's row of weights, by its key. Row 0 is that of all features too rare to learn."""
    keys = feature_keys(spelling_keys(tokens.folded))
    shared, counts = np.unique(keys[:, 1:-1], return_counts=True)
    kept = np.r_[keys[np.bincount(tokens.ids) >= LEAST_USES, 0], shared[counts >= LEAST_WORDS]]
    rows = {key: row for row, key in enumerate(kept.tolist(), 1)}
    # An unseen word is taken for a noun anyway, so only words that can be something else are listed.
    entries = gzip.decompress(wordnet.TABLE.read_bytes()).decode().splitlines()
    words = sorted({word for word, part, *_ in map(str.split, entries) if part != "n" and word.isalpha()})
    classes: dict[str, int] = {}
    for word, key in zip(words, feature_keys(spelling_keys(words))[:, -1].tolist(), strict=True):
        rows[key] = classes.setdefault("".join(wordnet.parts_of_speech(word)), len(kept) + 1 + len(classes))
    return rows


@compiled
def train(
    features: np.ndarray, ids: np.ndarray, starts: np.ndarray, truth: np.ndarray, order: np.ndarray
) -> np.ndarray:
    """Averaged weights, COUNT to a line: three for each feature, then one for each tag and pair of tags."""
    history = 3 * (features.max() + 1)
    weights = np.zeros((history + (COUNT + 1) * (COUNT + 2), COUNT))
    timed, step = np.zeros_like(weights), 0
    for sentence in order:
        last = before_last = COUNT
        for at in range(starts[sentence], starts[sentence + 1]):
            lines = [history + last, history + (COUNT + 1) * (before_last + 1) + last]
            for other in range(at - 1, at + 2):
                role = OWN if other == at else AS_PREVIOUS if other < at else AS_NEXT
                if starts[sentence] <= other < starts[sentence + 1]:
                    lines.extend([3 * row + role for row in features[ids[other]] if row])
            guess = weights[np.array(lines)].sum(0).argmax()
            if guess != truth[at]:
                for line in lines:
                    for part, change in ((truth[at], 1), (guess, -1)):
                        weights[line, part] += change
                        timed[line, part] += change * step
            last, before_last, step = guess, last, step + 1
    return weights - timed / step


def main(folder: str) -> None:
    nltk.data.path.insert(0, folder)
    root = nltk.data.find("corpora/masc_tagged.zip/masc_tagged/")
    corpus = TaggedCorpusReader(root, r"(spoken|written)/.*\.txt", sep="_")
    held_out = corpus.fileids()[::10]
    tokens, truth = read(corpus, [file for file in corpus.fileids() if file not in held_out])
    rows = number_features(tokens)
    keys = feature_keys(spelling_keys(tokens.folded)).tolist()
    features = np.array(
        [[rows.get(key, 0) for key in word] for word in keys] + [[max(rows.values())] * len(keys[0])]
    )
    generator = np.random.default_rng(0)
    order = np.concatenate([generator.permutation(tokens.sentence_count) for _ in range(EPOCHS)])
    weights = train(features, tokens.ids, tokens.sentence_starts, truth, order)
    weights, history = np.split(weights * 2, [3 * (features.max() + 1)])
    history = history.reshape(COUNT + 2, COUNT + 1, COUNT)
    np.savez_compressed(
        pos.TABLE,
        keys=np.array(list(rows), np.uint64),
        rows=np.array(list(rows.values()), np.int32),
        weights=weights.round().clip(-127, 127).astype(np.int8).reshape(-1, 3 * COUNT),
        history=(history[0] + history[1:]).round().astype(np.int16),
    )
    tokens, truth = read(corpus, held_out)
    accuracy = (pos.parts_of_speech(tokens) == truth).mean()
    print(f"{accuracy:.1%} of {len(truth):,} held-out tokens; {pos.TABLE.stat().st_size:,} bytes")


if __name__ == "__main__":
    main(sys.argv[1])
