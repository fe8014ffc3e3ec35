"""Telling concrete complaints from general verdicts, threats to leave and requests."""

import re
import tomllib
from collections import Counter
from collections.abc import Collection, Iterable
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from opinionmill.report.mentions import Mention
from opinionmill.report.themes import GENERAL, LEAVING, OVERALL, REQUESTS, UNGROUPED
from opinionmill.report.topics.common import common_topics
from opinionmill.report.topics.terms import term_key
from opinionmill.text.language import ENGLISH
from opinionmill.text.lexical.wordnet import lemma, parts_of_speech

_PRODUCT_TERMS = 8
_WORD = re.compile(r"[^\W\d_]+(?:'[^\W\d_]+)?")
_LOWER_LETTERS = re.sub(rb"[^a-z]", b" ", bytes(range(256)).lower())


@cache
def _vocabulary() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name("vocabulary.toml").read_text(encoding="utf-8"))


@cache
def _pattern(name: str) -> re.Pattern[str]:
    return re.compile(_vocabulary()[name])


@cache
def word_class(*names: str) -> frozenset[str]:
    return frozenset(word for name in names for word in _vocabulary()[name].split())


def words_of(text: str) -> list[str]:
    if text.isascii() and "'" not in text:  # the same, in a third of the time
        return text.encode().translate(_LOWER_LETTERS).decode().split()
    return _WORD.findall(text.lower().replace("’", "'"))


@lru_cache(maxsize=1 << 16)
def stem(word: str) -> str:
    return lemma(term_key(word), "v")


@lru_cache(maxsize=1 << 16)
def is_known(word: str) -> bool:
    """Whether it is an English word, as far as WordNet and the vocabulary tell."""
    listed = word_class("function", "verdicts", "pleas", "dangling", "leading", "pronouns", "unlisted")
    return word in listed or any(parts_of_speech(lemma(word, part)) for part in "nva")


def general_verdicts(mentions: Iterable[Mention]) -> list[list[str]]:
    """Examples, in one group for each term that names the product, there or anywhere."""
    nouns = sorted(
        word_class("products").union(product_terms(one for one in mentions if one.language == ENGLISH))
    )
    return [[pattern.format(noun) for pattern in _vocabulary()["general"]] for noun in nouns]


def general_requests() -> list[list[str]]:
    """Examples, each as a group of its own."""
    return [[text] for text in _vocabulary()["general_requests"]]


def product_terms(mentions: Iterable[Mention]) -> list[str]:
    """The commonest of those that name the product itself."""
    terms = Counter(mention.term for mention in mentions if _is_about_product(mention))
    return sorted(terms, key=lambda term: (-terms[term], term))[:_PRODUCT_TERMS]


def _is_about_product(mention: Mention) -> bool:
    return bool(mention.term) and mention.topic == OVERALL


def content_words(text: str, subjects: Collection[str]) -> list[str]:
    """The words that say what went wrong. `subjects` are the keys of the words for the product itself."""
    empty = word_class("function", "verdicts", "pleas")
    return [word for word in words_of(text) if word not in empty and not _names_product(word, subjects)]


def content_stems(text: str, subjects: Collection[str] = ()) -> frozenset[str]:
    return frozenset(map(stem, content_words(text, subjects)))


def without_asking(request: str) -> str:
    """With spaces in place of "please add" and its like, so that offsets hold."""
    return re.sub(_vocabulary()["asking"], lambda match: " " * len(match[0]), request, flags=re.IGNORECASE)


def without_product(text: str, subjects: set[str]) -> str:
    return " ".join(word for word in words_of(text) if not _names_product(word, subjects))


def _names_product(word: str, subjects: Collection[str]) -> bool:
    key = _noun_key(word)
    return key is None or key in subjects


@lru_cache(maxsize=1 << 16)
def _noun_key(word: str) -> str | None:
    """None for a word that names any product."""
    key = term_key(word.removesuffix("'s"))
    return None if common_topics().name(key) == OVERALL else key


def triage(complaint: Mention, subjects: set[str]) -> str:
    """LEAVING, GENERAL, REQUESTS, or UNGROUPED for a complaint that may belong to a problem.

    In other languages than English, it is for the `Matcher` to tell general verdicts by their meaning.
    """
    if complaint.language != ENGLISH:
        by_kind = {"intent": LEAVING, "request": REQUESTS}.get(complaint.kind, UNGROUPED)
        return by_kind if any(map(str.isalpha, complaint.statement)) else GENERAL
    kind = complaint.kind or next(
        (kind for kind in ("request", "intent") if _pattern(kind).search(complaint.phrase)), ""
    )
    if kind == "intent":
        return LEAVING
    if _pattern("idioms").search(complaint.phrase):
        return GENERAL
    words = content_words(
        complaint.phrase if _is_about_product(complaint) and complaint.phrase else complaint.statement,
        subjects,
    )
    if not (words and (complaint.term or len(words) > 2 or any(map(is_known, words)))):
        return GENERAL
    if kind == "request":
        return GENERAL if word_class("wishes").issuperset(words) else REQUESTS
    return UNGROUPED
