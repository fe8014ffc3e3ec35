"""Which terms are one topic in other languages than English: by spelling, and by meaning."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import lru_cache

import numpy as np

from opinionmill.report.encoders.spans import Excerpt, SpanEncoder, unit
from opinionmill.report.mentions import Mention
from opinionmill.report.topics.grouping import OWN_TOPIC
from opinionmill.report.words import plain_words, truncated
from opinionmill.text.characters import fold

_ENCODED, _ENCODED_ENGLISH = 800, 300  # the commonest terms
_SYNONYM, _INFLECTION = 0.88, 0.55  # the least cosine of two terms, and of two with the same stems
_TRANSLATION = 0.85
# Words that the encoder does not know lie near these, and so near each other.
_NONSENSE, _UNKNOWN = ("zalto", "brimo", "kavex", "nuvia", "orbix"), 0.75
_LONGEST_ENDING = 3  # letters
_DOUBLED = re.compile(r"(.)\1")
_BRAND_SHARE = 0.02  # of the terms' uses
_CAPITAL_NOUNS = ("de", "lb")
# The encoder finds their like in any language.
_WHOLES = ("product", "item", "thing", "purchase", "company", "brand", "experience", "place")
_KINDS = ("app", "application", "game", "software", "website", "shop", "hotel", "restaurant", "hospital")


def foreign_key(term: str) -> str:
    """The same for "Wi-Fi" and "wifi", and with or without accents."""
    return fold("".join(filter(lambda letter: letter not in " -'", term)))


class ForeignGrouping:
    """As `Grouping`, with no dictionary. Without an `encoder`, spelling alone decides.

    `english` gives English terms their uses and topics, with None for the product itself. A topic that has
    terms in both takes the name of the commoner side, and `renamed` has the English names that give way.
    `subjects` are words that name the product.
    """

    def __init__(
        self,
        mentions: Sequence[Mention],
        english: Mapping[str, tuple[int, str | None]],
        subjects: Collection[str],
        encoder: SpanEncoder | None,
    ) -> None:
        uses = Counter(mention.term for mention in mentions if mention.term)
        terms = sorted(uses, key=lambda term: (-uses[term], term))
        self._leaders: dict[str, str] = {}  # by key
        self._by_stems: dict[tuple[str, ...], str] = {}  # the commonest term
        self._counts: Counter[str] = Counter()  # by leader
        vectors = _vectors(terms[:_ENCODED], encoder)
        self._known = _known(vectors, encoder)  # only these have synonyms and translations
        self._group(terms, vectors, uses)
        for term in terms:
            if self._leader(term) == term and self._counts[term] < OWN_TOPIC and (part := self._part(term)):
                self._counts[part] += self._counts.pop(term)
                self._leaders[foreign_key(term)] = part
        self._names: dict[str, str | None] = {}  # of the leaders that do not name their own topic
        self.renamed: dict[str, str | None] = {}
        leaders = {term: vector for term, vector in vectors.items() if term in self._counts}
        for word in [*subjects, *_brands(mentions)]:
            self._names[self._leader(word)] = None
        if encoder and leaders:
            self._find_product(leaders, encoder, find_kind=not subjects)
            self._translate(leaders, english, encoder)

    def name(self, term: str) -> str | None:
        """The name of the term's topic, or None for the product itself."""
        leader = self._leader(term)
        return self._names.get(leader, leader)

    def count(self, term: str) -> int:
        """The uses of the terms that are spelt like it, and of those that have joined them."""
        return self._counts[self._spelt_like(term)]

    def chain(self, term: str) -> list[str]:
        return [foreign_key(term), foreign_key(self._leader(term))]

    def _group(self, terms: list[str], vectors: Mapping[str, np.ndarray], uses: Counter[str]) -> None:
        """Each term joins a commoner one's leader, or is a leader."""
        leaders: list[str] = []
        rows = np.array(list(vectors.values()))  # its first rows are overwritten with the leaders'
        for term in terms:
            key, alike = foreign_key(term), self._inflection(term)
            leader = self._leaders.get(key)
            if leader is None and term in vectors:
                cosines = rows[: len(leaders)] @ vectors[term]
                if alike and ({term, alike} - self._known or vectors[alike] @ vectors[term] >= _INFLECTION):
                    leader = alike
                elif term not in self._known:
                    leader = term
                elif cosines.max(initial=0) >= _SYNONYM and len(key) > 2:
                    leader = leaders[cosines.argmax()]
                else:
                    rows[len(leaders)], leader = vectors[term], term
                    leaders.append(term)
            leader = leader or alike or term
            self._leaders[key] = leader = self._leaders.get(foreign_key(leader), leader)
            self._by_stems.setdefault(_stems(term), term)
            self._counts[leader] += uses[term]

    def _inflection(self, term: str) -> str | None:
        """The commonest term with the same stems, if only their endings differ."""
        other = self._by_stems.get(_stems(term))
        pairs = map(_differ_in_ending, plain_words(term), plain_words(other or term), strict=True)
        return other if all(pairs) else None

    def _spelt_like(self, term: str) -> str:
        leader = self._leaders.get(foreign_key(term)) or self._inflection(term) or term
        while (next_leader := self._leaders.get(foreign_key(leader), leader)) != leader:
            leader = next_leader
        return leader

    def _leader(self, term: str) -> str:
        leader = self._spelt_like(term)
        return leader if leader in self._counts else self._part(term) or term

    def _part(self, term: str) -> str | None:
        """The leader of the first word of a longer term that is commoner than the whole."""
        words, count = plain_words(term), self.count(term)
        parts = (word for word in words if len(words) > 1 and len(word) > 3 and self.count(word) > count)
        return next(map(self._spelt_like, parts), None)

    def _find_product(self, leaders: Mapping[str, np.ndarray], encoder: SpanEncoder, find_kind: bool) -> None:
        """The words for a product as a whole, and the kind of product, if no aspect is much commoner."""
        rows = np.array(list(leaders.values()))
        wholes, kinds = (
            rows @ np.array(list(_vectors(some, encoder).values())).T for some in (_WHOLES, _KINDS)
        )
        is_cognate = [[_stems(leader) == _stems(word) for word in _WHOLES] for leader in leaders]
        is_product = (wholes >= np.where(is_cognate, _INFLECTION, _TRANSLATION)).any(axis=1)
        counts = np.array([self._counts[leader] for leader in leaders])
        uses = counts @ (kinds >= _TRANSLATION)
        if find_kind and 2 * uses.max() >= counts[~is_product].max(initial=1):
            is_product |= kinds[:, uses.argmax()] >= _TRANSLATION
        self._names |= {leader: None for leader, flag in zip(leaders, is_product, strict=True) if flag}

    def _translate(
        self,
        leaders: Mapping[str, np.ndarray],
        english: Mapping[str, tuple[int, str | None]],
        encoder: SpanEncoder,
    ) -> None:
        terms = sorted(english, key=lambda term: (-english[term][0], term))[:_ENCODED_ENGLISH]
        if not terms:
            return
        rows = np.array(list(_vectors(terms, encoder).values()))
        sizes: Counter[str | None] = Counter()
        for count, topic in english.values():
            sizes[topic] += count
        for leader in sorted(leaders, key=lambda leader: (-self._counts[leader], leader)):
            cosines = rows @ leaders[leader]
            if leader not in english and (cosines.max() < _TRANSLATION or leader not in self._known):
                continue
            topic = english[leader if leader in english else terms[cosines.argmax()]][1]
            is_commoner = self._counts[leader] > sizes[topic]
            if topic and is_commoner:
                self.renamed.setdefault(topic, self.name(leader))
            if self.name(leader) and (topic or not is_commoner):
                self._names[leader] = topic and self.renamed.setdefault(topic, topic)


