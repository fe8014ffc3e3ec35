"""Which languages a set of sentences can teach."""

from collections.abc import Iterable, Sequence

import numpy as np

from opinionmill.errors import InputError
from opinionmill.model.learner import ENGLISH_LEARNERS, family
from opinionmill.text.language import ENGLISH, is_english_only, is_supported, language_name, languages
from opinionmill.text.tokens import Tokens, tokenise

_LEAST_SHARE = 0.05  # of the tokens
_LEAST_ENGLISH_SHARE, _FEWEST_ENGLISH = 0.005, 20  # shipped weights know English already
_FEWEST_LABELLED = 50  # sentences


def main_languages(codes: Sequence[str], lengths: np.ndarray, fewest: int) -> list[str]:
    """The supported languages with a fair share and the `fewest` sentences, commonest first.

    `codes` and `lengths` have each sentence's language and count of tokens.
    """
    names, numbers, sentences = np.unique(np.array(codes, str), return_inverse=True, return_counts=True)
    shares, english = np.bincount(numbers, lengths) / max(lengths.sum(), 1), names == ENGLISH
    enough = shares >= np.where(english, _LEAST_ENGLISH_SHARE, _LEAST_SHARE)
    enough &= sentences >= np.where(english, min(fewest, _FEWEST_ENGLISH), fewest)
    return [*filter(is_supported, names[enough][np.argsort(-shares[enough], kind="stable")].tolist())]


def reconsidered(texts: Sequence[str], codes: Sequence[str], chosen: Sequence[str]) -> list[str]:
    """The sentences' languages again, now that doubt can be settled for the `chosen` ones but English."""
    foreign, codes = [code for code in chosen if code != ENGLISH], list(codes)
    doubted = [place for place, code in enumerate(codes) if foreign and code not in foreign]
    again = languages(tokenise([texts[place] for place in doubted]), foreign)
    for place, code in zip(doubted, again, strict=True):
        codes[place] = code if code in foreign else codes[place]
    return codes


def seed_languages(tokens: Tokens) -> list[str]:
    """Among a few sentences, a language must have most of them."""
    codes = np.array(languages(tokens), str)[tokens.text_of_sentences()].tolist()
    lengths, fewest = np.diff(tokens.sentence_starts), min(_FEWEST_LABELLED, len(codes) // 2 + 1)
    codes = reconsidered(tokens.sentence_texts(), codes, main_languages(codes, lengths, fewest))
    if chosen := main_languages(codes, lengths, fewest) if codes else [ENGLISH]:
        return chosen
    raise InputError(
        f"The seed is in {language_list({*codes})}. It needs {_FEWEST_LABELLED} sentences, or most of its "
        "own, in a supported language."
    )


def check_can_learn(learner: str, codes: Sequence[str]) -> None:
    if family(learner) in ENGLISH_LEARNERS and not is_english_only(codes):
        foreign = language_list(set(codes) - {ENGLISH})
        raise InputError(f"The {family(learner)} learner reads only English, not {foreign}. Use compact.")


def language_list(codes: Iterable[str]) -> str:
    """As in "English, French and Polish"."""
    *first, last = sorted(map(language_name, codes))
    return f"{', '.join(first)} and {last}" if first else last
