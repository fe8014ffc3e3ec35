"""The paper's two models, and the default, which refines the second."""

from typing import NamedTuple


class Variant(NamedTuple):
    parts_of_speech: bool
    fixed_weights: bool = True  # equation 5 mixes at 0.7, whatever the previous word's count
    lexicon: bool = False  # the back-off also uses the opinion lexicon
    weighs_discoveries: bool = False
    beam: float = 0.0  # see viterbi.decode
    least_confidence: float = 0.0


DEFAULT_VARIANT = "tuned"
VARIANTS = {
    "words": Variant(parts_of_speech=False),
    "pos": Variant(parts_of_speech=True),
    "tuned": Variant(
        parts_of_speech=True,
        fixed_weights=False,
        lexicon=True,
        weighs_discoveries=True,
        beam=0.05,
        least_confidence=0.3,
    ),
}
