"""The tree of features, each with its opinions from the strongest to the weakest."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from opinionmill.opine.analysis import Analysis
from opinionmill.opine.features.implicit import opinion_clusters
from opinionmill.opine.opinions.strength import strengths
from opinionmill.text.record import Passage, Polarity


@dataclass(frozen=True, slots=True)
class RankedOpinion:
    """`orientation` is the phrase's own, so one that differs from `polarity` was negated or wished for."""

    phrase: str
    orientation: Polarity
    polarity: Polarity
    count: int
    strength: float
    cluster: str | None  # the implicit feature that the phrase is about


@dataclass(slots=True)
class Feature:
    """`kind` is product, part, property, related or implicit. The counts leave out the children's."""

    name: str
    kind: str
    probability: float = 1.0
    positive: int = 0
    negative: int = 0
    neutral: int = 0
    opinions: list[RankedOpinion] = field(default_factory=list)
    children: list[Feature] = field(default_factory=list)

    @property
    def total(self) -> int:
        """Opinions on this feature and on all below it."""
        return self.positive + self.negative + self.neutral + sum(child.total for child in self.children)


def feature_tree(
    product: str, analysis: Analysis, passages: Sequence[Passage], copies: Sequence[int]
) -> Feature:
    """`passages` hold the analysis's opinions, in order, and `copies` says how many reviewers wrote each.

    A feature with no opinion on it or below it is left out.
    """
    root = Feature(product, "product")
    nodes: dict[str | None, Feature] = {None: root}
    for name, found in analysis.features.items():
        if found.kind == "product":
            nodes[name] = root
        else:
            nodes[name] = Feature(name.replace(" - ", "-"), found.kind, round(found.probability, 3))
            nodes[found.parent].children.append(nodes[name])

    clusters = opinion_clusters(set(analysis.heads), (passage["text"] for passage in passages))
    tallies: dict[str | None, Counter[tuple[str, Polarity, Polarity, str | None]]] = defaultdict(Counter)
    opinions = (
        (each, count) for passage, count in zip(passages, copies, strict=True) for each in passage["opinions"]
    )
    for (opinion, count), judged, head in zip(opinions, analysis.names, analysis.heads, strict=True):
        cluster = clusters.get(head)
        if nodes[judged] is root:  # "it is expensive" is about the price
            if cluster not in nodes:
                nodes[cluster] = Feature(str(cluster), "implicit")
                root.children.append(nodes[cluster])
            judged = None if nodes[cluster] is root else cluster
        if phrase := opinion["opinion"]:
            tallies[judged][phrase["text"].lower(), phrase["orientation"], opinion["polarity"], cluster] += (
                count
            )

    strength = strengths(passages)
    for key, tally in tallies.items():
        node = nodes[key]
        for (words, orientation, polarity, cluster), count in (+tally).items():
            node.opinions.append(RankedOpinion(words, orientation, polarity, count, strength[words], cluster))
            setattr(node, polarity, getattr(node, polarity) + count)
        node.opinions.sort(key=lambda each: (-each.strength, -each.count, each.phrase))
    _prune_and_sort(root)
    return root


def _prune_and_sort(feature: Feature) -> None:
    feature.children = sorted(
        (child for child in feature.children if child.total), key=lambda child: -child.total
    )
    for child in feature.children:
        _prune_and_sort(child)
