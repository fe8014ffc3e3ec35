"""Finding the problems and requests that a sample of complaints holds."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, combinations
from math import ceil, sqrt

import numpy as np

from opinionmill.report.encoders.spans import Excerpt, SpanEncoder, unit
from opinionmill.report.problems.clustering import (
    CLOSE_FIT,
    NO_CLUSTER,
    PARAPHRASE,
    broad_clusters,
    tight_clusters,
    with_words,
)
from opinionmill.report.problems.complaints import Complaint
from opinionmill.report.problems.lexicon import Lexicon
from opinionmill.report.problems.matching import GENERAL_ROW, Matcher
from opinionmill.report.problems.naming import Namer, herded_examples
from opinionmill.report.problems.problem_list import Problem, ProblemKind
from opinionmill.report.problems.triage import word_class
from opinionmill.text.language import ENGLISH

_BROAD_CLUSTERS = 20  # at most
_BROAD_FROM = 100  # distinct complaints
_LEAST_REVIEWS = 3
_LEAST_SHARE = 0.003  # of the sample's complaints
_LEAST_COHESION = 0.33, 0.42  # the mean cosine of two members: in English, and in other languages
# Cosines:
_DISTINCT = 0.7  # of a centroid to a listed problem or to general verdicts, below which it is something new
_TWIN = 0.69  # of two centroids and of their names, on average, from which they are one problem


@dataclass(frozen=True, slots=True)
class _NamedCluster:
    """`places` are in the sample. A listed problem has none."""

    places: np.ndarray
    mean: np.ndarray
    name: str
    name_vector: np.ndarray
    name_stems: frozenset[str]

    def likeness(self, other: _NamedCluster) -> float:
        """1 or more for twins."""
        if self.name_stems == other.name_stems:
            return np.inf
        cosines = unit(self.mean) @ unit(other.mean) + self.name_vector @ other.name_vector
        return max(cosines / 2 / _TWIN, self.mean @ other.mean / PARAPHRASE)


class ProblemFinder:
    """Adds what it finds to `matcher`."""

    def __init__(
        self,
        sample: Sequence[Complaint],
        matcher: Matcher,
        namer: Namer,
        lexicon: Lexicon,
        encoder: SpanEncoder,
    ) -> None:
        self._sample, self._matcher, self._namer = sample, matcher, namer
        self._lexicon, self._encoder = lexicon, encoder
        self._vectors = encoder.vectors([complaint.excerpt for complaint in sample])
        self._weights = np.array([len(complaint.mentions) for complaint in sample], np.float32)
        self._is_request = np.array([complaint.is_request for complaint in sample], bool)

    def add_broad(self) -> None:
        """Divide all the complaints, other than requests, into problems."""
        places = self._unplaced("problem")
        if len(places) >= _BROAD_FROM:
            words = [list(chain(*self._matcher.stems(self._sample[place]))) for place in places]
            count = min(_BROAD_CLUSTERS, ceil(sqrt(len(places))))
            self._add("problem", places, broad_clusters(with_words(self._vectors[places], words), count))

    def add_tight(self, kind: ProblemKind) -> bool:
        """Gather paraphrases among the complaints that fit nothing well. Returns whether there were any."""
        places = self._unplaced(kind)
        return self._add(kind, places, tight_clusters(self._vectors[places]))

    def _unplaced(self, kind: ProblemKind) -> np.ndarray:
        rows, fits = self._matcher.match(self._sample)
        weak = (rows == NO_CLUSTER) | (fits < CLOSE_FIT) & ~np.isin(rows, self._matcher.named_rows())
        return np.flatnonzero(weak & (self._is_request == (kind == "request")))

    def _add(self, kind: ProblemKind, places: np.ndarray, labels: np.ndarray) -> bool:
        groups = (places[labels == label] for label in np.unique(labels[labels != NO_CLUSTER]))
        clusters = self._merged(
            [one for group in groups if self._is_new(group) and (one := self._named(group))]
        )
        rows = zip(self._matcher.problems, self._matcher.means, strict=True)
        listed = [self._cluster(places[:0], mean, problem.name) for problem, mean in rows] if clusters else []
        found = [
            Problem(cluster.name, "", self._examples(cluster), kind, found=True)
            for cluster in clusters
            if all(cluster.likeness(other) < 1 for other in listed)
        ]
        self._matcher.add(found)
        return bool(found)

    def _is_new(self, places: np.ndarray) -> bool:
        """Whether the group is large enough, holds together, and is neither general nor listed already."""
        size = self._weights[places].sum()
        same_kind = self._is_request == self._is_request[places[0]]
        reviews = {mention.review for place in places for mention in self._sample[place].mentions}
        if len(reviews) < _LEAST_REVIEWS or size < _LEAST_SHARE * self._weights[same_kind].sum():
            return False
        if self._encoder.multilingual and self._is_request[places[0]] and not self._share_a_word(places):
            return False  # they may be alike only in how they ask
        mean = self._mean(places)
        general = self._matcher.generality(unit(mean[None]), self._is_request[places[:1]])
        nearest = max([*general, *(unit(self._matcher.means) @ unit(mean))])
        cohesion = (size * mean @ mean - 1) / (size - 1)
        foreign = np.mean([self._sample[place].language != ENGLISH for place in places])
        return cohesion >= np.interp(foreign, (0, 1), _LEAST_COHESION) and nearest < _DISTINCT

    def _share_a_word(self, places: np.ndarray) -> bool:
        """Whether half of the requests have one that is not usual in pleas, as "svp" is."""
        uses = self._stem_uses(places)
        return any(2 * uses[stem] >= len(places) for stem in uses.keys() - self._plea_stems)

    @cached_property
    def _plea_stems(self) -> set[str]:
        rows, _ = self._matcher.match(self._sample)
        uses = self._stem_uses(np.flatnonzero(self._is_request & (rows == GENERAL_ROW)))
        return {stem for stem, count in uses.items() if count >= _LEAST_REVIEWS}

    def _stem_uses(self, places: np.ndarray) -> Counter[str]:
        texts = (self._sample[place].excerpt.text for place in places)
        return Counter(stem for text in texts for stem in self._lexicon.name_stems(text))

    def _merged(self, clusters: list[_NamedCluster]) -> list[_NamedCluster]:
        while len(clusters) > 1:
            one, other = max(combinations(clusters, 2), key=lambda pair: pair[0].likeness(pair[1]))
            if one.likeness(other) < 1:
                break
            both = self._named(np.union1d(one.places, other.places))
            clusters = [
                cluster
                for cluster in (*clusters, both)
                if cluster and cluster is not one and cluster is not other
            ]
        return clusters

    def _named(self, places: np.ndarray) -> _NamedCluster | None:
        mean = self._mean(places)
        name = self._namer.name([self._sample[place] for place in places], self._vectors[places], unit(mean))
        return self._cluster(places, mean, name) if name else None

    def _cluster(self, places: np.ndarray, mean: np.ndarray, name: str) -> _NamedCluster:
        (vector,) = self._encoder.vectors([Excerpt(self._lexicon.without_product(name))])
        return _NamedCluster(
            places, mean, name, vector, self._lexicon.name_stems(name) - word_class("failures")
        )

    def _mean(self, places: np.ndarray) -> np.ndarray:
        return np.average(self._vectors[places], axis=0, weights=self._weights[places])

    def _examples(self, cluster: _NamedCluster) -> tuple[str, ...]:
        return herded_examples(
            [self._sample[place] for place in cluster.places], unit(cluster.mean), self._encoder
        )
