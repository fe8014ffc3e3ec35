"""Which terms are one topic in other languages than English: by spelling, and by meaning."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence

import numpy as np

from opinionmill.report.encoders.spans import Excerpt, SpanEncoder
from opinionmill.report.mentions import Mention
from opinionmill.report.topics.grouping import OWN_TOPIC
from opinionmill.report.words import plain_words, truncated
from opinionmill.text.characters import fold

_ENCODED, _ENCODED_ENGLISH = 800, 300  # the commonest terms
_SYNONYM, _INFLECTION = 0.88, 0.55  # the least cosine of two terms, and of two with the same stems
_TRANSLATION = 0.85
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
        self._by_stems: dict[tuple[str, ...], str] = {}
        self._counts: Counter[str] = Counter()  # by leader
        vectors = _vectors(terms[:_ENCODED], encoder)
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
        """Each term joins the nearest commoner leader, or is one."""
        leaders: list[str] = []
        rows = np.array(list(vectors.values()))  # its first rows are overwritten with the leaders'
        for term in terms:
            key, stems = foreign_key(term), _stems(term)
            leader = self._leaders.get(key)
            alike = self._by_stems.get(stems)
            if leader is None and term in vectors:
                cosines = rows[: len(leaders)] @ vectors[term]
                if alike and vectors[alike] @ vectors[term] >= _INFLECTION:
                    leader = alike
                elif cosines.max(initial=0) >= _SYNONYM and len(key) > 2:
                    leader = leaders[cosines.argmax()]
                else:
                    rows[len(leaders)], leader = vectors[term], term
                    leaders.append(term)
            self._leaders[key] = leader = leader or alike or term
            self._by_stems.setdefault(stems, leader)
            self._counts[leader] += uses[term]

    def _spelt_like(self, term: str) -> str:
        leader = self._leaders.get(foreign_key(term)) or self._by_stems.get(_stems(term), term)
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
        is_product = wholes.max(axis=1) >= _TRANSLATION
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
            if cosines.max() < _TRANSLATION:
                continue
            topic = english[leader if leader in english else terms[cosines.argmax()]][1]
            is_commoner = self._counts[leader] > sizes[topic]
            if topic and is_commoner:
                self.renamed.setdefault(topic, self.name(leader))
            if self.name(leader) and (topic or not is_commoner):
                self._names[leader] = topic and self.renamed.setdefault(topic, topic)


def _stems(term: str) -> tuple[str, ...]:
    return tuple(map(truncated, plain_words(term))) or (term,)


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
