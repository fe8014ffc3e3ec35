"""`suggest` against random choice: python -m benchmarks.suggest DATA_FOLDER [dev|test]

First, how many of the chosen sentences of labelled real reviews need correcting. Then, what they teach:
each pool is 700 of a corpus's training sentences, whose gold labels stand in for the person. The starter
chooses, and `compact` is trained on the choice. Every one of ASTE's sentences holds an opinion, which real
reviews' do not: that favours random choice.
"""

import random
import sys
import warnings
from pathlib import Path
from statistics import mean, median, stdev

import orjson

import opinionmill
from opinionmill.formats.labels.any_labels import read_labelled
from opinionmill.model.points import point_counts
from opinionmill.text.tokens import tokenise

POOL, POOLS, BUDGETS = 700, 5, (100,)


def misread_share(data: Path) -> None:
    """A sentence is misread where a complaint or a praise is missed or invented."""
    starter, gold = opinionmill.load(), {}
    records = [orjson.loads(line) for line in (data / "real/dev.jsonl").read_bytes().splitlines()]
    for record in records:
        start = 0
        for text in tokenise([record["text"]]).sentence_texts():
            start = record["text"].index(text, start)
            inside = (
                each for each in record["opinions"] if 0 <= each["opinion"]["start"] - start < len(text)
            )
            gold[text] = [each | {"opinion": shifted(each["opinion"], start)} for each in inside]
            start += len(text)
    rows = [{"text": record["text"], "stars": record["fields"].get("stars")} for record in records]
    for name, passages in (("all", starter.tag(list(gold))), ("suggest", opinionmill.suggest(rows, starter))):
        counts = [point_counts(gold[each["text"]], each["opinions"])["points"] for each in passages]
        words = median(len(each["text"].split()) for each in passages)
        print(f"{name}: {mean(len(set(each)) > 1 for each in counts):.0%} misread, median {words} words")
    chosen = opinionmill.suggest(data / "exports/playstore_banks.csv", starter)
    print(f"On the bank export: median {median(len(each['text'].split()) for each in chosen)} words")


def shifted(span: dict, start: int) -> dict:
    return span | {"start": span["start"] - start, "end": span["end"] - start}


def main(data: Path, split: str) -> None:
    starter = opinionmill.load()
    print(f"Triplet F1 on {split}, and words to read: means of {POOLS} pools, and the gain's standard error")
    for corpus in ("14lap", "14res"):
        train, held_out = (read_labelled(data / "aste" / corpus / f"{name}.txt") for name in ("train", split))
        tokens = tokenise([record["text"] for record in train])
        whole = set(tokens.sentence_texts())  # suggest offers sentences, so the gold must be of whole ones
        gold = {record["text"]: record for record in train if record["text"] in whole}
        for budget in BUDGETS:
            scores: dict[str, list[float]] = {"random": [], "suggest": []}
            words: dict[str, list[int]] = {"random": [], "suggest": []}
            for seed in range(POOLS):
                pool = random.Random(seed).sample(sorted(gold), POOL)
                suggested = [passage["text"] for passage in opinionmill.suggest(pool, starter, count=budget)]
                for name, texts in (("random", pool[:budget]), ("suggest", suggested)):
                    model = opinionmill.train([gold[text] for text in texts], random_seed=seed)
                    scores[name].append(100 * opinionmill.evaluate(held_out, model)["triplets"].f1)
                    words[name].append(sum(len(text.split()) for text in texts))
            gains = [ours - theirs for theirs, ours in zip(*scores.values(), strict=True)]
            figures = (f"{name} {mean(scores[name]):.1f} ({mean(words[name]):,.0f} words)" for name in scores)
            gain = f"{mean(gains):+.1f} ± {stdev(gains) / POOLS**0.5:.1f}"
            print(f"{corpus}, {budget} sentences: {', '.join(figures)}; gain {gain}", flush=True)


if __name__ == "__main__":
    warnings.simplefilter("ignore", UserWarning)
    misread_share(Path(sys.argv[1]))
    main(Path(sys.argv[1]), sys.argv[2] if len(sys.argv) > 2 else "test")
