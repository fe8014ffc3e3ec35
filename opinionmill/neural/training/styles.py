"""The two styles of label that shipped networks know, and rehearsal, which keeps a seed from erasing them.

*Points* mark every complaint and praise whole, with its kind. *Short spans* mark only opinion words, as
most public corpora do.
"""

import gzip
from dataclasses import replace
from pathlib import Path

import numpy as np
import orjson

from opinionmill.neural.training.targets import Scheme
from opinionmill.text.record import POLARITIES, Passage
from opinionmill.text.tagged import ABSENT, NEGATIVE, POSITIVE, Tagged

POINTS, SHORT_SPANS = "points", "short_spans"
REHEARSAL = Path(__file__).parents[1] / "weights" / "rehearsal.json.gz"  # model-written, by style

_LEAST_TELLING = 50  # sentences; a smaller seed cannot show what its author leaves unmarked
_LONG_SPAN, _LONG_SHARE = 4, 0.15  # tokens; a third of points are so long, and few short spans
_LEAST_SHARE = 0.05  # of a seed's opinions, for it to teach a side unaided


def style_and_scheme(examples: Tagged, seed_sentences: int) -> tuple[str, Scheme]:
    """The heads that suit a seed, and what its model gives.

    A seed that is small or one-sided is taken as more points, so that its model keeps all that it knew.
    """
    seed = examples.triplets[examples.triplets["sentence"] < seed_sentences]
    scheme = Scheme.of(replace(examples, triplets=seed)) if len(seed) else Scheme()
    if scheme.opinion_words and (seed_sentences < _LEAST_TELLING or _lacking_sides(seed)):
        return POINTS, replace(scheme, unnamed_aspects=True, polarities=Scheme().polarities, kind=True)
    scheme = replace(scheme, polarities=tuple(sorted({POSITIVE, NEGATIVE, *scheme.polarities})))
    worded = seed[seed["opinion_start"] != ABSENT]
    long = (worded["opinion_end"] - worded["opinion_start"] >= _LONG_SPAN).sum()
    if scheme.opinion_words and (scheme.kind or long >= _LONG_SHARE * len(worded)):
        return POINTS, replace(scheme, kind=True)
    return SHORT_SPANS, scheme


def rehearsal(style: str, scheme: Scheme, seed: np.ndarray) -> list[Passage]:
    """Shipped texts to learn beside a seed, whose triplets are given, with labels that fit its scheme.

    Points agree with a seed of their style, so all are used. Short spans differ from corpus to corpus, so
    they serve only for a side that the seed lacks.
    """
    lacking = _lacking_sides(seed)
    if style == SHORT_SPANS and not lacking:
        return []
    taught = {POLARITIES[polarity] for polarity in scheme.polarities}
    return [
        passage
        for passage in orjson.loads(gzip.decompress(REHEARSAL.read_bytes()))[style]
        if all(
            each["polarity"] in taught and (each["aspect"] or scheme.unnamed_aspects)
            for each in passage["opinions"]
        )
        and (style == POINTS or any(each["polarity"] in lacking for each in passage["opinions"]))
    ]


def _lacking_sides(seed: np.ndarray) -> set[str]:
    counts = np.bincount(seed["polarity"], minlength=len(POLARITIES))
    return {POLARITIES[side] for side in (POSITIVE, NEGATIVE) if counts[side] < _LEAST_SHARE * len(seed)}
