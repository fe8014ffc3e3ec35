"""The evidence that the page carries: all of it for a small file, and an even sample for a large one."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import pairwise, takewhile
from pathlib import Path
from typing import Any

from opinionmill.report.entries import Entry
from opinionmill.report.mentions import Bounds, Mention
from opinionmill.report.statistics.counting import Phrase, Topic
from opinionmill.report.statistics.summary import Summary
from opinionmill.report.statistics.topic_matrix import SIDES

MOST_QUOTES = 10_000
_PHRASES, _PRODUCT_PHRASES = 12, 5  # for each topic and side
_TERMS = 12
_LONGEST_QUOTE = 500
_LONGEST_REVIEW = 1500
_TELLING = range(25, 220)  # characters in a quote that says something and is quickly read


def evidence(views: Sequence[Summary], mentions: Sequence[Mention], *, with_ids: bool) -> dict[str, Any]:
    """What page.js needs to show the words behind any count. Quotes name their review by its place."""
    places: dict[Entry, int] = {}
    quotes = defaultdict(list)
    shown = {topic.name for view in views for topic in view.shown}
    quotable = {
        (mention.review, mention.topic, mention.polarity, mention.phrase): mention
        for mention in mentions
        if mention.topic in shown and mention.polarity in SIDES
    }
    chosen = _choose(views, _ranked(list(quotable.values())))
    for mention in chosen:
        quotes[mention.topic].append([places.setdefault(mention.review, len(places)), *_quote(mention)])
    files = _short_names({mention.review.file for mention in mentions})
    return {
        "views": [_view(view) for view in views],
        "reviews": [_review(review, files[review.file], with_ids) for review in places],
        "quotes": list(quotes.items()),
        "complete": len(chosen) == len(quotable),
    }


def _choose(views: Sequence[Summary], ranked: Sequence[Mention]) -> list[Mention]:
    """Each topic, side, product and kind of customer takes its turn until the page is full."""
    happy_from = views[0].stars.happy_from if views[0].stars else 0
    products = {view.product for view in views}
    listed = {
        (view.product, topic.name, side, phrase.words)
        for view in views
        for topic in view.shown
        for side in SIDES
        for phrase in _listed_phrases(view, topic, side)
    }
    taken: Counter[tuple[str | None, str, str, bool]] = Counter()
    turns = []
    for mention in ranked:
        product = mention.review.product if mention.review.product in products else None
        cell = product, mention.topic, mention.polarity, (mention.review.rating or 0) >= happy_from
        taken[cell] += 1
        needed = listed & {
            (view, mention.topic, mention.polarity, mention.phrase) for view in (None, product)
        }
        listed -= needed  # every listed phrase has a quote
        turns.append(0 if needed else taken[cell])
    kept = sorted(range(len(ranked)), key=turns.__getitem__)[: max(MOST_QUOTES, turns.count(0))]
    return [ranked[place] for place in sorted(kept)]


def _listed_phrases(view: Summary, topic: Topic, side: str) -> list[Phrase]:
    return topic.phrases[side][: _PRODUCT_PHRASES if view.product else _PHRASES]


def _ranked(mentions: list[Mention]) -> list[Mention]:
    """Sure, telling and strongly worded quotes first; words that were quoted already, last."""
    mentions.sort(key=lambda m: -m.confidence - m.strength / 4 - (len(m.quote) in _TELLING) / 2)
    seen: Counter[tuple[str, str]] = Counter()
    repeats = []
    for mention in mentions:
        key = mention.topic, mention.quote.lower().strip(" .!")
        repeats.append(seen[key])
        seen[key] += 1
    return [mentions[place] for place in sorted(range(len(mentions)), key=repeats.__getitem__)]


def _view(view: Summary) -> dict[str, Any]:
    topics = [
        {
            "name": topic.name,
            "terms": list(topic.terms.items())[:_TERMS],
            "moreTerms": max(0, len(topic.terms) - _TERMS),
            **{
                side: {
                    "count": topic.shares[side].count,
                    "phrases": [
                        [phrase.words, phrase.reviews] for phrase in _listed_phrases(view, topic, side)
                    ],
                }
                for side in SIDES
            },
        }
        for topic in view.shown
    ]
    return {"product": view.product, "reviews": view.reviews, "topics": topics}


def _short_names(files: set[str]) -> dict[str, str]:
    """Each file's path below the folder that all share, since a page is passed on. One file needs no name."""
    parts = {file: Path(file).absolute().parts for file in files}
    levels = zip(*parts.values(), strict=False)
    shared = len(list(takewhile(lambda names: len(set(names)) == 1, levels)))
    return {file: "/".join(path[shared:]) for file, path in parts.items()}


def _review(review: Entry, file: str, with_id: bool) -> list[Any]:
    id = review.id if with_id else ""
    title, text = _clipped(review.title), _clipped(review.text)
    return [file, review.row, id, review.product, review.date, review.rating, title, text]


def _clipped(text: str) -> str:
    return text if len(text) <= _LONGEST_REVIEW else text[:_LONGEST_REVIEW] + " …"


def _quote(mention: Mention) -> list[Any]:
    """Side, phrase, and the sentence in pieces: each its text and "a" for aspect, "o" for opinion or ""."""
    start, end = mention.sentence
    centre = (mention.opinion or mention.aspect or mention.sentence)[0]
    left = max(start, min(centre - _LONGEST_QUOTE // 2, end - _LONGEST_QUOTE))
    right = min(end, left + _LONGEST_QUOTE)
    marks: dict[str, Bounds] = {
        k: span for k, span in (("o", mention.opinion), ("a", mention.aspect)) if span
    }
    cuts = sorted({left, right, *(edge for span in marks.values() for edge in span if left < edge < right)})
    pieces = [
        [mention.text[first:stop], next((kind for kind, (a, b) in marks.items() if a <= first < b), "")]
        for first, stop in pairwise(cuts)
    ]
    return [mention.polarity, mention.phrase, pieces]
