"""What is praised and complained about, counted in reviews: saying a thing twice counts once."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from opinionmill.report.entries import Entry
from opinionmill.report.mentions import Mention
from opinionmill.report.statistics.significance import Share
from opinionmill.text.record import POLARITIES


@dataclass(frozen=True, slots=True)
class Phrase:
    words: str
    reviews: int
    strength: float


@dataclass(frozen=True, slots=True)
class Topic:
    """A review that both praises the topic and complains about it counts on both sides."""

    name: str
    mentioned: Share
    shares: dict[str, Share]  # by polarity
    phrases: dict[str, list[Phrase]]  # by polarity, commonest first, then strongest
    terms: dict[str, int]  # commonest first


def count_topics(mentions: Iterable[Mention], total: int) -> list[Topic]:
    """The most mentioned first."""
    topics = [_topic(name, some, total) for name, some in grouped(mentions, lambda m: m.topic).items()]
    return sorted(topics, key=lambda topic: (-topic.mentioned.count, topic.name))


def count_moods(mentions: Iterable[Mention], total: int) -> dict[str, Share]:
    """Each review in one of five kinds, by what its text says."""
    said = {polarity: _reviews(some) for polarity, some in grouped(mentions, lambda m: m.polarity).items()}
    praise, complaints, neutral = (said.get(polarity, set()) for polarity in POLARITIES)
    counts = {
        "positive": len(praise - complaints),
        "mixed": len(praise & complaints),
        "negative": len(complaints - praise),
        "neutral": len(neutral - praise - complaints),
    }
    counts["silent"] = total - sum(counts.values())
    return {mood: Share(count, total) for mood, count in counts.items()}


def grouped(mentions: Iterable[Mention], key: Callable[[Mention], str]) -> dict[str, list[Mention]]:
    groups = defaultdict(list)
    for mention in mentions:
        groups[key(mention)].append(mention)
    return dict(groups)


def _reviews(mentions: Iterable[Mention]) -> set[Entry]:
    return {mention.review for mention in mentions}


def _topic(name: str, mentions: Sequence[Mention], total: int) -> Topic:
    sides = grouped(mentions, lambda mention: mention.polarity)
    terms = Counter(reason for reason, _ in {(mention.reason, mention.review) for mention in mentions})
    return Topic(
        name,
        Share(len(_reviews(mentions)), total),
        {polarity: Share(len(_reviews(sides.get(polarity, ()))), total) for polarity in POLARITIES},
        {polarity: _phrases(sides.get(polarity, ())) for polarity in POLARITIES},
        {term: count for term, count in sorted(terms.items(), key=lambda row: (-row[1], row[0])) if term},
    )


def _phrases(mentions: Iterable[Mention]) -> list[Phrase]:
    phrases = [
        Phrase(words, len(_reviews(some)), sum(mention.strength for mention in some) / len(some))
        for words, some in grouped(mentions, lambda mention: mention.phrase).items()
        if words
    ]
    return sorted(phrases, key=lambda phrase: (-phrase.reviews, -phrase.strength, phrase.words))
