"""The paper's second pruning rule: a sentence about another model holds no opinion of this one."""

import re

import numpy as np

from opinionmill.text.tagged import Tagged

# The paper's pattern, on whole words. It keeps hyphens, as in DMC-LS70S.
_MODEL_NUMBER = re.compile(r"(?<![\w-])[A-Z][A-Z-]*\d+[A-Za-z]*(?!\w)")
# Formats, ports and settings that the pattern also matches.
_NOT_A_MODEL = re.compile(r"(mp|usb|iso|ddr|hdmi|wpa|sata|hdr|ipx?|cr|id)\d+[a-z]?|m4[av]|f\d\d?|h26\d")


def without_other_models(tagged: Tagged, model_name: str) -> Tagged:
    """Drop the opinions of sentences that name a model number, unless they also name the reviewed one."""
    tokens, triplets = tagged.tokens, tagged.triplets
    own = {_plain(word) for word in model_name.split() if any(map(str.isdigit, word))} | {_plain(model_name)}
    sentences = tokens.sentence_texts()
    others = [
        sentence
        for sentence in np.unique(triplets["sentence"]).tolist()
        if _names_only_others(sentences[sentence], own)
    ]
    return Tagged(tokens, triplets[~np.isin(triplets["sentence"], others)], tagged.categories)


def _names_only_others(sentence: str, own: set[str]) -> bool:
    numbers = [_plain(number) for number in _MODEL_NUMBER.findall(sentence)]
    numbers = [number for number in numbers if not _NOT_A_MODEL.fullmatch(number)]
    return bool(numbers) and not any(
        name.endswith(number) or number.endswith(name) for number in numbers for name in own
    )


def _plain(name: str) -> str:
    return "".join(filter(str.isalnum, name.lower()))
