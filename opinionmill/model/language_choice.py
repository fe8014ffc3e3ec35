"""Which languages a set of sentences can teach."""

from collections.abc import Iterable, Sequence

import numpy as np

from opinionmill.errors import InputError
from opinionmill.model.learner import ENGLISH_LEARNERS, family
from opinionmill.text.language import ENGLISH, is_english_only, is_supported, language_name, languages
from opinionmill.text.tokens import Tokens

_LEAST_SHARE = 0.05  # of the tokens
_LEAST_ENGLISH_SHARE = 0.02  # shipped weights know English already
_FEWEST_LABELLED = 50  # sentences


def main_languages(codes: Sequence[str], lengths: np.ndarray, fewest: int) -> list[str]:
    """The supported languages with a fair share and, but for English, the `fewest` sentences.

    `codes` and `lengths` have each sentence's language and count of tokens.
    """
    names, numbers, sentences = np.unique(np.array(codes, str), return_inverse=True, return_counts=True)
    shares = np.bincount(numbers, lengths) / lengths.sum()
    enough = np.where(
        names == ENGLISH, shares >= _LEAST_ENGLISH_SHARE, (shares >= _LEAST_SHARE) & (sentences >= fewest)
    )
    return [*filter(is_supported, names[enough].tolist())]


def seed_languages(tokens: Tokens) -> list[str]:
    """Among a few sentences, a language must have most of them."""
    codes = np.array(languages(tokens), str)[tokens.text_of_sentences()].tolist()
    fewest = min(_FEWEST_LABELLED, len(codes) // 2 + 1)
    if chosen := main_languages(codes, np.diff(tokens.sentence_starts), fewest) if codes else [ENGLISH]:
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
