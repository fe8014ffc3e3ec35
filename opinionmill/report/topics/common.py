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
    any_pattern: re.Pattern[str]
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
    any_pattern = re.compile(rf"\b(?:{'|'.join(table['implied'].values())})\b")
    return CommonTopics(leaders, names, patterns, any_pattern, frozenset(table["figurative"]), kinds)


def implied_term(phrase: str) -> str | None:
    """A term for what an opinion is about, where that is a common topic. WordNet's others are often odd."""
    common = common_topics()
    for name, pattern in common.patterns.items() if common.any_pattern.search(phrase) else ():
        if pattern.search(phrase):
            return next(key for key, named in common.names.items() if named == name)
    words = _COMPLEMENT.split(phrase)[0].split()
    # The head decides: "big shame" is not about size.
    return _implied_by(words[-1]) if 0 < len(words) <= _LONGEST_HEAD else None


@lru_cache(maxsize=1 << 16)
def _implied_by(head: str) -> str | None:
    feature = None if parts_of_speech(head)[:1] == ["n"] else implicit_feature(head)
    return feature if feature and common_topics().name(term_key(feature)) else None
