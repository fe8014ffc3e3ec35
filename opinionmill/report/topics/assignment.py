"""Which topic each opinion is about."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cache

from opinionmill.report.entries import Entry
from opinionmill.report.mentions import Mention
from opinionmill.report.topics.common import common_topics, implied_term
from opinionmill.report.topics.grouping import Grouping
from opinionmill.report.topics.subject import subject_words
from opinionmill.report.topics.terms import base_words, is_noun, term_key
from opinionmill.report.wording import quoted
from opinionmill.text.lexical.wordnet import parts_of_speech

OVERALL = "overall"  # the product as a whole, or nothing named
IGNORE = "(ignore)"  # in a user's sheet
ANYTHING = "(any topic)"

_ESTABLISHED = 5  # mentions as an aspect
_ASIDE = re.compile(r"\b(?:than|as|like|unlike|compared?|(?:in|on|from|with|to|for) (?:my|our|your|a))\b")


def is_specific(topic: str) -> bool:
    return topic not in (OVERALL, ANYTHING)


def assign_topics(
    reviews: Sequence[Entry], mentions: Sequence[Mention], sheet: Mapping[str, str], product: str | None
) -> list[Mention]:
    """The mentions that `sheet` does not ignore, each given its topic. The sheet comes before any rule."""
    common = common_topics()
    counts = Counter(mention.term for mention in mentions if mention.term)
    heads = {word for term in counts if not common.name(word := base_words(term)[-1])}
    subjects = {key for key, name in common.names.items() if name == OVERALL}
    grouping = Grouping(counts, subjects | subject_words(reviews, heads, product))
    spellings = {topic.lower(): topic for topic in sheet.values()}
    by_key = {term_key(term): topic for term, topic in sheet.items() if not term.startswith("“")}

    @cache
    def topic_of(term: str) -> str:
        chosen = [sheet.get(term), *map(by_key.get, grouping.chain(term))]
        name = grouping.name(term) or OVERALL
        return next(filter(None, chosen), None) or spellings.get(name, name)

    actions = {word for word in heads if "a" not in parts_of_speech(word)}  # "transfer", but not "dry"
    named = {grouping.name(term) for term in counts}

    def implied_topic(phrase: str) -> str | None:
        term = implied_term(phrase)
        return topic_of(term) if term and (term not in common.figurative or term in named) else None

    def topic_within(phrase: str) -> str | None:
        """In a file that often names transfers, "can't transfer money" is about those."""
        words = _ASIDE.split(phrase)[0].split()[1:]
        things = (word for word in words if grouping.count(word) >= _ESTABLISHED)
        topics = (topic_of(word) for word in things if is_noun(word) or term_key(word) in actions)
        return next(filter(is_specific, topics), None)

    @cache
    def place(term: str, phrase: str) -> tuple[str, str]:
        """The topic, and the words that decided it. "Expensive" is about price, unless said of a part."""
        if term and topic_of(term) != OVERALL:
            return topic_of(term), term
        words = quoted(phrase) if phrase else ""
        topic = sheet.get(words) or implied_topic(phrase) or topic_within(phrase) or OVERALL
        return topic, term if term and topic == OVERALL else words

    for mention in mentions:
        mention.topic, mention.reason = place(mention.term, mention.phrase)
    return [mention for mention in mentions if mention.topic != IGNORE]
