"""Words, stems and stop words, in any language that is written with spaces."""

import re
import runpy
from functools import cache, lru_cache
from importlib.util import find_spec
from pathlib import Path

from opinionmill.report.phrases import plain_spelling
from opinionmill.text.characters import fold

_WORD = re.compile(r"(?:[^\W\d_]|[\u0300-\u036f\u0900-\u0963])+")  # \w leaves out accents and vowel signs
_STEM = 5  # letters
_SPACY_CODES = {"no": "nb", "nn": "nb", "bs": "hr"}


def plain_words(text: str) -> list[str]:
    """In lower case. An apostrophe divides two."""
    return _WORD.findall(plain_spelling(text))


@lru_cache(maxsize=1 << 16)
def truncated(word: str) -> str:
    """A stem that needs no grammar: the first few letters, without accents."""
    return fold(word)[:_STEM]


@cache
def stop_words(language: str) -> frozenset[str]:
    """spaCy's list, also without accents; empty where it has none. Importing spaCy would take seconds."""
    spec = find_spec("spacy")
    assert spec and spec.origin
    file = Path(spec.origin).parent / "lang" / _SPACY_CODES.get(language, language) / "stop_words.py"
    listed = runpy.run_path(str(file))["STOP_WORDS"] if file.is_file() else ()
    return frozenset(form for entry in listed for word in plain_words(entry) for form in (word, fold(word)))
