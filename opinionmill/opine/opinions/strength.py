"""Ranking opinions by strength: "superb" above "very good" above "good" above "decent"."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from graphlib import TopologicalSorter

from opinionmill.opine.opinions.scales import scale_steps
from opinionmill.opine.syntax.word_classes import DEGREES, EXTREMES, LUKEWARM, MILD_WORDS
from opinionmill.text.record import Passage

_DEGREE_STEP = 0.08
_SCALE_STEP = 0.02
_LEAST_SUPPORT = 2


def strengths(passages: Iterable[Passage]) -> dict[str, float]:
    """From 0 to 1, for each opinion's text in lower case. It does not depend on polarity.

    A head word starts from the probability of its labels. Patterns such as "good, not great" then
    reorder heads, and a phrase's degree words move it up or down from its head.
    """
    texts = []
    labels: dict[str, Counter[str]] = defaultdict(Counter)
    for passage in passages:
        texts.append(passage["text"])
        for opinion in passage["opinions"]:
            if phrase := opinion["opinion"]:
                tally = labels[phrase["text"].lower()]
                tally["uses"] += 1
                tally[phrase.get("orientation", opinion["polarity"])] += opinion.get("confidence", 1.0)  # type: ignore[assignment]
    parts = {phrase: _head_and_degree(phrase) for phrase in labels}
    by_head: dict[str, Counter[str]] = defaultdict(Counter)
    for words, tally in labels.items():
        by_head[parts[words][0]].update(tally)
    heads = {head: _initial_strength(head, tally) for head, tally in by_head.items()}
    signs = {head: tally["positive"] >= tally["negative"] for head, tally in by_head.items()}
    support: Counter[tuple[str, str]] = Counter()
    for (weaker, stronger, _), count in scale_steps(texts, heads).items():
        if signs[weaker] == signs[stronger]:  # "cheap, not good" is no scale
            support[weaker, stronger] += count
    below = _acyclic(support)
    for head in TopologicalSorter(below).static_order():
        heads[head] = max([heads[head], *(heads[weaker] + _SCALE_STEP for weaker in below.get(head, ()))])
    return {
        phrase: round(min(max(heads[head] + _DEGREE_STEP * degree, 0.0), 1.0), 3)
        for phrase, (head, degree) in parts.items()
    }


def _head_and_degree(phrase: str) -> tuple[str, int]:
    words = re.findall(r"[\w']+", phrase) or [phrase]
    if words[-1] == "so":  # "so-so"
        return "average", 0
    rest = [word for word in words if word not in DEGREES and word != "a"] or words[-1:]
    head = next((word for word in rest if word in EXTREMES), rest[-1])
    return head, max(-2, min(2, sum(DEGREES.get(word, 0) for word in words if word != head)))


def _initial_strength(head: str, tally: Counter[str]) -> float:
    probability = (max(tally["positive"], tally["negative"]) + 0.5) / (tally["uses"] + 1)
    level = 0.55 if head in EXTREMES else 0.0 if head in LUKEWARM or head in MILD_WORDS else 0.25
    return level + 0.28 * probability


def _acyclic(support: Counter[tuple[str, str]]) -> dict[str, list[str]]:
    """The words below each word, by the well-supported constraints. The best supported wins a conflict."""
    below: dict[str, list[str]] = defaultdict(list)
    for (weaker, stronger), count in support.most_common():
        if count < _LEAST_SUPPORT:
            break
        reached = [weaker]
        for word in reached:
            reached += [lower for lower in below.get(word, ()) if lower not in reached]
        if stronger not in reached:
            below[stronger].append(weaker)
    return below
