"""What reading, accounting and writing cost `tag`: python -m benchmarks.files DATA_FOLDER [PART...]

The reviews are the sentences of raw/electronics.txt, repeated with a number so that all differ. Short reviews
and the fastest learner leave the most to the files' code. The parts are cold, formats, memory,
jobs, growth and language.
"""

import gzip
import os
import subprocess
import sys
import tempfile
import time
import warnings
from collections import Counter
from itertools import cycle, islice
from pathlib import Path

import orjson

import opinionmill
from opinionmill.formats.output.spreadsheets import TABLE_WRITERS
from opinionmill.formats.reviews.sources import read_reviews
from opinionmill.text.language import languages
from opinionmill.text.tokens import tokenise

COLUMNS = {"review_id": str, "review": str, "stars": int, "date": str, "product": str}
# Linux counts a parent's memory in its child's peak, so a small process starts the command.
_MEASURED = """
import os, sys, time
start = time.perf_counter()
_, status, use = os.wait4(os.spawnv(os.P_NOWAIT, sys.executable, [sys.executable, *sys.argv[1:]]), 0)
print(time.perf_counter() - start, use.ru_utime + use.ru_stime, use.ru_maxrss / 1024)
sys.exit(status != 0)
"""


def tag(*arguments: object) -> tuple[float, float, float]:
    """Wall seconds, CPU seconds and peak megabytes of one `opinionmill tag`."""
    command = [sys.executable, "-c", _MEASURED, "-m", "opinionmill", "tag", *map(str, arguments)]
    wall, cpu, peak = map(float, subprocess.run(command, capture_output=True, check=True).stdout.split())
    return wall, cpu, peak


def save(file: Path, sentences: list[str], count: int) -> Path:
    texts = (
        f"{text} {number // len(sentences)}" for number, text in enumerate(islice(cycle(sentences), count))
    )
    rows = (
        [f"r{n}", text, n % 5 + 1, f"2024-05-{n % 28 + 1:02}", f"p{n % 40}"] for n, text in enumerate(texts)
    )
    objects = (orjson.dumps(dict(zip(COLUMNS, row, strict=True))) for row in rows)
    with file.open("wb") as stream:
        if file.suffix == ".txt":
            stream.writelines(f"{text}\n".encode() for text in texts)
        elif file.suffix == ".gz":
            stream.write(gzip.compress("\n".join(texts).encode(), 1))
        elif file.suffix == ".jsonl":
            stream.writelines(line + b"\n" for line in objects)
        elif file.suffix == ".json":
            stream.write(b"[" + b",".join(objects) + b"]")
        else:
            TABLE_WRITERS[file.suffix](stream, COLUMNS, iter(lambda: list(islice(rows, 10_000)), []))
    return file


def growth(sentences: list[str], folder: Path) -> None:
    """Output, time and memory for longer reviews and wider files, with the starter."""
    words, source, output = " ".join(sentences[:20_000]), folder / "grown.csv", folder / "grown_out.csv"
    shapes = [(100, length, 2) for length in (300, 3000, 30_000)] + [(1, 20_000, 2), (1, 200_000, 2)]
    for rows, length, width in [*shapes, *((100, 300, width) for width in (100, 1000, 10_000))]:
        names = ["review", *(f"answer {number}" for number in range(1, width))]
        table = [[words[row * 5000 :][:length], *[row % 5] * (width - 1)] for row in range(rows)]
        with source.open("wb") as stream:
            TABLE_WRITERS[".csv"](stream, dict.fromkeys(names, str), [table])
        _, cpu, peak = tag(source, "--jobs", 1, "-o", output)
        sizes = f"{source.stat().st_size / 1e6:.2f} MB in, {output.stat().st_size / 1e6:.2f} MB out"
        print(
            f"{rows} x {length:,} characters, {width:,} columns: {sizes}, {cpu:.1f} s of CPU, {peak:.0f} MB"
        )


