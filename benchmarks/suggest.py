"""`suggest` against random choice: python -m benchmarks.suggest DATA_FOLDER [dev|test]

Each pool is 700 of a corpus's training sentences, whose gold labels stand in for the person. The starter
chooses, and `compact` is trained on the choice. Every one of ASTE's sentences holds an opinion, which real
reviews' do not: that favours random choice.
"""

import random
import sys
import warnings
from pathlib import Path
from statistics import mean, stdev

import opinionmill
from opinionmill.formats.labels.any_labels import read_labelled
from opinionmill.text.tokens import tokenise

POOL, POOLS, BUDGETS = 700, 5, (100,)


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
    main(Path(sys.argv[1]), sys.argv[2] if len(sys.argv) > 2 else "test")
