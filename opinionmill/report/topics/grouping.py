"""Which terms are one topic: plurals, spellings, synonyms, and longer names for the same thing."""

from collections import Counter
from collections.abc import Iterator

from opinionmill.report.topics.common import common_topics
from opinionmill.report.topics.terms import base_words, plain_term, term_key
from opinionmill.text.lexical.wordnet import parts_of_speech, related

OWN_TOPIC = 10  # mentions, from which a longer term stands apart from its parts
_TYPO_ODDS = 5  # a word is this many times commoner than its misspelling
_LONGEST_TERM = 8  # words; a longer span is judged by its last ones
_REMEMBERED = 150_000  # chains
# Last words that add nothing: "sound quality" is "sound".
_LIGHT = {
    "quality",
    "life",
    "feature",
    "function",
    "option",
    "level",
    "process",
    "capability",
    "performance",
    "experience",
}


class Grouping:
    """Each term joins a commoner or shorter one, or founds a topic. `subjects` are keys for the product."""

    def __init__(self, counts: Counter[str], subjects: set[str]) -> None:
        self._leaders, self._names = common_topics().leaders, dict(common_topics().names)
        self._subjects = {self._leaders.get(key, key) for key in subjects}
        self._chains: dict[str, list[str]] = {}
        self._counts: Counter[str] = Counter()
        self._spellings: dict[str, str] = {}  # each key's commonest
        terms = sorted(counts, key=lambda term: (-counts[term], term))
        for term in terms:
            self._counts[term_key(term)] += counts[term]
            self._spellings.setdefault(term_key(term), term)
        self._near: dict[str, str] = {}
        for key, count in self._counts.most_common():
            for cut in _deletions(key) if count >= _TYPO_ODDS else ():
                self._near.setdefault(cut, key)
        for term in sorted(terms, key=lambda term: len(self.chain(term))):
            self._names.setdefault(self.chain(term)[-1], term)

    def name(self, term: str) -> str | None:
        """The name of the term's topic, or None for the product itself."""
        if len(self._chains) > _REMEMBERED:
            self._chains.clear()
        founder = self.chain(term)[-1]
        return None if founder in self._subjects else self._names.get(founder, term)

    def count(self, term: str) -> int:
        return self._counts[term_key(term)]

    def chain(self, term: str) -> list[str]:
        """The term's key, that of the term which it joins, and so on to the topic's own."""
        key = term_key(term)
        if key not in self._chains:
            self._chains[key] = [key, self._leaders.get(key, key)]
            if key not in self._subjects and key not in self._leaders:
                other = self._joins(self._spellings.get(key, term))
                self._chains[key] = [key, *self.chain(other)] if other else [key, key]
        return self._chains[key]

    def _joins(self, term: str) -> str | None:
        words, count = base_words(term), self.count(term)
        if len(words) > 1:
            return self._shorter(words[-_LONGEST_TERM:], count)
        (word,) = words
        if parts_of_speech(word):
            mutual = (
                other for other in _synonyms(word) if word in _synonyms(other) and other not in self._leaders
            )
            return next((other for other in mutual if (self._counts[other], other) > (count, word)), None)
        near = (self._near.get(cut, "") for cut in _deletions(word))
        likely = (
            key for key in near if key[:1] == word[0] and self._counts[key] >= _TYPO_ODDS * max(count, 1)
        )
        return next((self._spellings[key] for key in likely if key != word), None)

    def _shorter(self, words: tuple[str, ...], count: int) -> str | None:
        if "of" in words[1:-1]:  # "quality of the sound" is "sound quality"
            at = words.index("of", 1)
            return plain_term(" ".join((*words[at + 1 :], *words[:at])))
        start, end, last = " ".join(words[:-1]), " ".join(words[1:]), words[-1]
        if last in _LIGHT:
            return last if self._is_subject(start) or _is_adjective(start) else start
        if self._is_subject(last):  # "mobile banking app"
            return last
        if self._is_subject(words[0]) or (_is_adjective(words[0]) and count < OWN_TOPIC):
            return end  # "app design", "new screen"
        parts = () if count >= OWN_TOPIC else (end, last, start, words[0])
        return next((part for part in parts if len(part) > 2 and self.count(part) > count), None)

    def _is_subject(self, term: str) -> bool:
        return self.chain(term)[-1] in self._subjects


def _synonyms(noun: str) -> list[str]:
    """Only the closest, since a wrong join hides a topic and a missed one merely splits it."""
    return related(noun, "n", "synonym")[:1]


def _is_adjective(word: str) -> bool:
    return parts_of_speech(word)[:1] == ["a"] and word not in common_topics().leaders


def _deletions(word: str) -> Iterator[str]:
    """Two words share one of these if a letter is missing, added, wrong or swapped. Short words have none."""
    if 5 <= len(word) <= 30 and word.isalpha():
        yield word
        yield from (word[:at] + word[at + 1 :] for at in range(len(word)))
