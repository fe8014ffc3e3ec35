"""What became of every row: used, empty, a duplicate, or skipped for its language."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from itertools import compress
from typing import Self

import numpy as np

from opinionmill.formats.reviews.duplicates import identities
from opinionmill.formats.reviews.leanings import RatedText, with_leanings
from opinionmill.formats.reviews.sources import Batch, Review, Reviews
from opinionmill.formats.tables.cells import is_placeholder
from opinionmill.system.hash_table import KeySet
from opinionmill.text.language import (
    ENGLISH,
    UNDETERMINED,
    is_supported,
    language_name,
    languages,
    skip_reason,
)
from opinionmill.text.tokens import tokenise

_STORED = ("read", "empty", "duplicate", "no_opinion")
_MANY_ROWS, _MANY_SHARE = 1000, 0.02
_NAMED = 4  # languages that a message names


class Fate(IntEnum):
    USED = 0
    EMPTY = 1
    DUPLICATE = 2
    SKIPPED = 3  # in a language that is not read


@dataclass
class Account:
    """Each row is counted once. `no_opinion` is for whoever tags to count, among the used rows.

    `languages` are those whose rows are used, where the account itself reads the reviews.
    """

    read: int = 0
    empty: int = 0
    duplicate: int = 0
    no_opinion: int | None = None
    used_languages: Counter[str] = field(default_factory=Counter)
    skipped_languages: Counter[str] = field(default_factory=Counter)
    languages: Collection[str] = field(default=(ENGLISH,), compare=False)
    _seen: KeySet = field(default_factory=KeySet, init=False, repr=False, compare=False)

    @property
    def used(self) -> int:
        return self.read - self.empty - self.duplicate - self.skipped

    @property
    def skipped(self) -> int:
        return self.skipped_languages.total()

    @property
    def skip_reason(self) -> str:
        """What the skipped rows are: "not English", or "not in the model's languages"."""
        return skip_reason({ENGLISH, *self.used_languages} - self.skipped_languages.keys())

    def name_skipped(self, chosen: Callable[[str], bool] = bool) -> str:
        """The commonest of the chosen languages that were skipped: "French (4,434), Spanish (16)"."""
        counts = sorted((-count, code) for code, count in self.skipped_languages.items() if chosen(code))
        named = [f"{language_name(code)} ({-count:,})" for count, code in counts[:_NAMED]]
        rest = -sum(count for count, _ in counts[_NAMED:])
        return ", ".join([*named, *[f"others ({rest:,})"] * (rest > 0)])

    def skipped_advice(self) -> str:
        """Where many rows were skipped: their languages, and how to read those that can be read."""
        if self.skipped < min(_MANY_ROWS, _MANY_SHARE * (self.read - self.empty)):
            return ""
        lines = []
        if readable := self.name_skipped(is_supported):
            lines.append(
                f"Skipped: {readable}. `--model teacher` reads them, slowly; "
                "`opinionmill bootstrap --reviews FILE` makes a fast model for the file's main languages."
            )
        if others := self.name_skipped(lambda code: not is_supported(code) and code != UNDETERMINED):
            lines.append(f"Not supported by any model: {others}.")
        return "\n".join(lines)

    def distinct_texts(self, reviews: Reviews) -> Iterator[str]:
        """Each text once, whoever wrote it. A title is a text of its own."""
        return (text for _, text, _ in self._distinct(reviews))

    def rated_texts(self, reviews: Reviews) -> Iterator[RatedText]:
        """The same texts with their leanings. A column of pros or cons is a text of its own."""
        return (rated for found in self._distinct(reviews) for rated in with_leanings(*found))

    def _distinct(self, reviews: Reviews) -> Iterator[tuple[Review, str, str]]:
        for batch, rows in reviews.batched():
            texts = batch.column("text") + batch.column("title")
            keys = ["" if is_placeholder(text) else text.strip() for text in texts]
            hashes = np.fromiter(map(hash, keys), np.int64, len(keys))  # that of "" is 0
            new = (hashes != 0) & ~self._seen.add(hashes)
            codes, skipped = self._languages(batch)
            self.count(blank_rows(batch), ~new.reshape(2, -1).any(0), codes, skipped)
            found = zip(2 * list(rows), texts, 2 * codes, strict=True)
            yield from compress(found, (new & ~np.tile(skipped, 2)).tolist())

    def fates(self, reviews: Reviews) -> Iterator[tuple[Review, Fate]]:
        """Every row, and what becomes of it."""
        for batch, rows in reviews.batched():
            fates = self.count(blank_rows(batch), self.repeated(batch, reviews), *self._languages(batch))
            yield from zip(rows, map(Fate, fates.tolist()), strict=True)

    def repeated(self, batch: Batch, reviews: Reviews, keys: np.ndarray | None = None) -> np.ndarray:
        """Whether each row of a batch of `reviews` was met before. `keys` are its `identities`, if known."""
        keys = identities(batch) if keys is None else keys
        if reviews.copies is None:
            return self._seen.add(keys)
        copied = reviews.copies.repeated(batch)
        return copied | self._seen.add(np.where(copied, 0, keys))

    def forget_rows(self) -> None:
        """Free what `repeated` remembers, once the last row is read."""
        self._seen = KeySet()

    def count(
        self, empty: np.ndarray, repeated: np.ndarray, codes: Sequence[str], skipped: np.ndarray
    ) -> np.ndarray:
        """Count a batch's rows, given their languages and which are in one that is not read. Their fates."""
        fates = np.select([empty, skipped, repeated], [Fate.EMPTY, Fate.SKIPPED, Fate.DUPLICATE], Fate.USED)
        self.read += len(fates)
        self.empty += int(np.count_nonzero(fates == Fate.EMPTY))
        self.duplicate += int(np.count_nonzero(fates == Fate.DUPLICATE))
        self.used_languages.update(compress(codes, (fates == Fate.USED).tolist()))
        self.skipped_languages.update(compress(codes, (fates == Fate.SKIPPED).tolist()))
        return fates

    def narrow(self, languages: Collection[str]) -> None:
        """Count the used rows in any other language as skipped."""
        self.languages = languages
        for code in self.used_languages.keys() - set(languages):
            self.skipped_languages[code] += self.used_languages.pop(code)

    def counts(self) -> dict[str, int]:
        """The figures as they are stored. Those of several accounts may be added up."""
        return {
            **{name: getattr(self, name) or 0 for name in _STORED},
            **{f"used {code}": count for code, count in self.used_languages.items()},
            **{f"skipped {code}": count for code, count in self.skipped_languages.items()},
        }

    @classmethod
    def from_counts(cls, counts: Mapping[str, int]) -> Self:
        account = cls(**{name: int(counts.get(name, 0)) for name in _STORED})  # type: ignore[arg-type]
        by_fate = {"used": account.used_languages, "skipped": account.skipped_languages}
        for name, count in counts.items():
            fate, _, code = ("skipped und" if name == "not_english" else name).partition(" ")  # as in 0.2
            if fate in by_fate and count:
                by_fate[fate][code] += int(count)
        return account

    def _languages(self, batch: Batch) -> tuple[list[str], np.ndarray]:
        """Each row's language, which is that of its text or else its title, and whether it is not read."""
        pairs = zip(batch.column("text"), batch.column("title"), strict=True)
        codes = languages(
            tokenise([text if text.strip() else title for text, title in pairs]), self.languages
        )
        return codes, ~np.isin(codes, list(self.languages))


def blank_rows(batch: Batch) -> np.ndarray:
    pairs = zip(batch.column("text"), batch.column("title"), strict=True)
    return np.array([is_placeholder(text) and is_placeholder(title) for text, title in pairs])
