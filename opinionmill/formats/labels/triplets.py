"""ASTE and DMASTE lines: `words####[([aspect], [opinion], 'POS'), ...]`, with spans as word numbers."""

import re

from opinionmill.formats.labels.checks import Place, opinion_at, polarity_named
from opinionmill.text.record import Record

MARK = "####["

_SPAN = r"\[\s*(-?\d{1,9}(?:\s*,\s*\d{1,9})*)\s*\]"
_TRIPLET = re.compile(rf"""\s*\(\s*{_SPAN}\s*,\s*{_SPAN}\s*,\s*['"](\w+)['"]\s*\)\s*,?""")


def parse_triplets(line: str) -> Record:
    """ASTE lists every word of a span and DMASTE its first and last, so both are read by their ends."""
    text, mark, labels = line.rpartition(MARK)
    if not mark:
        raise ValueError(f"there is no {MARK}...] after the text")
    words = [match.span() for match in re.finditer(r"\S+", text)]

    def place(listed: str) -> Place | None:
        numbers = [int(number) for number in listed.split(",")]
        if numbers == [-1]:
            return None
        if numbers != sorted(numbers) or numbers[0] < 0 or numbers[-1] >= len(words):
            raise ValueError(f"{numbers} is not a span of the text's {len(words)} words, counted from 0")
        return words[numbers[0]][0], words[numbers[-1]][1]

    opinions, at = [], 0
    while match := _TRIPLET.match(labels, at):
        opinions.append(opinion_at(text, place(match[1]), place(match[2]), polarity_named(match[3])))
        at = match.end()
    if (rest := labels[at:].partition("####")[0].strip()) != "]":
        raise ValueError(
            f"expected a triplet such as ([1, 2], [4], 'POS') or the closing ], not {rest[:40]!r}"
        )
    return {"text": text, "opinions": opinions}
