"""Soft voting: the workers' probabilities for a sentence as one soft label, moved by the rating's votes."""

from collections.abc import Sequence

import numpy as np

from opinionmill.formats.reviews.leanings import agreement_with
from opinionmill.master import recipe
from opinionmill.neural.heads.lattice import OPINION, SINGLE
from opinionmill.neural.training.soft_labels import SoftLabel
from opinionmill.text.record import Opinion
from opinionmill.text.tagged import ABSENT, NEGATIVE, POSITIVE
from opinionmill.text.tokens import tokenise

_Span = tuple[int, ...]  # start, stop and role; empty for none
_OPINION_TAGS = slice(4 * OPINION + SINGLE, None)


def averaged(labels: Sequence[SoftLabel], weights: Sequence[float]) -> SoftLabel:
    """The weighted mean. A pair's row sums to the share of the workers that judged it: its loss weight."""
    shares = np.divide(weights, sum(weights))
    details: dict[_Span, list[int]] = {}
    links: dict[tuple[_Span, _Span], np.ndarray] = {}
    for worker in np.argsort(-shares, kind="stable").tolist():
        label = labels[worker]
        spans = [*(tuple(span[:3]) for span in label["spans"]), ()]  # the last is that of ABSENT, or -1
        for span in label["spans"]:
            details.setdefault(tuple(span[:3]), span[3:])
        for (aspect, opinion), link in zip(label["pairs"], label["links"], strict=True):
            pair = spans[aspect], spans[opinion]
            links[pair] = links.get(pair, 0) + shares[worker] * np.array(link)
    numbers = {span: number for number, span in enumerate(sorted(details))}
    return SoftLabel(
        tags=_rounded(np.tensordot(shares, [label["tags"] for label in labels], 1)),
        spans=[[*span, *details[span]] for span in numbers],
        pairs=[[numbers.get(span, ABSENT) for span in pair] for pair in links],
        links=_rounded(np.array(list(links.values()))),
    )


def with_rating(label: SoftLabel, text: str, rated: Sequence[Opinion], leaning: int) -> SoftLabel:
    """Move the odds of the `rated` opinions' words, and of their polarity, towards the rating's side."""
    if not rated:
        return label
    tokens, tags, links = tokenise([text]), np.array(label["tags"]), np.array(label["links"])
    backed, denied = np.zeros((2, len(tags)), bool)
    for opinion in rated:
        if words := opinion["opinion"]:
            inside = (tokens.ends > words["start"]) & (tokens.starts < words["end"])
            (backed if agreement_with(leaning, opinion) > 0 else denied)[inside] = True
    tags[:, _OPINION_TAGS] *= recipe.RATING_ODDS ** (backed.astype(float) - denied)[:, None]
    voted_on, side = backed | denied, POSITIVE if leaning > 0 else NEGATIVE
    for link, (_, span) in zip(links, label["pairs"], strict=True):
        both = link[POSITIVE] + link[NEGATIVE]
        if span != ABSENT and both and voted_on[slice(*label["spans"][span][:2])].any():
            link[side] *= recipe.RATING_ODDS
            link[[POSITIVE, NEGATIVE]] *= both / (link[POSITIVE] + link[NEGATIVE])
    return label | {"tags": _rounded(_normalised(tags)), "links": _rounded(links)}


def _normalised(rows: np.ndarray) -> np.ndarray:
    return rows / rows.sum(axis=1, keepdims=True)


def _rounded(probabilities: np.ndarray) -> list[list[float]]:
    return probabilities.round(3).tolist()
