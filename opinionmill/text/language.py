"""Each text's language, by CLD2. Plain English does not reach it, and short or sloppy English passes."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from functools import cache

import numpy as np

from opinionmill.text.lexical.lexicon import opinion_lexicon
from opinionmill.text.record import Record
from opinionmill.text.tokens import Tokens

ENGLISH, UNDETERMINED = "en", "und"
# XLM-R's languages that are written with spaces in Latin, Cyrillic or Greek letters or in Devanagari.
SUPPORTED = frozenset(
    """
    af az be bg br bs ca cs cy da de el en eo es et eu fi fr fy ga gd gl ha hi hr hu id is it jv kk ku ky la
    lt lv mg mk mn mr ms ne nl nn no om pl pt ro ru sa sk sl so sq sr su sv sw tl tr uk uz vi xh
    """.split()  # noqa: SIM905
)
ENGLISH_WORDS = frozenset(
    """
    the and it this that with for not very but you have has had my of to is was are were be been they i
    n't 's would will can does did good great bad nice best love like work works from too what when just
    """.split()  # noqa: SIM905
)
_REVIEW_WORDS = """
    about after again all always any back because buy came could day even ever every food get got how its much
    need new now one only other our out please price quality really room should some staff still than thank
    thanks their them there thing time try up us use used using way we well why your battery delivery screen
    money ahead open driver ride rides trip game make many more most far or at by if keep must ones
    """.split()  # noqa: SIM905
# English words that are also native to another language.
_SHARED = frozenset(
    """
    i to is my of was will for has had 's can just bad all we us or at by fine fast die gut hell pain sale mar
    lie lent rape tout ruin genial prefer dull hard warm mal dire lame mad rip sin sins con cons dent dents
    gain lag plus hot pan hang slut mat far most game
    """.split()  # noqa: SIM905
)
# Words that reviewers use in many languages, and that CLD2 would count for English.
_BORROWED = frozenset(
    """
    app apps application applications super top cool bug bugs ok okay simple impossible ideal pro bonus fan
    fans fun wow smart spam update service stable satisfaction restaurant hotel problem
    """.split()  # noqa: SIM905
)
_NO_EVIDENCE = _SHARED | _BORROWED
_FRENCH_NOUNS = frozenset({"service", "experience", "place"})  # English in any other Romance language
# Endings of English words that a Romance language may spell alike.
_LATIN_ENDINGS = (
    "ble",
    "bles",
    "al",
    "or",
    "ion",
    "ile",
    "ure",
    "ine",
    "ive",
    "ate",
    "ite",
    "ute",
    "ude",
    "ide",
)
_FRENCH_ENDINGS = (*_LATIN_ENDINGS, "ant", "ent", "ents", "ions", "ce", "que", "ct")
_SHARED_ENDINGS = {"fr": _FRENCH_ENDINGS} | dict.fromkeys(
    ("es", "pt", "it", "ro", "ca", "gl"), _LATIN_ENDINGS
)
# CLD2 gives misspelt English to rare languages, so the shorter a text, the fewer languages are believed.
_BELIEVED_IN_TWO_WORDS = {"fr", "es", "pt", "it", "de"}
_BELIEVED_IN_A_FEW = _BELIEVED_IN_TWO_WORDS | {
    "nl",
    "sv",
    "da",
    "no",
    "fi",
    "pl",
    "cs",
    "ro",
    "hu",
    "tr",
    "id",
}
_ISO_CODES = {"iw": "he", "jw": "jv", "zh-Hant": "zh", "un": UNDETERMINED}
_PLAIN_SHARE = 0.25  # of a text's words that are English, one beyond doubt, from which CLD2 is not asked
_FEW, _SHORT = 4, 10  # words; one English word of opinion makes a short text English
_LOOKED_AT = 600  # characters
_WORD = re.compile(r"[^\W\d_]+(?:['’][^\W\d_]+)?")
_OTHER_SCRIPT = re.compile(r"[^\W\0-\u036f\u1d00-\u1eff]")


def languages(tokens: Tokens) -> list[str]:
    """Each text's ISO 639 code. One that shows no other language is "en", even if it has no words."""
    words, bounds = tokens.folded, tokens.sentence_starts[tokens.text_starts]

    def marks(test: Callable[[str], bool]) -> np.ndarray:
        return np.fromiter(map(test, words), np.int8, len(words))

    def sums(values: np.ndarray) -> np.ndarray:
        return np.diff(np.concatenate([[0], np.cumsum(values[tokens.ids])])[bounds])

    weights = marks(str.isalpha) - marks(_BORROWED.__contains__)
    for word in np.flatnonzero(marks(str.isascii) == 0).tolist():
        weights[word] = 2 * words[word][0].isalpha()  # one word in another script is enough to ask
    sizes = sums(weights)
    english = sums(marks(_english_words().__contains__))
    english += (english > 0) * sums(marks(_SHARED.__contains__))
    found = [ENGLISH] * len(tokens.texts)
    for text in np.flatnonzero((english < _PLAIN_SHARE * sizes) & (sizes > 1)).tolist():
        found[text] = _language(tokens.texts[text][:_LOOKED_AT])
    return found


