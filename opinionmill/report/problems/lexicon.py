"""The words by which complaints are compared, beside their vectors."""

from collections.abc import Collection, Iterable

from opinionmill.report.problems.triage import content_stems, stem, without_product, word_class, words_of
from opinionmill.report.words import plain_words, stop_words, truncated

_SHORTEST = 3  # letters of a word that may say something


class EnglishLexicon:
    """`subjects` are the keys of the words for the product itself."""

    def __init__(self, subjects: set[str]) -> None:
        self._subjects = subjects

    def words(self, text: str) -> list[str]:
        return words_of(text)

    def stem(self, word: str) -> str:
        return stem(word)

    def keywords(self, text: str) -> frozenset[str]:
        """The stems of the words that say what went wrong."""
        return content_stems(text)

    def name_stems(self, name: str) -> frozenset[str]:
        """The `keywords`, less those for the product."""
        return content_stems(name, self._subjects)

    def without_product(self, name: str) -> str:
        return without_product(name, self._subjects)


class NeutralLexicon:
    """The same for any mix of `languages`, with no dictionary. `products` are the terms for the product."""

    def __init__(self, languages: Collection[str], products: Iterable[str]) -> None:
        self._empty = frozenset[str]().union(*map(stop_words, languages))
        if "en" in languages:
            self._empty |= word_class("verdicts", "pleas")
        self._products = {self.stem(word) for term in products for word in self.words(term)}

    def words(self, text: str) -> list[str]:
        return plain_words(text)

    def stem(self, word: str) -> str:
        return truncated(word)

    def keywords(self, text: str) -> frozenset[str]:
        words = (word for word in self.words(text) if len(word) >= _SHORTEST and word not in self._empty)
        return frozenset(map(truncated, words))

    def name_stems(self, name: str) -> frozenset[str]:
        return self.keywords(name) - self._products

    def without_product(self, name: str) -> str:
        kept = (word for word in name.split() if self._products.isdisjoint(map(self.stem, self.words(word))))
        return " ".join(kept)


Lexicon = EnglishLexicon | NeutralLexicon
