"""What a table's first rows tell about each column: whether it is prose, ticked options or a copy."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

from opinionmill.formats.tables.cells import as_label, as_passage, as_rating, is_placeholder
from opinionmill.text.lexical.language_clues import ENGLISH_WORDS

_LOOKED_AT = 200  # cells of a column
_START = 300  # characters of a cell
_NOT_WORDS = re.compile(
    r"https?://\S*$|[\[{].*[\]}]$|[\W\d_]*$|(?i:true|false)$|\S*[\d@]\S*$"
    r"|(?:USD|GBP|EUR|[$£€¥₹]) ?\d"
)
_REPLY = re.compile(
    r"(hi|hello|dear)\b.{0,40}\b(thank|sorry|we)|thank(s| you)( so much| very much)?,? for (your"
    r"|the (review|feedback)"
    r"|taking|telling|sharing|letting|choosing|staying)|(we('re|’re| are) )?(\w+ )?sorry (to hear|about|for"
    r"|that you)"
    r"|we apologi",
    re.IGNORECASE,
)
_BETWEEN_OPTIONS = re.compile(r"[;,|\n] ?")
_STEM = re.compile(r"(\w{1,4})\w*")


class Contents(dict[str, list[str]]):
    """Each column's cells that are not blank, gathered when first asked for."""

    def __init__(self, rows: Sequence[dict[str, Any]]) -> None:
        self.rows = rows
        self.names = list(dict.fromkeys(name for row in rows for name in row))
        self._answers: dict[str, list[str]] = {}

    def __missing__(self, name: str) -> list[str]:
        return self.setdefault(name, [label for row in self.rows if (label := as_label(row.get(name)))])

    def answers(self, name: str) -> list[str]:
        """Some of a column's cells that are neither blank nor placeholders."""
        if name not in self._answers:
            cells = [
                cell for row in self.rows if (cell := row.get(name)) is not None and type(cell) is not int
            ]
            texts = (
                as_passage(cell).strip() for cell in spread([cell for cell in cells if as_passage(cell)])
            )
            self._answers[name] = [text for text in texts if not is_placeholder(text, among_others=True)]
        return self._answers[name]

    def is_wordy(self, name: str) -> bool:
        """Whether a column holds words, and not numbers, codes, links, prices or ratings."""
        return mostly(self.answers(name), _is_words)

    def is_prose(self, name: str) -> bool:
        return self.is_wordy(name) and mostly(self.answers(name), _is_sentence, 0.2)

    def is_repetitive(self, name: str) -> bool:
        return len(set(self[name])) * 20 < len(self[name])

    def is_reply(self, name: str) -> bool:
        return mostly(self.answers(name), _REPLY.match)

    def is_ticked(self, name: str, *, asks_for_words: bool = False) -> bool:
        """Whether answers are picked from a list, as they recur and are not written as sentences."""
        answers = self.answers(name)
        options = Counter(option for answer in answers for option in _options(answer))
        recurring = sum(count for count in options.values() if count > 1)
        if recurring < 0.7 * options.total() or mostly(
            answers, lambda answer: answer.endswith((".", "!", "?"))
        ):
            return False
        combined = Counter(option for answer in set(answers) for option in _options(answer))
        short = mostly(answers, lambda answer: answer.count(" ") < 3)
        return not asks_for_words or short or max(combined.values(), default=0) > 1

    def is_copy(self, name: str, of: str) -> bool:
        """Whether a column repeats the words of another, as a cleaned text or an excerpt does."""
        pairs = ([as_passage(row.get(one)).lower() for one in (name, of)] for row in spread(self.rows))
        stems = [[set(_STEM.findall(text, 0, 10 * _START)) for text in pair] for pair in pairs if all(pair)]
        return mostly(stems, lambda pair: len(pair[0] & pair[1]) > 0.8 * len(pair[0]), 0.6)


def spread(cells: Sequence[Any]) -> Sequence[Any]:
    return cells[:: len(cells) // _LOOKED_AT + 1]


def mostly(cells: Sequence[Any], test: Callable[[Any], object], share: float = 0.5) -> bool:
    some = spread(cells)
    return sum(map(bool, map(test, some))) > share * len(some)


def _options(answer: str) -> set[str]:
    return set(_BETWEEN_OPTIONS.split(answer[:_START]))


def _is_words(cell: str) -> bool:
    return not _NOT_WORDS.match(cell[:100] + cell[100:][-1:]) and (len(cell) > 40 or as_rating(cell) is None)


def _is_sentence(cell: str) -> bool:
    """Names, addresses and amounts have few words in lower case."""
    words = cell[:_START].split()
    plain = sum(word[0].islower() or (cell.isupper() and word.isalpha()) for word in words)
    if len(words) < 3 or 2 * plain < len(words):
        return (
            not cell.isascii()
            and sum(ord(letter) > 0xE00 and letter.isalpha() for letter in cell[:_START]) > 9
        )
    return len(words) > 4 or not ENGLISH_WORDS.isdisjoint(map(str.lower, words))
