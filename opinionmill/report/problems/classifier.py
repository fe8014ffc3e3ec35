"""A linear classifier over words, for the complaints of a large file that there is no time to encode."""

from collections.abc import Sequence
from itertools import chain

import numpy as np
from scipy import linalg, sparse

from opinionmill.report.problems.complaints import Complaint
from opinionmill.report.problems.lexicon import Lexicon

_FEATURES = 2500  # the commonest in the sample
_PENALTY = 1.0
_CONTEXT_WEIGHT = 0.5


class WordFeatures:
    """The stems of a complaint's own words and, apart from those, of its sentence."""

    def __init__(self, sample: Sequence[Complaint], lexicon: Lexicon) -> None:
        self._lexicon = lexicon
        self._stems = {"": 0}  # every complaint has this one
        every = self._all_features(sample, learn=True)
        uses = np.bincount(every.indices, minlength=every.shape[1])
        self._columns = np.argsort(-uses, kind="stable")[:_FEATURES]
        self.of_sample = every[:, self._columns]

    def of(self, complaints: Sequence[Complaint]) -> sparse.csr_array:
        return self._all_features(complaints, learn=False)[:, self._columns]

    def _all_features(self, complaints: Sequence[Complaint], *, learn: bool) -> sparse.csr_array:
        """Stem n has column 2n as an own word, and 2n + 1 in the sentence."""
        split, stems = self._lexicon.words, self._stems
        lists = []
        for (text, spans), *_ in complaints:
            lists += [split(" ".join([text[start:end] for start, end in spans])) + [""], split(text)]  # noqa: RUF005
        words = list(chain.from_iterable(lists))
        stem_of = {word: word and self._lexicon.stem(word) for word in dict.fromkeys(words)}
        if learn:
            for stem in stem_of.values():
                stems.setdefault(stem, len(stems))
        numbers = {word: stems.get(stem, -1) for word, stem in stem_of.items()}
        found = np.fromiter(map(numbers.__getitem__, words), np.int64, len(words))
        rows, in_sentence = np.divmod(np.repeat(np.arange(len(lists)), list(map(len, lists)))[found >= 0], 2)
        cells = np.ones(len(rows), np.float32), (rows, 2 * found[found >= 0] + in_sentence)
        features = sparse.csr_array(cells, (len(complaints), 2 * len(stems)))
        features.data[:] = np.where(features.indices % 2, _CONTEXT_WEIGHT, 1)
        return features


class RidgeClassifier:
    """Ridge regression on one-hot labels."""

    def __init__(self, features: sparse.csr_array, labels: np.ndarray) -> None:
        self._classes, targets = np.unique(labels, return_inverse=True)
        gram = (features.T @ features).toarray()
        gram[np.diag_indices_from(gram)] += _PENALTY
        one_hot = np.eye(len(self._classes) + 1, dtype=np.float32)[targets]  # a spare class, so there are two
        self._weights = linalg.cho_solve(linalg.cho_factor(gram, overwrite_a=True), features.T @ one_hot)

    def labels(self, features: sparse.csr_array) -> np.ndarray:
        return self._classes[(features @ self._weights)[:, :-1].argmax(axis=1)]

    def leads(self, features: sparse.csr_array) -> np.ndarray:
        """Of the best score over the next."""
        second, first = np.partition(features @ self._weights, -2, axis=1)[:, -2:].T
        return first - second
