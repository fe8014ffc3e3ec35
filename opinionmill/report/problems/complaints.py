"""The distinct concrete complaints of a file, as the encoder reads them."""

import zlib
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from opinionmill.report.encoders.spans import Excerpt
from opinionmill.report.mentions import Mention
from opinionmill.report.problems.triage import content_stems, without_asking
from opinionmill.report.themes import REQUESTS

_LONGEST_SENTENCE = 150  # characters; of a longer one, only the complaint's surroundings are read
_SURROUNDINGS = 40  # characters on either side
_LONGEST_EXCERPT = 400


@dataclass(frozen=True)
class Complaint:
    """Mentions with the same words in the same sentence."""

    excerpt: Excerpt
    is_request: bool
    mentions: list[Mention]

    @cached_property
    def stems(self) -> tuple[list[str], list[str]]:
        """Those of its spans, and those of its sentence."""
        text, spans = self.excerpt
        return sorted(content_stems(" ".join(text[start:end] for start, end in spans))), sorted(
            content_stems(text)
        )


def distinct_complaints(mentions: Iterable[Mention]) -> list[Complaint]:
    """In the order of a hash of their text: any first few are a fair sample, whatever the order of rows."""
    groups = defaultdict(list)
    for mention in mentions:
        groups[_excerpt(mention), mention.problem == REQUESTS].append(mention)
    keys = sorted(groups, key=lambda key: (zlib.crc32(key[0].text.encode()), key))
    return [Complaint(*key, groups[key]) for key in keys]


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
    if mention.problem == REQUESTS:
        words = without_asking(words)
    return Excerpt(words, tuple((first - start, last - start) for first, last in spans))
