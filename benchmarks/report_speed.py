"""How long a report takes to make and to open.

python -m benchmarks.report_speed long DATA_FOLDER [REVIEWS]  # real, long reviews; then the page in Chromium
python -m benchmarks.report_speed ratio FILE [OPTION...]      # `report` against `tag`
python -m benchmarks.report_speed size FILE [OPTION...]       # `report` alone; then the page
python -m benchmarks.report_speed api FILE                    # `make_report` and its page, twice

benchmarks/recombined.py writes a FILE of any size. Products, dates and ratings are random in both.
"""

import csv
import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from datetime import date, timedelta
from itertools import cycle, islice
from pathlib import Path

from playwright.sync_api import sync_playwright

import opinionmill

# Milliseconds until the frame after an action has been drawn.
_TIMED = """async action => {
    const start = action ? performance.now() : 0;
    if (action === "quotes") document.querySelector("#short button").click();
    if (action === "product") Object.assign(document.getElementById("scope"), {selectedIndex: 1})
        .dispatchEvent(new Event("input", {bubbles: true}));
    if (action === "search") go({page: {search: "price"}, quotes: null});
    await new Promise(drawn => requestAnimationFrame(() => setTimeout(drawn)));
    return performance.now() - start;
}"""


def write_export(data: Path, count: int, file: Path) -> int:
    """Returns the number of words. Where the texts run out, they come again from other reviewers."""
    rng = random.Random(0)
    sources = sorted(path for path in (data / "raw" / "amazon").iterdir() if path.suffix == ".txt")
    texts = [line for path in sources for line in path.read_text(encoding="utf-8").splitlines()]
    rng.shuffle(texts)
    texts = list(islice(cycle(texts), count))
    with file.open("w", newline="", encoding="utf-8") as stream:
        writer = csv.writer(stream)
        writer.writerow(["reviewer", "review", "product", "rating", "date"])
        for number, text in enumerate(texts):
            day = date(2022, 1, 1) + timedelta(rng.randrange(1000))
            writer.writerow(
                [f"user {number}", text, f"Model {int(rng.expovariate(0.05))}", rng.randint(1, 5), day]
            )
    return sum(len(text.split()) for text in texts)


def measure(*arguments: object) -> tuple[float, float]:
    """Run a command of ours, print its figures, and return its wall time and CPU time."""
    started = time.monotonic()
    process = subprocess.Popen([sys.executable, "-m", "opinionmill", *map(str, arguments)])
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{arguments[0]} failed.")
    wall, cpu = time.monotonic() - started, usage.ru_utime + usage.ru_stime
    print(
        f"{arguments[0]}: {wall:.1f} s, {cpu:.1f} s of CPU, largest process {usage.ru_maxrss / 1000:.0f} MB"
    )
    return wall, cpu


def long(folder: Path, data: str, count: str = "10000") -> None:
    print(f"{write_export(Path(data), int(count), folder / 'export.csv'):,} words")
    size(folder, folder / "export.csv")


def size(folder: Path, *arguments: object) -> None:
    measure("report", *arguments, "-o", page := folder / "report.html")
    print(f"page: {page.stat().st_size / 1e6:.1f} MB", flush=True)
    time_page(page)


def ratio(folder: Path, *arguments: str) -> None:
    tag = measure("tag", *arguments, "-o", folder / "tagged.jsonl")
    report = measure("report", *arguments, "-o", folder / "report.html")
    print(f"report takes {report[0] / tag[0]:.2f} times as long, and {report[1] / tag[1]:.2f} times the CPU")


def api(folder: Path, file: str) -> None:
    for call in ("first", "second"):
        started = time.process_time()
        opinionmill.make_report(file).save(folder / "report.html")
        print(f"{call} call: {time.process_time() - started:.2f} s of CPU")


def time_page(file: Path) -> None:
    times: dict[str, list[tuple[float, float]]] = {"": [], "product": [], "quotes": [], "search": []}
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for _ in range(5):
            page = browser.new_page()
            session = page.context.new_cdp_session(page)
            session.send("Performance.enable")
            page.goto(file.as_uri())
            used = 0.0
            for action, taken in times.items():
                wall = page.evaluate(_TIMED, action)
                metrics = session.send("Performance.getMetrics")["metrics"]
                before, used = used, next(one["value"] for one in metrics if one["name"] == "ThreadTime")
                taken.append((wall, 1000 * (used - before)))
            page.close()
    for action, taken in times.items():
        wall, cpu = map(statistics.median, zip(*taken, strict=True))
        print(f"{action or 'open'}: {wall:.0f} ms, {cpu:.0f} ms of the page's CPU (medians of five)")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (long, size, ratio, api)}
    if len(sys.argv) < 3 or sys.argv[1] not in parts:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as temporary:
        parts[sys.argv[1]](Path(temporary), *sys.argv[2:])
