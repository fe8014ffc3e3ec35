"""Naming a cluster in a reviewer's own words, and choosing the examples that define it."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from itertools import cycle, islice, pairwise
from math import inf, log, sqrt
from statistics import fmean

import numpy as np

from opinionmill.report.encoders.spans import Excerpt, SpanEncoder, unit
from opinionmill.report.mentions import Mention
from opinionmill.report.phrases import EDGE_MARKS
from opinionmill.report.problems.complaints import Complaint
from opinionmill.report.problems.lexicon import Lexicon
from opinionmill.report.problems.problem_list import ENOUGH_EXAMPLES
from opinionmill.report.problems.triage import content_words, is_known, word_class, words_of
from opinionmill.report.words import plain_words, stop_words
from opinionmill.text.language import ENGLISH

_CANDIDATES = 20  # that are encoded on their own
_EXAMPLES = 12
_LONGEST_NAME, _LONGEST_OPENING = 70, 4  # characters
_PADDING = re.compile(
    r"^(?:(?:the|an?|my|your|this|it|it's|its|is|i|they|and|but|so|also|even|just|still|now|then) )+"
    r"(?=\S+ \S)"
    r"|\b(?:very|really|extremely|absolutely|totally|literally|super|actually) ",
    re.IGNORECASE,
)
_CLAUSE_MARK = re.compile(r"[.,;:!?¡¿()…।\n]")
_LONE_LETTER = re.compile(r"(?<![\w'’])([^\W\d])(['’ ])")


class Namer:
    """`sample` shows which pairs of words are usual in these reviews."""

    def __init__(
        self, sample: Sequence[Complaint], subjects: set[str], lexicon: Lexicon, encoder: SpanEncoder
    ) -> None:
        self._subjects, self._lexicon, self._encoder = subjects, lexicon, encoder
        texts = {complaint.excerpt.text.lower() for complaint in sample}
        self._pairs = Counter(pair for text in texts for pair in set(pairwise(lexicon.words(text))))
        self._words = Counter(word for text in texts for word in set(lexicon.words(text)))
        lone = Counter((letter, mark == " ") for text in texts for letter, mark in _LONE_LETTER.findall(text))
        self._elided = {letter for letter, _ in lone if lone[letter, False] > lone[letter, True]}  # l', d'
        self._main_language = max(
            sorted(codes := Counter(one.language for one in sample)), key=codes.__getitem__
        )

    def name(self, members: Sequence[Complaint], vectors: np.ndarray, centroid: np.ndarray) -> str | None:
        """The members' best statement: near the centroid on its own, of usual words, and well formed."""
        mentions = [
            min(
                member.mentions,
                key=lambda one: (one.statement, one.quote, one.confidence, one.review.rating or 0),
            )
            for member in members
        ]
        names, cuts = zip(*map(_phrase, mentions), strict=True)
        uses = Counter(word for name in names for word in self._lexicon.name_stems(name))
        commonest, repeats = max(uses.values(), default=1), Counter(names)
        merits: dict[str, float] = {}
        guesses: dict[str, float] = {}
        for name, cut, mention, fit in zip(names, cuts, mentions, (vectors @ centroid).tolist(), strict=True):
            if not (words := self._lexicon.name_stems(name)) or len(name) > _LONGEST_NAME:
                continue
            # It may be misread praise.
            is_delighted = (mention.review.rating or 0) >= (mention.review.scale or inf)
            is_pieced = mention.statement not in " ".join(mention.quote.split())
            merit = (
                0.3 * fmean(sqrt((uses[word] - 1) / commonest) for word in sorted(words))
                + 0.04 * min(len(words), 3)
                + 0.03 * log(min(repeats[name], 8))
                + 0.04 * bool(mention.term)
                + 0.15 * mention.confidence
                - 0.1 * is_delighted
                - 0.15 * (self._flaws(name, mention.language) + 1.5 * is_pieced + cut)
                - 0.2 * (mention.language != self._main_language)
            )
            merits[name] = max(merits.get(name, merit), merit)
            guesses[name] = max(guesses.get(name, merit + fit), merit + fit)
        best = sorted(guesses, key=lambda name: (-guesses[name], name))[:_CANDIDATES]
        scores = self._encoder.vectors(list(map(Excerpt, best))) @ centroid + [merits[name] for name in best]
        return best[scores.argmax()] if best else None

    def _flaws(self, name: str, language: str) -> float:
        """How far the name is from a short phrase that a stranger understands."""
        words = self._lexicon.words(name)
        length = len(name.split()) if language != ENGLISH else len(words)
        return (
            (self._english_flaws(name) if language == ENGLISH else self._foreign_flaws(name, language))
            + 0.5 * max(0, 3 - length)
            + 0.3 * max(0, length - 6)
            + 0.35 * sum(self._pairs[pair] < 2 for pair in pairwise(words))
        )

    def _english_flaws(self, name: str) -> float:
        words = words_of(name)
        return sum(
            (
                sum(not is_known(word) for word in content_words(name, self._subjects)),
                bool(re.search(r"[^\w' -]|\d|' | '", name)),
                not word_class("dangling").isdisjoint(words[-1:]),
                not word_class("leading").isdisjoint(words[:1]),
                any(one == "not" and other in word_class("leading") for one, other in pairwise(words)),
                not word_class("subordinators").isdisjoint(words),
                0.5 * sum(word in word_class("verdicts", "pronouns", "asides") for word in words),
            )
        )

    def _foreign_flaws(self, name: str, language: str) -> float:
        """With no dictionary, a word that one review uses may be misspelt, and a stop word may dangle."""
        words, empty = self._lexicon.words(name), stop_words(language)
        return sum(
            (
                0.5 * sum(self._words[word] < 2 for word in words),
                any(unicodedata.category(letter)[0] not in "LM" for letter in name if letter not in "' -"),
                not self._elided.isdisjoint(name.lower().split()),
                words[-1] in empty and len(words[-1]) <= 2,
                0.5 * (words[-1] in empty),
                0.3 * max(0, sum(word in empty for word in words) - 2),
            )
        )