@lru_cache(maxsize=1 << 16)
def _stems(term: str) -> tuple[str, ...]:
    return tuple(_undoubled(truncated(word)) for word in plain_words(term)) or (term,)


def _undoubled(word: str) -> str:
    """Doubled letters are often misspelt."""
    return _DOUBLED.sub(r"\1", word)


def _differ_in_ending(one: str, other: str) -> bool:
    """Whether one is short for the other, or each has only a few letters past what they share."""
    short, long = sorted((_undoubled(fold(one)), _undoubled(fold(other))), key=len)
    return long.startswith(short) or short.startswith(long[:-_LONGEST_ENDING])


def _known(vectors: Mapping[str, np.ndarray], encoder: SpanEncoder | None) -> set[str]:
    if not vectors:
        return set()
    nonsense = unit(np.sum(list(_vectors(_NONSENSE, encoder).values()), axis=0))
    return {term for term, vector in vectors.items() if vector @ nonsense < _UNKNOWN}


def _vectors(terms: Iterable[str], encoder: SpanEncoder | None) -> dict[str, np.ndarray]:
    if encoder is None:
        return {}
    excerpts = list(map(Excerpt, terms))
    return dict(zip(terms, encoder.means(excerpts)[:, 0], strict=True))


def _brands(mentions: Sequence[Mention]) -> list[str]:
    """The common terms that mostly have a capital in mid-sentence."""
    named = [one for one in mentions if one.term and one.language not in _CAPITAL_NOUNS]
    uses, leads = Counter(one.term for one in named), Counter[str]()
    for one in named:
        if one.aspect and one.aspect[0] > one.sentence[0]:
            leads[one.term] += 1 if one.text[slice(*one.aspect)].istitle() else -1
    return [term for term, lead in leads.items() if lead > 1 and uses[term] >= _BRAND_SHARE * len(named)]
