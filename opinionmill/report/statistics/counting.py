"""What is praised and complained about, counted in reviews: saying a thing twice counts once."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from operator import attrgetter
from statistics import fmean

from opinionmill.report.entries import Entry
from opinionmill.report.mentions import Mention
from opinionmill.report.statistics.significance import Share
from opinionmill.report.themes import ThemeKind
from opinionmill.text.record import POLARITIES


@dataclass(frozen=True, slots=True)
class PhraseCount:
    words: str
    reviews: int
    strength: float
    fit: float  # to its problem


@dataclass(frozen=True, slots=True)
class Theme:
    """A review that both praises the theme and complains about it counts on both sides."""

    name: str
    mentioned: Share
    shares: dict[str, Share]  # by polarity
    phrases: dict[str, list[PhraseCount]]  # by polarity, commonest first, then most typical or strongest
    terms: dict[str, int]  # of a topic, commonest first


def count_themes(
    mentions: Iterable[Mention], kind: ThemeKind, total: int, listed: Iterable[str] = ()
) -> list[Theme]:
    """The most mentioned first. Those `listed` are there even with no mention."""
    groups: dict[str, list[Mention]] = {name: [] for name in listed} | grouped(mentions, attrgetter(kind))
    themes = [_theme(name, kind, some, total) for name, some in groups.items() if name]
    return sorted(themes, key=lambda theme: (-theme.mentioned.count, theme.name))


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


def _theme(name: str, kind: ThemeKind, mentions: Sequence[Mention], total: int) -> Theme:
    sides = grouped(mentions, lambda mention: mention.polarity)
    is_topic = kind == "topic"
    terms = Counter(reason for reason, _ in {(m.reason, m.review) for m in mentions if is_topic})
    return Theme(
        name,
        Share(len(_reviews(mentions)), total),
        {polarity: Share(len(_reviews(sides.get(polarity, ()))), total) for polarity in POLARITIES},
        {polarity: _phrases(sides.get(polarity, ()), kind) for polarity in POLARITIES},
        {term: count for term, count in sorted(terms.items(), key=lambda row: (-row[1], row[0])) if term},
    )


def _phrases(mentions: Iterable[Mention], kind: ThemeKind) -> list[PhraseCount]:
    phrases = [
        PhraseCount(words, len(_reviews(some)), fmean(m.strength for m in some), max(m.fit for m in some))
        for words, some in grouped(mentions, lambda mention: mention.wording(kind)).items()
        if words
    ]
    by_fit = kind in ("problem", "request")
    return sorted(phrases, key=lambda one: (-one.reviews, -one.fit * by_fit, -one.strength, one.words))
