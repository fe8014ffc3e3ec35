"""Base forms and word classes, from WordNet and suffix rules."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import cast

from opinionmill.text.lexical import wordnet

Word = tuple[str, str]  # a spelling, and its part of speech as WordNet names it

_PROPERTY_SUFFIXES = ("ness", "ity")
_cached = lru_cache(1 << 17)


@_cached
def singular(word: str) -> str:
    if not word.endswith("s") or word.endswith(("ss", "us", "is")):
        return word
    if wordnet.parts_of_speech(base := wordnet.lemma(word, "n")):
        return base
    return word[:-1] if len(word) > 3 and word[:-1].isalnum() else word


@_cached
def base_form(word: Word) -> str:
    return wordnet.lemma(*word)


def root_form(word: Word) -> str:
    """What "wonderful" and "wonderfully", or "crash" and "crashed", have in common."""
    base = base_form(word)
    if word[1] == "r" and base.endswith("ly"):
        return next(iter(wordnet.related(base, "r", "pertainym")), base[:-2])
    return re.sub("ness$", "", re.sub("iness$", "y", base))


def related_words(word: Word, relation: str) -> list[str]:
    return wordnet.related(base_form(word), word[1], cast(wordnet.Relation, relation))


def keyword_sign(word: Word, keywords: Mapping[str, int]) -> int:
    """1 or -1 where the word or its base form is a keyword, and otherwise 0."""
    return keywords.get(word[0]) or keywords.get(base_form(word), 0)


def is_relational(adjective: str) -> bool:
    """Whether it only says what a thing pertains to, as "optical" does."""
    return bool(wordnet.related(adjective, "a", "pertainym"))


def is_usually_adjective(word: str) -> bool:
    return wordnet.parts_of_speech(singular(word))[:1] not in (["n"], ["v"])


def is_property(noun: str) -> bool:
    """A property, such as size, and not a part, such as a lens."""
    classes = wordnet.noun_classes(noun)[:3] or ["other"]
    return classes[0] != "part" and ("property" in classes or noun.endswith(_PROPERTY_SUFFIXES))
