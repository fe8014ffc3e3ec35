"""The data that shipped weights may learn from, and the dev splits that they are chosen on."""

from pathlib import Path

from opinionmill.formats.labels.any_labels import read_labelled
from opinionmill.text.record import Record

TRAINING_DOMAINS = ("electronics", "beauty", "fashion", "home")


def dmaste(data: Path, split: str) -> list[Record]:
    return [
        record
        for domain in TRAINING_DOMAINS
        for record in read_labelled(data / "dmaste" / domain / f"{split}.txt")
    ]


def written(pattern: str = "**/*.jsonl") -> list[Record]:
    """The model-written, model-labelled sentences."""
    files = sorted((Path(__file__).parent / "sentences").glob(pattern))
    return [record for file in files for record in read_labelled(file)]


def amazon(data: Path) -> dict[str, list[str]]:
    """Unlabelled reviews, by domain."""
    files = sorted((data / "raw" / "amazon").glob("*.txt"))
    return {file.stem: file.read_text("utf-8").splitlines() for file in files}