def herded_examples(
    members: Sequence[Complaint], centroid: np.ndarray, encoder: SpanEncoder
) -> tuple[str, ...]:
    """A few of the members' sentences, each chosen to bring the mean of those before it nearest the centroid.

    Where all are worded alike, one is repeated, so that there are enough to define the problem.
    """
    texts = list(dict.fromkeys(member.excerpt.text for member in members))
    vectors = encoder.vectors(list(map(Excerpt, texts)))
    fits = vectors @ centroid
    free = fits >= min(np.median(fits), np.sort(fits)[-_EXAMPLES:][0])
    total = np.zeros_like(centroid)
    chosen: list[str] = []
    while free.any() and len(chosen) < _EXAMPLES:
        best = int(np.where(free, unit(total + vectors) @ centroid, -2).argmax())
        total, free[best] = total + vectors[best], False
        chosen.append(" ".join(texts[best].replace("|", " ").split()))
    return tuple(islice(cycle(chosen), max(len(chosen), ENOUGH_EXAMPLES)))


def _phrase(mention: Mention) -> tuple[str, float]:
    """Its words as a name, and the flaw of being cut out of a longer clause.

    With no grammar to go by, only a whole clause is sure to read well. So an article or a pronoun that
    opens the clause is taken in.
    """
    language, statement = mention.language, mention.statement
    if language == ENGLISH:
        return _tidy(statement, language), 0
    before, _, after = " ".join(mention.quote.split()).partition(statement)
    before, after = _CLAUSE_MARK.split(before)[-1].lstrip(), _CLAUSE_MARK.split(after)[0]
    opening = plain_words(before)
    if len(opening) == 1 and opening[0] in stop_words(language) and len(before) <= _LONGEST_OPENING:
        statement, opening = before + statement, []
    return _tidy(statement, language), 0.7 * bool(opening) + 0.3 * bool(plain_words(after))


def _tidy(statement: str, language: str) -> str:
    name = statement.replace("’", "'").strip(f"{EDGE_MARKS}()*-")
    if language == ENGLISH:
        words = _PADDING.sub("", name).split()
        name = " ".join(
            word.lower() if is_known(word.lower().strip(",.")) and word != "I" else word for word in words
        )
    elif name.isupper():
        name = name.lower()
    return name[:1].upper() + name[1:]
