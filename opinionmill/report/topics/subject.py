"""What the reviews call the product itself. "Great app" is a verdict on the whole, not a topic."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise

from opinionmill.report.mentions import Entry
from opinionmill.report.topics.common import common_topics
from opinionmill.report.topics.terms import base_words, is_noun, plain_term, term_key
from opinionmill.text.lexical.wordnet import parts_of_speech

_SAMPLE = 1_500_000  # characters, about
# The least share of all that follows "this", share of the word's own uses, and count: for a file's one
# product, and for one among many.
_THRESHOLDS = ((0.05, 0.08, 3), (0.004, 0.14, 5))
_POINTED = re.compile(r"\bth(?:is|ese) (\w+)(?= (\w+)|)")
_WORD = re.compile(r"[^\W\d]\w*")
_TOKEN = re.compile(r"\w+|[.!?\n]")
_DETERMINERS = {"the", "a", "an", "my", "your", "their", "our", "no", "any", "free"}
_LEADING_BRAND_SHARE, _BRAND_SHARE = 0.04, 0.1  # the least uses for each review
# What people point at without meaning the product.
_OTHER = re.compile(
    "feature|function|option|issue|problem|bug|error|version|review|time|day|week|year|point|kind|type|way|"
    "color|location|dish|mode|setting|quality|service|seller|company|brand"
)
_VERBS = {"is", "was", "are", "has", "will", "can"}  # WordNet has each as a noun


def subject_words(reviews: Sequence[Entry], terms: Counter[str], product: str | None) -> set[str]:
    """Keys: that of `product`, or else those of the kinds of thing that the reviews are about; and brands."""
    nouns = aspect_heads(terms)
    step = 1 + sum(len(review.text) for review in reviews) // _SAMPLE
    text = "\n".join(sorted(review.text for review in reviews)[::step])
    if product:
        kinds = {term_key(plain_term(product))}
    else:
        uses: Counter[str] = Counter()
        for word, count in Counter(_WORD.findall(text.lower())).items():
            uses[term_key(word)] += count
        kinds = _pointed_at(text.lower(), uses, nouns)
        kinds |= _leading_kind(uses, terms, kinds)
    listed = _product_words({name for review in reviews for name in review.products}) & nouns
    return kinds | listed | _brands(text, nouns, len(reviews) // step)


def aspect_heads(terms: Iterable[str]) -> set[str]:
    """The terms' last words, less those of common topics."""
    return {word for term in terms if not common_topics().name(word := base_words(term)[-1])}


def _leading_kind(uses: Counter[str], terms: Counter[str], pointed: set[str]) -> set[str]:
    """The commonest word for a kind of product or business, if no aspect is much commoner.

    This finds "app" in a week's reviews of an app, which are too few to say "this app" often, and does not
    in those of a speaker.
    """
    kind = max(sorted(common_topics().kinds), key=uses.__getitem__)
    rivals = pointed | {base_words(term)[-1] for term in terms}
    leads = uses[kind] and 2 * uses[kind] >= max((uses[word] for word in rivals if is_noun(word)), default=0)
    return {kind} if leads and all(uses[kind] >= uses[word] for word in pointed) else set()


def _brands(text: str, nouns: set[str], reviews: int) -> set[str]:
    """The name that the reviews use most, and any other that many of them use.

    A name is mostly capitalised in mid-sentence, or is no English word and seldom follows an article.
    """
    uses, capitals, plain, bare = (Counter[str]() for _ in range(4))
    for (before, word), count in Counter(pairwise([".", *_TOKEN.findall(text)])).items():
        if len(word) > 3 and word.isalpha() and (key := term_key(word.lower())) in nouns:
            uses[key] += count
            capitals[key] += count * (word.istitle() and before.islower())
            plain[key] += count * word.islower()
            bare[key] += count * (before.lower() not in _DETERMINERS)
    names = sorted(
        (-count, word)
        for word, count in uses.items()
        if count >= max(2, _LEADING_BRAND_SHARE * reviews)
        and word not in common_topics().leaders
        and (capitals[word] > plain[word] or (3 * bare[word] > 2 * count and not _is_english(word)))
    )
    return {word for rank, (count, word) in enumerate(names) if not rank or -count >= _BRAND_SHARE * reviews}


def _is_english(word: str) -> bool:
    """Whether the dictionary has it, or both of its halves, as of "legroom"."""
    halves = ((word[:at], word[at:]) for at in range(3, len(word) - 2))
    return bool(parts_of_speech(word)) or any(all(map(parts_of_speech, two)) for two in halves)


def _pointed_at(text: str, uses: Counter[str], nouns: set[str]) -> set[str]:
    """The nouns that often follow "this", as the product does and its parts do not."""
    pointed: Counter[str] = Counter()
    for words, count in Counter(_POINTED.findall(text)).items():
        first, second = map(term_key, words)
        compound = second in nouns and is_noun(second) and _VERBS.isdisjoint(words)  # "this memory card"
        pointed[second if compound else first] += count
    everything = pointed.total()
    return {
        word
        for word in nouns
        for share, rate, least in _THRESHOLDS
        if pointed[word] >= max(least, share * everything, rate * uses[word]) and not _OTHER.fullmatch(word)
    }


def _product_words(names: set[str]) -> set[str]:
    """Brands, which no dictionary has; initials; and a word that three products or more nearly all share."""
    counts = Counter(word for name in names for word in set(base_words(name.lower())) if word.isalpha())
    shared = max(3, 0.75 * len(names))
    initials = {"".join(word[0] for word in name.split() if word.istitle()).lower() for name in names}
    brands = {word for word in counts.keys() | initials if len(word) > 1 and not parts_of_speech(word)}
    return brands | {word for word, count in counts.items() if count >= shared}
