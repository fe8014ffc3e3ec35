"""An export of any size: python -m benchmarks.recombined DATA_FOLDER ROWS FILE.csv

Each review is half of one real sentence, half of another, and its row's number, so that no two are alike.
Ratings, dates and products are random.
"""

import random
import sys
from datetime import date, timedelta
from pathlib import Path

from opinionmill.text.tokens import tokenise

_WORDS = range(4, 25)  # in a sentence that is used


def write_recombined(data: Path, rows: int, file: Path) -> None:
    reviews = (data / "raw/restaurants.txt").read_text("utf-8").splitlines()
    sentences = (text.replace('"', '""').split() for text in tokenise(reviews).sentence_texts())
    real = [words for words in sentences if len(words) in _WORDS]
    starts = [" ".join(words[: len(words) // 2]) for words in real]
    ends = [" ".join(words[len(words) // 2 :]) for words in real]
    days = [str(date(2022, 1, 1) + timedelta(day)) for day in range(1000)]
    pick = random.Random(0).choice
    with file.open("w", encoding="utf-8") as stream:
        stream.write("review_id,review,rating,date,product\n")
        stream.writelines(
            f'R{row:09},"{pick(starts)} {pick(ends)} {row}",'
            f"{pick('12345')},{pick(days)},Branch {pick('ABCDEFGH')}\n"
            for row in range(rows)
        )


if __name__ == "__main__":
    write_recombined(Path(sys.argv[1]), int(sys.argv[2]), Path(sys.argv[3]))
