"""An opinion's words in one spelling, without their padding."""

import re
from functools import lru_cache

_CONTRACTION = re.compile(r"\b(do|does|did|is|are|was|were|ca|wo|would|could|should|have|has) ?n ?['’`;]?t\b")
_AUXILIARY = re.compile(r"^(?:is|are|was|were)n't\b|^(?:is|are|was|were) not\b")
_PADDING = re.compile(
    r"^(?:(?:a little|a bit|a|an|the|very|really|so(?! far| so)|super|extremely|absolutely|"
    r"quite|pretty|just|totally|incredibly|truly|fairly|highly|definitely|simply|is|are|was|it's|its) )+"
    r"(?=\S)|(?<=\S) (?:it|them|this)$"
)


@lru_cache(maxsize=1 << 16)
def plain_phrase(words: str) -> str:
    """One spelling for "Very good!" and "good", and for "doesnt work" and "does not work"."""
    phrase = " ".join(words.lower().replace("’", "'").split()).strip(".,!?;:\"' ")
    phrase = _CONTRACTION.sub(r"\1n't", phrase)
    phrase = re.sub(r"\b(do|does|did|would|could) not\b", r"\1n't", _AUXILIARY.sub("not", phrase))
    phrase = re.sub(r"\bcan ?not\b", "can't", phrase)
    return _PADDING.sub("", phrase)
