"""Pack the model-written texts that training on a seed rehearses."""

import gzip

import orjson

from opinionmill.neural.training.styles import REHEARSAL
from training import corpora
from training.multitask import SCHEMES

_TEXTS = 2500  # of each style, at most


def ship_rehearsal() -> None:
    texts = {
        style: sorted(corpora.written(style), key=lambda each: corpora.text_hash(each["text"]))[:_TEXTS]
        for style in SCHEMES
    }
    REHEARSAL.write_bytes(gzip.compress(orjson.dumps(texts), mtime=0))
