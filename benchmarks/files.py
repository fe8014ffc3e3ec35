"""What `tag` costs, by size and by format: python -m benchmarks.files DATA_FOLDER [PART...]

The parts are sizes, formats, growth, teacher, discover and language. The reviews are short and distinct (see
recombined.py), which leaves the most to the files' code. The first three use the starter.
"""

import csv
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import orjson

from benchmarks.recombined import write_recombined
from opinionmill.formats.output.spreadsheets import TABLE_WRITERS
from opinionmill.formats.reviews.sources import read_reviews
from opinionmill.text.language import languages
from opinionmill.text.tokens import tokenise

_IN_PYTHON = (
    "import sys, pathlib, opinionmill; opinionmill.load(*sys.argv[2:]).tag(pathlib.Path(sys.argv[1]))"
)
_DISCOVER_IN_PYTHON = "import sys, opinionmill; opinionmill.discover(sys.argv[1], 'restaurant', jobs=1)"
_LANGUAGE_OF_FILE = {
    "rated/restaurants.csv": "en",
    "rated/health_care.csv": "en",
    "rated/french_apps.csv": "fr",
    "languages/czech_train.jsonl": "cs",
    "languages/polish_hotels_raw.txt": "pl",
}
# Linux counts a parent's memory in its child's peak, so a small process starts the command.
_MEASURED = """
import os, sys, time
start = time.perf_counter()
_, status, use = os.wait4(os.spawnv(os.P_NOWAIT, sys.executable, [sys.executable, *sys.argv[1:]]), 0)
print(time.perf_counter() - start, use.ru_utime + use.ru_stime, use.ru_maxrss / 1024)
sys.exit(status != 0)
"""


def measured(*arguments: object) -> tuple[float, float, float]:
    """Wall seconds, CPU seconds and peak megabytes of one Python process."""
    command = [sys.executable, "-c", _MEASURED, *map(str, arguments)]
    wall, cpu, peak = map(float, subprocess.run(command, capture_output=True, check=True).stdout.split())
    return wall, cpu, peak


def tag(source: Path, suffix: str = "jsonl", jobs: int = 1, model: str = "") -> tuple[float, float, float]:
    (output := source.with_name(f"out.{suffix}")).unlink(missing_ok=True)
    chosen = ("--model", model) if model else ()
    return measured("-m", "opinionmill", "tag", source, *chosen, "--jobs", jobs, "-o", output)


def show(name: str, figures: tuple[float, float, float]) -> None:
    print("{}: {:.2f} s, {:.2f} s of CPU, {:.0f} MB".format(name, *figures), flush=True)


def sizes(data: Path, folder: Path) -> None:
    source = folder / "in.csv"
    for count in (1, 1000, 1_000_000):
        write_recombined(data, count, source)
        show(f"{count:,} reviews, the command", one := tag(source))
        show(f"{count:,} reviews, model.tag", measured("-c", _IN_PYTHON, source))
    show("the command with two jobs", two := tag(source, jobs=2))
    print(f"Two jobs are {one[0] / two[0]:.2f} times as fast as one; load {os.getloadavg()[0]:.1f}")


def formats(data: Path, folder: Path) -> None:
    write_recombined(data, 100_000, source := folder / "in.csv")
    with source.open(encoding="utf-8", newline="") as stream:
        header, *rows = csv.reader(stream)
    for suffix in ("jsonl", "csv", "parquet", "xlsx"):
        show(f"{len(rows):,} reviews, csv to {suffix}", tag(source, suffix))
    for suffix in ("jsonl", "parquet", "xlsx"):
        show(f"from {suffix}", tag(save(folder / f"in.{suffix}", header, rows)))
    pairs = [[pro[1], con[1]] for pro, con in zip(rows[::2], rows[1::2], strict=True)]
    show("the same texts as pros and cons", tag(save(source, ["pros", "cons"], pairs)))


def save(file: Path, header: list[str], rows: list[list]) -> Path:
    with file.open("wb") as stream:
        if file.suffix == ".jsonl":
            stream.writelines(orjson.dumps(dict(zip(header, row, strict=True))) + b"\n" for row in rows)
        else:
            TABLE_WRITERS[file.suffix](stream, dict.fromkeys(header, str), [rows])
    return file


def growth(data: Path, folder: Path) -> None:
    """Output, time and memory for longer reviews and wider files."""
    words = " ".join((data / "raw" / "electronics.txt").read_text("utf-8")[:1_000_000].split())
    for rows, length, width in ((100, 300, 2), (100, 30_000, 2), (1, 200_000, 2), (100, 300, 10_000)):
        names = ["review", *(f"answer {number}" for number in range(1, width))]
        table = [[words[row * 5000 :][:length], *[row % 5] * (width - 1)] for row in range(rows)]
        figures = tag(source := save(folder / "in.csv", names, table), "csv")
        into, out = (file.stat().st_size / 1e6 for file in (source, folder / "out.csv"))
        show(
            f"{rows} x {length:,} characters, {width:,} columns, {into:.2f} MB in, {out:.2f} MB out", figures
        )


def teacher(data: Path, folder: Path) -> None:
    for count in (1, 100):
        write_recombined(data, count, source := folder / "in.csv")
        show(f"{count:,} reviews, the command", tag(source, model="teacher"))
        show(f"{count:,} reviews, model.tag", measured("-c", _IN_PYTHON, source, "teacher"))


def discover(data: Path, folder: Path) -> None:
    for count in (1000, 10_000):
        write_recombined(data, count, source := folder / "in.csv")
        options = "--product", "restaurant", "--jobs", 1, "-o", folder / f"found{count}.jsonl"
        show(f"{count:,} reviews, the command", measured("-m", "opinionmill", "discover", source, *options))
        show(f"{count:,} reviews, discover()", measured("-c", _DISCOVER_IN_PYTHON, source))


def language(data: Path, _: Path) -> None:
    """The share of a file that is named as its language, by an English model and by one of that language."""
    for name, code in _LANGUAGE_OF_FILE.items():
        texts = [review.text for review in read_reviews(data / name) if review.text.strip()]
        tokens, start = tokenise(texts), time.process_time()
        by_english = languages(tokens).count(code) / len(texts)
        each = (time.process_time() - start) / len(tokens.ids)
        by_own = languages(tokens, [code]).count(code) / len(texts)
        print(f"{name}: {len(texts):,} texts, {by_english:.2%}, {by_own:.2%}; {each * 1e9:,.0f} ns a token")


PARTS = {part.__name__: part for part in (sizes, formats, growth, teacher, discover, language)}

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        tag(save(Path(scratch, "in.csv"), ["review"], [["A good lens"]]))  # compiles, if that is still to do
        for name in sys.argv[2:] or PARTS:
            PARTS[name](Path(sys.argv[1]), Path(scratch))
