"""A seed for a run that has no labels, made from OPINE's reading of the reviews and the starter's."""

import heapq
import random
from collections.abc import Iterable
from zlib import crc32

from opinionmill.errors import InputError
from opinionmill.formats.labels.checks import overlap
from opinionmill.model.model import load
from opinionmill.opine.analysis import analyse, check_enough
from opinionmill.opine.syntax.spacy_parser import parse
from opinionmill.text.record import Opinion, Record
from opinionmill.text.tokens import tokenise
from opinionmill.text.training_set import Progress

_PARSED_CHARACTERS = 1_000_000  # the other reviews only give hit counts
_BACKGROUND_CHARACTERS = 20_000_000
_MOST_REVIEWS = 200_000
_SENTENCES = 3500
_EMPTY_SHARE = 0.1
_SURE, _DOUBTFUL = 0.75, 0.5  # OPINE's confidence in an opinion that the starter lacks


def make_seed(reviews: Iterable[str], product: str | None, progress: Progress | None = None) -> list[Record]:
    """Sentences of the reviews whose labels the two methods settle, whatever their order."""
    texts = sorted(set(heapq.nsmallest(_MOST_REVIEWS, reviews, key=lambda text: crc32(text.encode()))))
    if not texts:
        raise InputError("OPINE makes a seed only from English reviews. Give a seed, or use the defaults.")
    random.Random(0).shuffle(texts)
    sample = _first(texts, _PARSED_CHARACTERS)
    background = [tokenise(_first(texts[len(sample) :], _BACKGROUND_CHARACTERS))]
    tokens = tokenise(sample)
    check_enough(tokens, background)
    tokens = tokenise(list(dict.fromkeys(tokens.sentence_texts())))
    analysis = analyse(parse(tokens, progress=progress), product, background)
    # Whether the product itself counts as an aspect is left to the starter.
    whole = [name is not None and analysis.features[name].kind == "product" for name in analysis.names]
    analysis.tagged.triplets["confidence"][whole] = 0
    ruled = analysis.tagged.opinions()
    learned = [record["opinions"] for record in load().tag(tokens.texts)]

    judging: list[Record] = []
    empty: list[Record] = []
    for text, by_rule, by_model in zip(tokens.texts, ruled, learned, strict=True):
        if (opinions := reconcile(by_rule, by_model)) is not None:
            (judging if opinions else empty).append({"text": text, "opinions": opinions})
    if not judging:
        raise InputError("These texts hold no opinion that a seed could be made from. Are they reviews?")
    for records in (judging, empty):
        random.Random(0).shuffle(records)
    judging = judging[: int(_SENTENCES * (1 - _EMPTY_SHARE))]
    return judging + empty[: int(len(judging) * _EMPTY_SHARE / (1 - _EMPTY_SHARE))]


def reconcile(by_rule: list[Opinion], by_model: list[Opinion]) -> list[Opinion] | None:
    """One sentence's labels, or None where they cannot be settled.

    The starter is the more precise, and draws spans as people do. OPINE knows the domain's features,
    which the starter often misses or leaves unnamed.
    """
    named = [each for each in by_model if each["aspect"]]
    kept = list(named)
    for each in by_rule:
        if rivals := [other for other in named if overlap(each["aspect"], other["aspect"])]:
            if all(other["polarity"] != each["polarity"] for other in rivals):
                return None
        elif each["aspect"]:
            unnamed = [other for other in by_model if not other["aspect"] and _same_verdict(each, other)]
            if unnamed and each["confidence"]:
                kept.append({**each, "opinion": unnamed[0]["opinion"]})
            elif each["confidence"] >= _SURE:
                kept.append(each)
            elif each["confidence"] >= _DOUBTFUL:
                return None
    if not kept:
        kept = [each for each in by_model if any(_same_verdict(each, other) for other in by_rule)]
        if not kept and (by_rule or by_model):
            return None
    return [
        {"aspect": each["aspect"], "opinion": each["opinion"], "polarity": each["polarity"]} for each in kept
    ]


def _same_verdict(first: Opinion, second: Opinion) -> bool:
    return first["polarity"] == second["polarity"] and overlap(first["opinion"], second["opinion"])


def _first(texts: list[str], characters: int) -> list[str]:
    """As many of the first texts as it takes to pass a size."""
    for count, text in enumerate(texts, 1):
        characters -= len(text)
        if characters <= 0:
            return texts[:count]
    return texts
