"""Tag a file of reviews, one a line: python -m benchmarks.rivals NAME MODEL INPUT OUTPUT"""

import gc
import sys
from itertools import islice
from pathlib import Path

import orjson

from benchmarks.rivals import rival

name, model, source, target = sys.argv[1:]
tag = rival(name).load(Path(model))
gc.freeze()
gc.set_threshold(200_000)  # as our own command does
with Path(source).open(encoding="utf-8") as lines, Path(target).open("wb") as output:
    while texts := [line.rstrip("\n") for line in islice(lines, 500)]:
        output.writelines(orjson.dumps(record, option=orjson.OPT_APPEND_NEWLINE) for record in tag(texts))
