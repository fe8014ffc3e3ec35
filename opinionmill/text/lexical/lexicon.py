"""Hu & Liu's opinion lexicon, as `python -m training.lexicon_table` packs it."""

import gzip
from functools import cache
from pathlib import Path

import orjson

TABLE = Path(__file__).parent / "tables" / "lexicon.json.gz"


@cache
def opinion_lexicon() -> dict[str, int]:
    """1 for a positive word and -1 for a negative one."""
    return orjson.loads(gzip.decompress(TABLE.read_bytes()))