def is_supported(code: str) -> bool:
    """Whether the tokeniser and the multilingual teacher can read a language."""
    return code in SUPPORTED


def language_name(code: str) -> str:
    """The English name of a code that `languages` gives."""
    import pycld2

    names = {_ISO_CODES.get(each, each): name.replace("_", " ").title() for name, each in pycld2.LANGUAGES}
    return (names | {UNDETERMINED: "an unknown language", "zh": "Chinese", "nn": "Nynorsk"}).get(code, code)


def not_english(tokens: Tokens) -> np.ndarray:
    return np.array([code != ENGLISH for code in languages(tokens)], bool)


def skip_reason(known: Iterable[str]) -> str:
    """Why a model of these languages skips a text."""
    return "not English" if set(known) == {ENGLISH} else "not in the model's languages"


def set_language(record: Record, language: str, skipped: str | None) -> None:
    """A record with a reason to be skipped loses its opinions."""
    record["language"] = language
    if skipped:
        record["opinions"], record["skipped"] = [], skipped
        if "title" in record:
            record["title"]["opinions"] = []


def _language(text: str) -> str:
    import pycld2

    is_ascii, is_other_script = text.isascii(), False
    if not is_ascii:
        text = unicodedata.normalize("NFKC", text)
        letters = _OTHER_SCRIPT.findall(text)
        is_other_script = len(set(letters)) > 1 and 3 * len(letters) > sum(map(str.isalpha, text))
    words = _WORD.findall(text.lower())
    if is_ascii and len(words) <= _FEW and text.istitle() and len(words) > 2:  # names
        return ENGLISH
    kept = (
        "".join(filter(str.isprintable, text))
        if is_other_script
        else " ".join(word for word in words if word not in _BORROWED)
    )
    reliable, _, ((_, code, _, _), *_) = pycld2.detect(kept, isPlainText=True, bestEffort=True)
    if code == ENGLISH or (len(words) <= _SHORT and _has_english_opinion(words, code)):
        return ENGLISH
    if not is_other_script:
        if len(words) <= 2 and is_ascii and code not in _BELIEVED_IN_TWO_WORDS:
            return ENGLISH
        if code not in _BELIEVED_IN_A_FEW and (len(words) <= _FEW or not reliable or code == "un"):
            return ENGLISH
    return UNDETERMINED if code.startswith("xx") else _ISO_CODES.get(code, code)


def _has_english_opinion(words: list[str], language: str) -> bool:
    """Whether a word is English, and not also `language`'s."""
    if language in _SHARED_ENDINGS:
        words = [
            word for word in words if word in _english_words() or not word.endswith(_SHARED_ENDINGS[language])
        ]
        if not _FRENCH_NOUNS.isdisjoint(words):
            return True
    return any(
        word in _english_words() or (word in opinion_lexicon() and word not in _NO_EVIDENCE) for word in words
    )


@cache
def _english_words() -> frozenset[str]:
    """Common words and words of opinion that are no other language's."""
    opinions = (word for word in opinion_lexicon() if not word.endswith(_FRENCH_ENDINGS))
    return frozenset({*ENGLISH_WORDS, *_REVIEW_WORDS, *opinions} - _NO_EVIDENCE)
