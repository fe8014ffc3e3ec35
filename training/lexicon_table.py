"""Pack the opinion lexicon: python -m training.lexicon_table DATA."""

import gzip
import sys
from pathlib import Path

import orjson

from opinionmill.text.lexical.lexicon import TABLE


def build(data: Path) -> None:
    def words(name: str) -> set[str]:
        lines = (data / "opinion_lexicon" / f"{name}-words.txt").read_text("latin-1").splitlines()
        return {line for line in lines if line and not line.startswith(";")}

    positive, negative = words("positive"), words("negative")
    signs = {word: 1 if word in positive else -1 for word in sorted(positive ^ negative)}
    TABLE.write_bytes(gzip.compress(orjson.dumps(signs), mtime=0))


if __name__ == "__main__":
    build(Path(sys.argv[1]))
