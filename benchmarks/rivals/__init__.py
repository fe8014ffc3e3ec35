"""Other taggers. Each module has `train(seed, judge, path)` and `load(path)`.

`load` gives a function from texts to records. `judge` gives such a function's F1 on held-out texts, and each
rival chooses its settings by it. None imports more than it needs, since start-up is timed.
"""

from importlib import import_module
from types import ModuleType

RIVALS = {
    "vader": "vader_clauses",
    "nltk": "nltk_hmm",
    "crf-lean": "crf_lean",
    "crf-full": "crf_full",
    "spacy": "spacy_ner",
    "minilm": "minilm_pytorch",
}


def rival(name: str) -> ModuleType:
    return import_module(f"{__name__}.{RIVALS[name]}")
