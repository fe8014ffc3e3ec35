"""The distinct concrete complaints of a file, as the encoder reads them."""

import zlib
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from opinionmill.report.encoders.spans import Excerpt
from opinionmill.report.mentions import Mention
from opinionmill.report.problems.triage import without_asking
from opinionmill.report.themes import REQUESTS
from opinionmill.text.language import ENGLISH

_LONGEST_SENTENCE = 150  # characters; of a longer one, only the complaint's surroundings are read
_SURROUNDINGS = 40  # characters on either side
_LONGEST_EXCERPT = 400


class Complaint(NamedTuple):
    """Mentions with the same words in the same sentence."""

    excerpt: Excerpt
    is_request: bool
    language: str
    mentions: list[Mention]

    @property
    def key(self) -> tuple[Excerpt, bool, str]:
        return self[:3]


def distinct_complaints(mentions: Iterable[Mention]) -> list[Complaint]:
    groups = defaultdict(list)
    for mention in mentions:
        groups[_excerpt(mention), mention.problem == REQUESTS, mention.language].append(mention)
    return [Complaint(*key, some) for key, some in groups.items()]


def shuffled(complaints: Iterable[Complaint]) -> list[Complaint]:
    """In the order of a hash of their text: any first few are a fair sample, whatever the order of rows."""
    return sorted(complaints, key=lambda one: (zlib.crc32(one.excerpt.text.encode()), one.key))


def _excerpt(mention: Mention) -> Excerpt:
    text, (start, end) = mention.text, mention.sentence
    spans = [span for span in (mention.aspect, mention.opinion) if span]
    if end - start > _LONGEST_SENTENCE and spans:
        first, last = min(spans)[0], max(stop for _, stop in spans)
        if last - first > _LONGEST_SENTENCE:
            spans = spans[-1:]
            first, last = spans[0]
        start = max(
            start, text.rfind(" ", start, max(first - _SURROUNDINGS, 0)) + 1, first - 2 * _SURROUNDINGS
        )
        if (space := text.find(" ", last + _SURROUNDINGS, end)) >= 0:
            end = space
    words = text[start : min(end, start + _LONGEST_EXCERPT)].rstrip()
    if mention.problem == REQUESTS and mention.language == ENGLISH:
        words = without_asking(words)
    return Excerpt(words, tuple((first - start, last - start) for first, last in spans))