def language(data: Path) -> None:
    """The time to name each review's language, as a share of the starter's, and the commonest languages."""
    model = opinionmill.load()
    for file in [*sorted((data / "exports").iterdir()), data / "rated" / "french_apps.csv"]:
        batches = [batch.column("text") for batch in read_reviews(file).batches()]
        model.find(batches[0][:200])
        naming = tagging = 0.0
        found: Counter[str] = Counter()
        for texts in batches * 3:
            start = time.process_time()
            tokens = tokenise(texts)
            model.learner.predict(tokens).opinions()
            tagged = time.process_time()
            found.update(languages(tokens))
            naming, tagging = naming + time.process_time() - tagged, tagging + tagged - start
        shares = ", ".join(f"{code} {count / found.total():.1%}" for code, count in found.most_common(2))
        print(f"{file.name}: {naming / tagging:.1%} of the starter's time; {shares}")


def main(data: Path, parts: list[str], folder: Path) -> None:
    reviews = (data / "raw" / "electronics.txt").read_text("utf-8").split("\n")
    sentences = [" ".join(sentence.split()) for sentence in tokenise(reviews).sentence_texts()]
    with warnings.catch_warnings(action="ignore"):
        model = opinionmill.train(data / "aste" / "14lap" / "train.txt", learner="lhmm")
    model.save(folder / "lhmm.mill")
    lhmm, out = ("--model", folder / "lhmm.mill"), ("-o", folder / "out.jsonl")
    one = save(folder / "one.txt", sentences, 1)
    tag(one, *lhmm, *out)  # compiles, if that is still to do

    if "cold" in parts:
        for name, options in (("lhmm", lhmm), ("starter", ())):
            wall, cpu, _ = min(tag(one, *options, *out) for _ in range(4))
            print(f"one review, {name}: {wall:.2f} s, {cpu:.2f} s of CPU")
    if "formats" in parts:
        texts = save(folder / "in.txt", sentences, 100_000).read_text("utf-8").splitlines()
        start = time.process_time()
        for first in range(0, len(texts), 4000):
            model.learner.predict(tokenise(texts[first : first + 4000]))
        print(f"100,000 reviews, CPU seconds. Tokeniser and model alone: {time.process_time() - start:.2f}")
        pairs = [(source, "jsonl") for source in ("txt", "txt.gz", "csv", "jsonl", "json", "parquet", "xlsx")]
        for source, target in [*pairs, ("csv", "csv"), ("csv", "parquet"), ("csv", "xlsx")]:
            file = save(folder / f"in.{source}", sentences, len(texts))
            _, cpu, peak = tag(file, *lhmm, "--jobs", 1, "-o", folder / f"out.{target}")
            print(f"  {source} to {target}: {cpu:.2f}, start-up included; {peak:.0f} MB")
    if "growth" in parts:
        growth(sentences, folder)
    if "language" in parts:
        language(data)
    if "memory" in parts:
        for count in (100_000, 1_000_000):
            _, cpu, peak = tag(save(folder / "in.csv", sentences, count), *lhmm, "--jobs", 1, *out)
            print(f"{count:,} reviews, csv to jsonl: {peak:.0f} MB, {cpu:.1f} s of CPU")
    if "jobs" in parts:
        for name, options, count in (("lhmm", lhmm, 1_000_000), ("starter", (), 250_000)):
            file = save(folder / "in.txt", sentences, count)
            (one_wall, one_cpu, _), (two_wall, two_cpu, _) = (
                tag(file, *options, *out, "--jobs", n) for n in (1, 2)
            )
            print(
                f"{name}, {count:,} reviews: 1 job {one_wall:.1f} s ({one_cpu:.1f} of CPU), 2 jobs "
                f"{two_wall:.1f} s ({two_cpu:.1f}): {one_wall / two_wall:.2f} times; "
                f"load {os.getloadavg()[0]:.1f}"
            )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(
            Path(sys.argv[1]),
            sys.argv[2:] or ["cold", "formats", "memory", "jobs", "growth", "language"],
            Path(scratch),
        )
