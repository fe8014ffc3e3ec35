"""A linear classifier over words, for the complaints of a large file that there is no time to encode."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from scipy import linalg, sparse

from opinionmill.report.problems.complaints import Complaint
from opinionmill.report.problems.triage import stem, words_of

_FEATURES = 2500  # the commonest
_PENALTY = 1.0
_CONTEXT_WEIGHT = 0.5


def word_features(complaints: Sequence[Complaint]) -> sparse.csr_array:
    """A row for each: the stems of its own words and, apart from those, of its sentence."""
    rows = []
    for complaint in complaints:
        text, spans = complaint.excerpt
        own = [stem(word) for start, end in spans for word in words_of(text[start:end])]
        rows.append(
            {f" {stem(word)}": _CONTEXT_WEIGHT for word in words_of(text)} | dict.fromkeys([*own, ""], 1.0)
        )
    uses = Counter(name for row in rows for name in row)
    columns = {name: place for place, (name, _) in enumerate(uses.most_common(_FEATURES))}
    kept = [[(columns[name], value) for name, value in row.items() if name in columns] for row in rows]
    places, values = zip(*(cell for row in kept for cell in row), strict=True)
    starts = np.cumsum([0, *map(len, kept)])
    return sparse.csr_array((np.array(values, np.float32), places, starts), (len(rows), len(columns)))


def classify(
    known: sparse.csr_array, labels: np.ndarray, others: sparse.csr_array
) -> tuple[np.ndarray, np.ndarray]:
    """Ridge regression on one-hot labels. Returns the others' labels, and their leads over the next best."""
    classes, targets = np.unique(labels, return_inverse=True)
    gram = (known.T @ known).toarray()
    gram[np.diag_indices_from(gram)] += _PENALTY
    one_hot = np.eye(len(classes) + 1, dtype=np.float32)[targets]  # a spare class, so that there are two
    scores = others @ linalg.cho_solve(linalg.cho_factor(gram, overwrite_a=True), known.T @ one_hot)
    second, first = np.partition(scores, -2, axis=1)[:, -2:].T
    return classes[scores[:, :-1].argmax(axis=1)], first - second
