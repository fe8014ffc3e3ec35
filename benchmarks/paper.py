"""Jin & Ho's Tables 5 to 7 and Figures 3 and 4: python -m benchmarks.paper DATA_FOLDER [PICTURE]

Each camera is tagged by models trained on the other three. Bootstrapping is the real loop, on Celery workers.
"""

import os
import sys
import tempfile
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

import opinionmill
from opinionmill.formats.labels.any_labels import read_labelled
from opinionmill.hmm.baseline import RuleBaseline
from opinionmill.model.score import Score, evaluate, score
from opinionmill.model.training import fit
from opinionmill.runs.api import discoveries

Scores = dict[str, Score]

BASELINE, BOOTSTRAPPED = "Baseline", "L-HMM+POS+Bootstrapping"
BY_CATEGORY = {f"entities:{name}": f"{name} entities" for name in ("feature", "component", "function")}
ENTITIES = {"entities": "all entities"}
OPINIONS = {"opinion_sentences": "opinion sentences", "entity_orientation": "entity and orientation"}


def score_baseline(gold: list) -> Scores:
    """The rules give no category, so an entity in the right place is granted the right one."""
    predicted = opinionmill.Model("baseline", RuleBaseline(), {}).tag([record["text"] for record in gold])
    for truth, guess in zip(gold, predicted, strict=True):
        aspects = [each["aspect"] for each in truth["opinions"] if each["aspect"]]
        categories = {(aspect["start"], aspect["end"]): aspect["category"] for aspect in aspects}
        for aspect in (each["aspect"] for each in guess["opinions"]):
            aspect["category"] = categories.get((aspect["start"], aspect["end"]), "unknown")
    return score(gold, predicted)


def run_fold(seed: list, gold: list, reviews: Path) -> tuple[dict[str, Scores], list[Scores]]:
    """Each method's scores, and those after each round of bootstrapping, from round 0."""
    model = opinionmill.bootstrap(reviews, seed=seed, paper=True, learner="lhmm:pos")
    rounds = model.provenance["bootstrap"]["rounds"]
    print(f"{len(rounds)} rounds, {sum(each['new'] for each in rounds):,} new sentences", file=sys.stderr)
    curve = [
        evaluate(gold, fit(seed, discoveries(until_round=last), learner="lhmm:pos"))
        for last in range(len(rounds) + 1)
    ]
    methods = {
        BOOTSTRAPPED: evaluate(gold, model),
        "L-HMM+POS": curve[0],
        "L-HMM": evaluate(gold, fit(seed, learner="lhmm:words")),
        BASELINE: score_baseline(gold),
    }
    return methods, curve


def pooled(folds: list[Scores]) -> Scores:
    return {
        name: Score.of(
            *np.sum([(s[name].correct, s[name].predicted, s[name].gold) for s in folds], 0).tolist()
        )
        for name in BY_CATEGORY | ENTITIES | OPINIONS
    }


def print_table(title: str, measures: dict[str, str], results: dict[str, dict[str, Scores]]) -> None:
    print(f"\n{title} (recall / precision / F)\n\n| camera | method | {' | '.join(measures.values())} |")
    print("| --- " * (2 + len(measures)) + "|")
    for camera, methods in results.items():
        for method, scores in methods.items():
            if method != BASELINE or measures is not BY_CATEGORY:
                shares = ((scores[name].recall, scores[name].precision, scores[name].f1) for name in measures)
                cells = (" / ".join(f"{100 * share:.1f}" for share in each) for each in shares)
                print(f"| {camera} | {method} | {' | '.join(cells)} |")


def draw(curves: list[list[Scores]], file: Path) -> None:
    """All four cameras together. A fold that has ended keeps its last score."""
    steps = [
        pooled([curve[min(step, len(curve) - 1)] for curve in curves])
        for step in range(max(map(len, curves)))
    ]
    figure = Figure(figsize=(10, 4), dpi=110, layout="constrained")
    panels = {"Figure 3. Entity extraction": BY_CATEGORY | ENTITIES, "Figure 4. Opinions": OPINIONS}
    for axes, (title, measures) in zip(figure.subplots(1, 2), panels.items(), strict=True):
        for name, label in measures.items():
            axes.plot([100 * scores[name].f1 for scores in steps], marker=".", label=label)
        axes.set(title=title, xlabel="rounds of bootstrapping", ylabel="F", ylim=(0, 100))
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        axes.grid(alpha=0.25)
        axes.legend(frameon=False)
    figure.savefig(file)


def main(data: Path, picture: Path) -> None:
    cameras = {file.stem: read_labelled(file) for file in sorted((data / "cameras").glob("*.jsonl"))}
    results, curves = {}, []
    for name in ("OPINIONMILL_BROKER_URL", "OPINIONMILL_DATABASE_URL"):
        os.environ.pop(name, None)  # these runs do not belong in anyone's cluster
    with tempfile.TemporaryDirectory() as os.environ["OPINIONMILL_HOME"]:
        for camera, gold in cameras.items():
            seed = [record for other, records in cameras.items() if other != camera for record in records]
            results[camera], curve = run_fold(seed, gold, data / "raw" / "cameras.txt")
            curves.append(curve)
    folds = list(results.values())
    results["all four"] = {method: pooled([fold[method] for fold in folds]) for method in folds[0]}
    print_table("Table 5. Entity extraction for each category", BY_CATEGORY, results)
    print_table("Table 6. Entity extraction for all categories", ENTITIES, results)
    print_table("Table 7. Opinion sentences and orientation", OPINIONS, results)
    draw(curves, picture)
    print(f"\nFigures 3 and 4 are in {picture}.")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2] if len(sys.argv) > 2 else "paper.png"))
