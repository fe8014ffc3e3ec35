"""How long a report takes to make and to open: python -m benchmarks.report_speed DATA_FOLDER [REVIEWS]

The texts are real. Their products, dates and ratings are random, so that every section has work to do.
"""

import csv
import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
from datetime import date, timedelta
from itertools import cycle, islice
from pathlib import Path

from playwright.sync_api import sync_playwright

# Milliseconds until the frame after an action has been drawn.
_TIMED = """async action => {
    const start = action ? performance.now() : 0;
    if (action === "quotes") document.querySelector("#short button").click();
    if (action === "product") Object.assign(document.getElementById("scope"), {selectedIndex: 1})
        .dispatchEvent(new Event("input", {bubbles: true}));
    if (action === "search") go({page: {search: "battery"}, quotes: null});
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


def main(data: Path, count: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        export, page_file = Path(folder, "export.csv"), Path(folder, "report.html")
        words = write_export(data, count, export)
        command = [sys.executable, "-m", "opinionmill", "report", export, "-o", page_file]
        _, status, usage = os.wait4(subprocess.Popen(command).pid, 0)
        if status:
            sys.exit("The report failed.")
        print(f"{count:,} reviews, {words:,} words: {usage.ru_utime + usage.ru_stime:.1f} s of CPU")
        print(f"peak memory {usage.ru_maxrss / 1024:.0f} MB, page {page_file.stat().st_size / 1e6:.1f} MB")
        time_page(page_file)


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
    main(Path(sys.argv[1]), int(sys.argv[2]) if len(sys.argv) > 2 else 100_000)
