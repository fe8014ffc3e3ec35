"""Which topic each opinion is about."""

import re
from collections import Counter
from collections.abc import Sequence
from difflib import get_close_matches
from pathlib import Path

from opinionmill.report.encoders.spans import SpanEncoder
from opinionmill.report.mentions import Entry, Mention
from opinionmill.report.themes import IGNORE, OVERALL, is_specific
from opinionmill.report.topics.common import common_topics, implied_term
from opinionmill.report.topics.foreign import ForeignGrouping, foreign_key
from opinionmill.report.topics.grouping import Grouping
from opinionmill.report.topics.subject import aspect_heads, subject_words
from opinionmill.report.topics.term_sheet import TermSheet
from opinionmill.report.topics.terms import is_noun, plain_term, term_key
from opinionmill.report.wording import quoted
from opinionmill.report.words import plain_words, stop_words
from opinionmill.text.language import ENGLISH
from opinionmill.text.lexical.wordnet import parts_of_speech

_ESTABLISHED = 5  # mentions as an aspect
_WARNED_OF, _SUGGESTED_FROM = 5, 2000  # terms
_REMEMBERED = 150_000  # terms and phrases
_ASIDE = re.compile(r"\b(?:than|as|like|unlike|compared?|(?:in|on|from|with|to|for) (?:my|our|your|a))\b")


class TopicRules:
    """Learned from a sample's reviews and mentions. The sheet comes before any rule.

    `product` is the kind of thing reviewed, if the user names it. `encoder` reads other languages' terms.
    `subjects` are the keys of the English words for the product itself.
    """

    def __init__(
        self,
        reviews: Sequence[Entry],
        mentions: Sequence[Mention],
        sheet: TermSheet,
        product: str | None,
        encoder: SpanEncoder | None,
    ) -> None:
        common, self._sheet = common_topics(), sheet
        english = [one for one in mentions if one.language == ENGLISH]
        foreign = [one for one in mentions if one.language != ENGLISH]
        counts = Counter(mention.term for mention in english if mention.term)
        self.subjects = subject_words([one for one in reviews if one.language == ENGLISH], counts, product)
        wholes = {key for key, name in common.names.items() if name == OVERALL}
        self._english = Grouping(counts, self.subjects | wholes)
        topics = {term: (count, self._english.name(term)) for term, count in counts.items()}
        self._foreign = ForeignGrouping(foreign, topics, [plain_term(product)] if product else [], encoder)
        self._named = {topic for _, topic in topics.values()}
        self._actions = {  # "transfer", but not "dry"
            word for word in aspect_heads(counts) if "a" not in parts_of_speech(word)
        }
        self._spellings = {topic.lower(): topic for topic in sheet.topics.values()}
        self._by_key = {
            key(term): topic
            for key in (foreign_key, term_key)
            for term, topic in sheet.topics.items()
            if not term.startswith("“")
        }
        self._commonest = [
            term for term, _ in Counter(one.term for one in mentions).most_common(_SUGGESTED_FROM)
        ]
        self._of_terms: dict[tuple[str, bool], str] = {}
        self._of_phrases: dict[tuple[str, str], tuple[str, str]] = {}
        self._of_words: dict[str, str] = {}

    def assign(self, mentions: Sequence[Mention]) -> list[Mention]:
        """Give each its `topic` and `reason`. Returns those that the sheet does not ignore.

        "Expensive" is about price, unless it is said of a part.
        """
        for memo in (self._of_terms, self._of_phrases, self._of_words):
            if len(memo) > _REMEMBERED:
                memo.clear()
        for one in mentions:
            term = one.term
            if term and (topic := self._of_term(term, one.language == ENGLISH)) != OVERALL:
                one.topic, one.reason = topic, term
            else:
                topic, words = self._of_phrase(one.phrase, one.language)
                one.topic, one.reason = topic, term if term and topic == OVERALL else words
        return [mention for mention in mentions if mention.topic != IGNORE]

    def unmet(self, terms: Sequence[str], mentions: Sequence[Mention]) -> list[str]:
        """Those of the sheet's `terms` that none of the opinions is about."""
        if not terms:
            return []
        known = set()
        for term, is_english in {(one.term, one.language == ENGLISH) for one in mentions if one.term}:
            grouping = self._english if is_english else self._foreign
            known |= {*grouping.chain(term), term_key(grouping.name(term) or "")}
        for phrase, is_english in {(one.phrase, one.language == ENGLISH) for one in mentions}:
            known |= {quoted(phrase), term_key((is_english and implied_term(phrase)) or "")}
        return [term for term in terms if known.isdisjoint((term, term_key(term), foreign_key(term)))]

    def warnings(self, unmet: Sequence[str]) -> list[str]:
        """One, for the rows whose term no opinion is about."""
        if not unmet:
            return []
        rows = []
        for term in unmet[:_WARNED_OF]:
            near = get_close_matches(term, self._commonest, 1, 0.75)
            rows.append(f"{term!r} (row {self._sheet.typed[term]}{f'; perhaps {near[0]!r}' if near else ''})")
        more = f", and {len(unmet) - len(rows):,} more" if len(unmet) > len(rows) else ""
        return [f"{Path(self._sheet.name).name}: no opinion is about {', '.join(rows)}{more}."]

    def _of_term(self, term: str, is_english: bool = True) -> str:
        """A row that was left under its usual topic follows the row of that topic's name."""
        if (topic := self._of_terms.get((term, is_english))) is None:
            sheet, grouping = self._sheet.topics, self._english if is_english else self._foreign
            usual = grouping.name(term)
            if usual and is_english:
                usual = self._foreign.renamed.get(usual, usual)
            chosen = filter(None, [sheet.get(term), *map(self._by_key.get, grouping.chain(term))])
            topic = next(chosen, self._spellings.get(usual, usual) if usual else OVERALL)
            if topic.lower() == usual:
                topic = sheet.get(usual, topic)
            self._of_terms[term, is_english] = topic
        return topic

    def _of_phrase(self, phrase: str, language: str) -> tuple[str, str]:
        """The topic, and the phrase in quotation marks."""
        if (found := self._of_phrases.get((phrase, language))) is None:
            sheet, words = self._sheet.topics, quoted(phrase) if phrase else ""
            if language == ENGLISH:
                topic = self._implied(phrase) or self._within_english(phrase)
            else:
                topic = self._within_foreign(phrase, language)
            if words in sheet and sheet.get(sheet[words].lower()) != topic:  # else it follows its topic's row
                topic = sheet[words]
            found = self._of_phrases[phrase, language] = topic, words
        return found

    def _implied(self, phrase: str) -> str | None:
        term = implied_term(phrase)
        is_meant = term not in common_topics().figurative or term in self._named
        return self._of_term(term) if term and is_meant else None

    def _within_english(self, phrase: str) -> str:
        """In a file that often names transfers, "can't transfer money" is about those."""
        for word in _ASIDE.split(phrase, 1)[0].split()[1:]:
            if (topic := self._of_words.get(word)) is None:
                is_thing = self._english.count(word) >= _ESTABLISHED and (
                    is_noun(word) or term_key(word) in self._actions
                )
                topic = self._of_words[word] = self._of_term(word) if is_thing else OVERALL
            if is_specific(topic):
                return topic
        return OVERALL

    def _within_foreign(self, phrase: str, language: str) -> str:
        words = (
            word for word in plain_words(phrase)[1:] if len(word) > 3 and word not in stop_words(language)
        )
        topics = (self._of_term(word, False) for word in words if self._foreign.count(word) >= _ESTABLISHED)
        return next(filter(is_specific, topics), OVERALL)
