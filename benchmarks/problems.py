"""How well a report finds and counts problems: python -m benchmarks.problems DATA_FOLDER [PART...]

The parts are found, given, topics, banking77 and bertopic; by default all run. The last needs BERTopic.
In place of parts, `french RECORDS` scores a report on rated/french_apps.csv as a French model tagged it.
"""

import csv
import sys
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable
from pathlib import Path
from statistics import fmean

import orjson
from scipy.stats import entropy

from opinionmill import make_report
from opinionmill.formats.reviews.sources import read_reviews
from opinionmill.report.encoders.spans import Excerpt, SpanEncoder
from opinionmill.report.problems.clustering import broad_clusters
from opinionmill.report.report import Report
from opinionmill.report.themes import is_specific
from training.corpora import text_hash

EXPORTS = {"banks": "exports/playstore_banks.csv", "rides": "rated/rides.csv"}
PARTS = ("found", "given", "topics", "banking77", "bertopic")

Gold = dict[str, set[str]]  # each labelled review's problems, by its text
Labels = Iterable[tuple[Hashable, str, str]]  # a review, its text, and one of its labels


def _key(text: str) -> str:
    return " ".join(text.split())


def _f1(one: set, other: set) -> float:
    return 200 * len(one & other) / (len(one) + len(other))


def found_score(labels: Labels, gold: Gold) -> float:
    """The ten commonest gold problems are paired with the thirty commonest labels, best F1 first."""
    distinct = set(labels)
    sizes = Counter(label for _, _, label in distinct)
    ours, theirs = defaultdict(set), defaultdict(set)
    for _, text, label in distinct:
        if _key(text) in gold:
            ours[label].add(_key(text))
    for text, problems in gold.items():
        for problem in problems:
            theirs[problem].add(text)
    wanted = sorted(theirs, key=lambda problem: (-len(theirs[problem]), problem))[:10]
    offered = sorted(sizes, key=lambda label: (-sizes[label], label))[:30]
    pairs = [(_f1(theirs[problem], ours[label]), problem, label) for problem in wanted for label in offered]
    total = 0.0
    while pairs:
        score, problem, label = max(pairs)
        total += score
        pairs = [pair for pair in pairs if pair[1] != problem and pair[2] != label]
    return total / len(wanted)


def given_score(labels: Labels, gold: Gold) -> float:
    """The micro F1 of (review, problem) pairs."""
    ours = {(_key(text), label) for _, text, label in labels if _key(text) in gold}
    return _f1(ours, {(text, problem) for text, problems in gold.items() for problem in problems})


def report_labels(report: Report, column: str) -> Labels:
    for mention in report.mentions():
        label = getattr(mention, column)
        if mention.polarity == "negative" and is_specific(label) and label not in report.new_names:
            yield mention.review.row, mention.review.text, label


def bertopic_labels(export: Path) -> Labels:
    """With its defaults, on the reviews of up to three stars, as the gold is of low-rated ones."""
    from bertopic import BERTopic
    from umap import UMAP

    texts = [review.text for review in read_reviews(export) if review.rating and review.rating <= 3]
    seeded = UMAP(n_neighbors=15, n_components=5, min_dist=0.0, metric="cosine", random_state=0)
    topics, _ = BERTopic(umap_model=seeded).fit_transform(texts)
    return [(row, texts[row], str(topic)) for row, topic in enumerate(topics) if topic >= 0]


def banking77_nmi(data: Path) -> float:
    """Normalised by the mean of the two entropies, with 77 clusters. Queries that fit none are one more."""
    with (data / "problems" / "banking77.csv").open(encoding="utf-8", newline="") as stream:
        texts, intents = zip(*list(csv.reader(stream))[1:], strict=True)
    clusters = broad_clusters(SpanEncoder().vectors(list(map(Excerpt, texts))), len(set(intents))).tolist()
    one, other, joint = (
        entropy(list(Counter(labels).values()))
        for labels in (intents, clusters, zip(intents, clusters, strict=True))
    )
    return 200 * (one + other - joint) / (one + other)


def french_scores(records: Path) -> None:
    """Against model-labelled reviews, whose list is given in French and then in English."""
    labelled = orjson.loads((Path(__file__).parent / "data" / "french_problems.json").read_bytes())
    hashed = {text_hash(text): text for text in (_key(review.text) for review in read_reviews(records))}

    def gold(language: str) -> Gold:
        names = [problem[language][0] for problem in labelled["problems"]]
        return {hashed[key]: {names[place] for place in own} for key, own in labelled["reviews"].items()}

    report = make_report(records)
    print(f"found: {found_score(report_labels(report, 'problem'), gold('fr')):.1f}")
    print(f"left over: {report.summary.left_over.rate:.0%}")
    for language in ("fr", "en"):
        report = make_report(records, problems=dict(problem[language] for problem in labelled["problems"]))
        print(f"given in {language}: {given_score(report_labels(report, 'problem'), gold(language)):.1f}")


def main(data: Path, parts: list[str]) -> None:
    scores: dict[str, list[float]] = defaultdict(list)
    for name, file in EXPORTS.items():
        labelled = orjson.loads((data / "problems" / f"{name}.json").read_bytes())
        gold = {_key(review["text"]): set(review["problems"]) for review in labelled["reviews"]}
        if {"found", "topics"} & set(parts):
            report = make_report(data / file)
            scores["found"].append(found_score(report_labels(report, "problem"), gold))
            scores["topics"].append(found_score(report_labels(report, "topic"), gold))
            scores["left over, %"].append(100 * report.summary.left_over.rate)
        if "given" in parts:
            report = make_report(data / file, problems=labelled["problems"])
            scores["given"].append(given_score(report_labels(report, "problem"), gold))
        if "bertopic" in parts:
            scores["BERTopic"].append(found_score(bertopic_labels(data / file), gold))
    print(f"{'':14}", *(f"{name:>6}" for name in (*EXPORTS, "mean")))
    for name, each in scores.items():
        print(f"{name:14}", *(f"{score:6.1f}" for score in (*each, fmean(each))))
    if "banking77" in parts:
        print(f"banking77 NMI: {banking77_nmi(data):.1f}")


if __name__ == "__main__":
    if len(sys.argv) == 4 and sys.argv[2] == "french":
        french_scores(Path(sys.argv[3]))
    elif len(sys.argv) < 2 or not set(sys.argv[2:]) <= set(PARTS):
        sys.exit(__doc__)
    else:
        main(Path(sys.argv[1]), sys.argv[2:] or list(PARTS))
