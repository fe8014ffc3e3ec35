"""The aspect and opinion phrases that a run's discoveries add to the seed's."""

from collections import Counter
from collections.abc import Iterable

from opinionmill.text.record import Passage

Vocabulary = dict[str, dict[str, int]]  # for "aspect" and "opinion", how often each phrase occurs


def extended(before: Vocabulary, found: Iterable[Passage], seed: Iterable[Passage]) -> Vocabulary:
    """The counts of earlier rounds, with those of the phrases in `found` that the seed lacks."""
    taught, after = _phrases(seed), {}
    for role, counts in _phrases(found).items():
        untaught = Counter({phrase: count for phrase, count in counts.items() if phrase not in taught[role]})
        after[role] = dict(Counter(before.get(role)) + untaught)
    return after


def _phrases(passages: Iterable[Passage]) -> dict[str, Counter[str]]:
    aspects, phrases = [], []
    for passage in passages:
        for opinion in passage["opinions"]:
            if opinion["aspect"]:
                aspects.append(opinion["aspect"]["text"].lower())
            if opinion["opinion"]:
                phrases.append(opinion["opinion"]["text"].lower())
    return {"aspect": Counter(aspects), "opinion": Counter(phrases)}
