"""Which topic each opinion is about."""

import re
from collections import Counter
from collections.abc import Sequence
from difflib import get_close_matches
from functools import cache
from pathlib import Path

from opinionmill.report.mentions import Mention
from opinionmill.report.themes import IGNORE, OVERALL, is_specific
from opinionmill.report.topics.common import common_topics, implied_term
from opinionmill.report.topics.grouping import Grouping
from opinionmill.report.topics.subject import aspect_heads
from opinionmill.report.topics.term_sheet import TermSheet
from opinionmill.report.topics.terms import is_noun, term_key
from opinionmill.report.wording import quoted
from opinionmill.text.lexical.wordnet import parts_of_speech

_ESTABLISHED = 5  # mentions as an aspect
_WARNED_OF, _SUGGESTED_FROM = 5, 2000  # terms
_ASIDE = re.compile(r"\b(?:than|as|like|unlike|compared?|(?:in|on|from|with|to|for) (?:my|our|your|a))\b")


def assign_topics(
    mentions: Sequence[Mention], term_sheet: TermSheet, subjects: set[str]
) -> tuple[list[Mention], list[str]]:
    """The mentions that the sheet does not ignore, each given its topic, and warnings about the sheet.

    The sheet comes before any rule. `subjects` are the keys of the words for the product itself.
    """
    common, sheet = common_topics(), term_sheet.topics
    counts = Counter(mention.term for mention in mentions if mention.term)
    grouping = Grouping(counts, subjects | {key for key, name in common.names.items() if name == OVERALL})
    spellings = {topic.lower(): topic for topic in sheet.values()}
    by_key = {term_key(term): topic for term, topic in sheet.items() if not term.startswith("“")}

    def moved(topic: str, usual: str | None) -> str:
        """A row that was left under its `usual` topic follows the row of that topic's name."""
        return sheet.get(topic.lower(), topic) if topic.lower() == usual else topic

    @cache
    def topic_of(term: str) -> str:
        chosen = [sheet.get(term), *map(by_key.get, grouping.chain(term))]
        name = grouping.name(term)
        return moved(next(filter(None, chosen), name or OVERALL), name) if any(chosen) else unlisted(name)

    def unlisted(name: str | None) -> str:
        return moved(spellings.get(name, name), name) if name else OVERALL

    heads = aspect_heads(counts)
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
        topic = implied_topic(phrase) or topic_within(phrase) or OVERALL
        if words in sheet and sheet.get(sheet[words].lower()) != topic:  # else it follows its topic's row
            topic = sheet[words]
        return topic, term if term and topic == OVERALL else words

    for mention in mentions:
        mention.topic, mention.reason = place(mention.term, mention.phrase)
    known = {key for term in counts for key in grouping.chain(term)} | set(map(term_key, filter(None, named)))
    known |= (
        {term_key(name) for mention in mentions if (name := implied_term(mention.phrase))} if sheet else set()
    )
    said = {quoted(mention.phrase) for mention in mentions} if sheet else set()
    unknown = [term for term in term_sheet.typed if term not in said and term_key(term) not in known]
    return [mention for mention in mentions if mention.topic != IGNORE], _unknown(term_sheet, unknown, counts)


def _unknown(sheet: TermSheet, terms: list[str], counts: Counter[str]) -> list[str]:
    """One warning, for the rows whose term no opinion is about."""
    if not terms:
        return []
    commonest = [term for term, _ in counts.most_common(_SUGGESTED_FROM)]
    rows = []
    for term in terms[:_WARNED_OF]:
        near = get_close_matches(term, commonest, 1, 0.75)
        rows.append(f"{term!r} (row {sheet.typed[term]}{f'; perhaps {near[0]!r}' if near else ''})")
    more = f", and {len(terms) - len(rows):,} more" if len(terms) > len(rows) else ""
    return [f"{Path(sheet.name).name}: no opinion is about {', '.join(rows)}{more}."]
