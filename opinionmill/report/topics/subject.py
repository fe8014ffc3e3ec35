"""What the reviews call the product itself. "Great app" is a verdict on the whole, not a topic."""

import re
from collections import Counter
from collections.abc import Sequence

from opinionmill.report.entries import Entry
from opinionmill.report.topics.terms import base_words, is_noun, plain_term, term_key
from opinionmill.text.lexical.wordnet import parts_of_speech

_SAMPLE = 3_000_000  # characters, about
# The least share of all that follows "this", share of the word's own uses, and count: for a file's one
# product, and for one among many.
_THRESHOLDS = ((0.05, 0.08, 3), (0.004, 0.14, 5))
_POINTED = re.compile(r"\bth(?:is|ese) (\w+)(?= (\w+)|)")
_WORD = re.compile(r"\w+")
# What people point at without meaning the product.
_OTHER = re.compile(
    "feature|function|option|issue|problem|bug|error|version|review|time|day|week|year|point|kind|type|way|"
    "color|location|dish|mode|setting|quality|service|seller|company|brand"
)
_VERBS = {"is", "was", "are", "has", "will", "can"}  # WordNet has each as a noun


def subject_words(reviews: Sequence[Entry], nouns: set[str], product: str | None) -> set[str]:
    """Keys: that of `product`, or else those of `nouns` that the reviews point at; and brand names."""
    kinds = {term_key(plain_term(product))} if product else _pointed_at(reviews, nouns)
    return kinds | (_product_words({review.product for review in reviews}) & nouns)


def _pointed_at(reviews: Sequence[Entry], nouns: set[str]) -> set[str]:
    """The nouns that often follow "this", as the product does and its parts do not."""
    step = 1 + sum(len(review.text) for review in reviews) // _SAMPLE
    text = "\n".join(review.text for review in reviews[::step]).lower()
    pointed: Counter[str] = Counter()
    for words, count in Counter(_POINTED.findall(text)).items():
        first, second = map(term_key, words)
        compound = second in nouns and is_noun(second) and _VERBS.isdisjoint(words)  # "this memory card"
        pointed[second if compound else first] += count
    uses: Counter[str] = Counter()
    for word, count in Counter(_WORD.findall(text)).items():
        uses[term_key(word)] += count
    everything = pointed.total()
    return {
        word
        for word in nouns
        for share, rate, least in _THRESHOLDS
        if pointed[word] >= max(least, share * everything, rate * uses[word]) and not _OTHER.fullmatch(word)
    }


def _product_words(names: set[str]) -> set[str]:
    """Brands, which no dictionary has, and a word that three products or more nearly all share ("bank")."""
    counts = Counter(word for name in names for word in set(base_words(name.lower())) if word.isalpha())
    shared = max(3, 0.75 * len(names))
    return {word for word, count in counts.items() if count >= shared or not parts_of_speech(word)}
