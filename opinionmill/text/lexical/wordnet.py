"""Word relations from WordNet 3.0, in a table that training/wordnet_table.py builds.

Words are single, lower-case base forms, with no proper names. Parts of speech are "n", "v", "a" and "r".
"""

import gzip
from functools import cache, lru_cache
from pathlib import Path
from typing import Literal, get_args

TABLE = Path(__file__).parent / "tables" / "wordnet.tsv.gz"

Relation = Literal[
    "synonym",
    "antonym",
    "similar",  # an adjective's similar-to and also-see
    "hypernym",
    "derived",  # a related form in any part of speech: heavy, heaviness
    "pertainym",  # an adjective's noun, an adverb's adjective
    "attribute",  # what an adjective measures (huge, size), and back
    "part",  # a noun's part meronyms: camera, lens
]
# Each line is a word, a part of speech, and then these, each a list split by spaces.
COLUMNS = ("base", "uses", "kinds", "classes", *get_args(Relation))

_ENDINGS = {
    part: [rule.split(">") for rule in rules.split()]
    for part, rules in {
        "n": "s> ies>y ses>s xes>x zes>z ches>ch shes>sh men>man",
        "v": "s> ies>y es> ed>e ed> ing>e ing>",
        "a": "er>e er> est>e est>",
        "r": "",
    }.items()
}


def related(word: str, part: str, relation: Relation) -> list[str]:
    """The words in that relation to the word's three commonest senses, commonest first."""
    return _column(word, part, relation)


def noun_kinds(word: str) -> list[str]:
    """The lexicographer file of each sense of a noun, commonest first: "artifact", "attribute", "food"."""
    return _column(word, "n", "kinds")


def noun_classes(word: str) -> list[str]:
    """For each sense of a noun, by its hypernyms: "part" (a physical thing), "property" or "other"."""
    return _column(word, "n", "classes")


def parts_of_speech(word: str) -> list[str]:
    """Those that the word has, the most used first."""
    return sorted((part for part in _ENDINGS if _uses(word, part)), key=lambda part: -_uses(word, part))


def lemma(word: str, part: str) -> str:
    """The most used base form that the word can be ("batteries", "worse", "broke"), or else the word."""
    forms = [word.removesuffix(ending) + base for ending, base in _ENDINGS[part] if word.endswith(ending)]
    return max([word, *_column(word, part, "base"), *forms], key=lambda form: _uses(form, part))


@lru_cache(maxsize=1 << 16)
def _uses(word: str, part: str) -> int:
    """One more than the word's count in WordNet's tagged texts; zero where it is no base form."""
    return sum(map(int, _column(word, part, "uses")))


def _column(word: str, part: str, name: str) -> list[str]:
    line = _table().get(f"{word} {part}")
    return line.split("\t")[COLUMNS.index(name)].split() if line else []


@cache
def _table() -> dict[str, str]:
    return dict(line.split("\t", 1) for line in gzip.decompress(TABLE.read_bytes()).decode().splitlines())
