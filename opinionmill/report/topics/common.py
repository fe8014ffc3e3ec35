"""What is known of topics before any review is read."""

import re
import tomllib
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path

from opinionmill.opine.features.implicit import implicit_feature
from opinionmill.report.topics.terms import term_key
from opinionmill.text.lexical.wordnet import parts_of_speech

_COMPLEMENT = re.compile(r" (?:to|than|for|enough|and|at|in|on|with)\b")
_LONGEST_HEAD = 4  # words


@dataclass(frozen=True, slots=True)
class CommonTopics:
    leaders: dict[str, str]  # for each listed term's key, the first key of its group
    names: dict[str, str]  # by leader, for the groups that have one
    patterns: dict[str, re.Pattern[str]]
    figurative: frozenset[str]
    kinds: frozenset[str]  # keys

    def name(self, key: str) -> str | None:
        return self.names.get(self.leaders.get(key, ""))


@cache
def common_topics() -> CommonTopics:
    table = tomllib.loads(Path(__file__).with_name("common_topics.toml").read_text(encoding="utf-8"))
    leaders: dict[str, str] = {}
    names = {}
    for name, terms in [*(("", terms) for terms in table["synonyms"]), *table["named"].items()]:
        keys = [term_key(term) for term in terms.split(", ")]
        leaders |= dict.fromkeys(keys, keys[0])
        if name:
            names[keys[0]] = name
    patterns = {name: re.compile(rf"\b(?:{pattern})\b") for name, pattern in table["implied"].items()}
    kinds = frozenset(map(term_key, table["kinds"].split(", ")))
    return CommonTopics(leaders, names, patterns, frozenset(table["figurative"]), kinds)


@lru_cache(maxsize=1 << 16)
def implied_term(phrase: str) -> str | None:
    """A term for what an opinion is about, where that is a common topic. WordNet's others are often odd."""
    common = common_topics()
    for name, pattern in common.patterns.items():
        if pattern.search(phrase):
            return next(key for key, named in common.names.items() if named == name)
    words = _COMPLEMENT.split(phrase)[0].split()
    if not 0 < len(words) <= _LONGEST_HEAD or parts_of_speech(words[-1])[:1] == ["n"]:
        return None
    feature = implicit_feature(words[-1])  # the head: "big shame" is not about size
    return feature if feature and common.name(term_key(feature)) else None
