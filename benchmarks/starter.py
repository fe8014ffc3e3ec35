"""The shipped model as it comes: python -m benchmarks.starter DATA_FOLDER [--split dev] [--model M]"""

import argparse
from collections import defaultdict
from pathlib import Path
from statistics import mean

import orjson

import opinionmill
from opinionmill.formats.labels.any_labels import read_labelled
from opinionmill.model.model import Model
from opinionmill.text.record import Opinion, Record
from opinionmill.text.tokens import tokenise
from training import corpora

DOMAINS = {
    "training domains": ("electronics", "beauty", "fashion", "home"),
    "unseen domains": ("book", "grocery"),
}


def behaves(expected: dict[str, str], opinions: list[Opinion]) -> bool:
    """Each named aspect has the expected polarity and no other. "" is no aspect; "none", no opinion."""

    def polarities(head: str) -> set[str]:
        aspects = [(each["aspect"]["text"].split() if each["aspect"] else [""], each) for each in opinions]
        return {each["polarity"] for words, each in aspects if head in words} or {"none"}

    return all(polarities(head) == {polarity} for head, polarity in expected.items())


def sentences_of(texts: list[str]) -> set[tuple[str, ...]]:
    tokens = tokenise(texts)
    return {tuple(filter(str.isalnum, tokens.sentence_words(each))) for each in range(tokens.sentence_count)}


def behaviour(model: Model, path: Path) -> dict[str, list[bool]]:
    """A case is left out if the written training data happens to hold one of its sentences."""
    taught = sentences_of([record["text"] for record in corpora.written()]) - {()}
    cases = [orjson.loads(line) for line in path.read_bytes().splitlines()]
    cases = [case for case in cases if taught.isdisjoint(sentences_of([case["text"]]))]
    by_kind = defaultdict(list)
    for case, record in zip(cases, model.tag(case["text"] for case in cases), strict=True):
        by_kind[case["kind"]].append(behaves(case["expect"], record["opinions"]))
    return by_kind


def invented(model: Model, records: list[Record]) -> float:
    """The share of opinion-free sentences that get an opinion."""
    plain = [record["text"] for record in records if not record["opinions"]]
    return mean(bool(record["opinions"]) for record in model.tag(plain))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--split", default="test")
    parser.add_argument("--model", type=Path)
    options = parser.parse_args()
    model = opinionmill.load(options.model)

    for group, domains in DOMAINS.items():
        files = {domain: options.data / "dmaste" / domain / f"{options.split}.txt" for domain in domains}
        f1s = {
            domain: 100 * opinionmill.evaluate(file, model)["triplets"].f1 for domain, file in files.items()
        }
        print(
            f"{group}: {mean(f1s.values()):.1f} =", ", ".join(f"{name} {f1:.1f}" for name, f1 in f1s.items())
        )
    if options.split != "test":  # the checks below have no dev split
        return
    for path in (options.data / "behaviour.jsonl", Path(__file__).parent / "data" / "behaviour.jsonl"):
        by_kind = behaviour(model, path)
        passed = [result for results in by_kind.values() for result in results]
        weak = [
            f"{kind} {sum(results)}/{len(results)}"
            for kind, results in by_kind.items()
            if mean(results) < 0.7
        ]
        print(f"behaviour: {sum(passed)} of {len(passed)}; weakest:", ", ".join(weak))
    cameras = [
        record for file in sorted((options.data / "cameras").iterdir()) for record in read_labelled(file)
    ]
    print(f"opinion-free camera sentences that get an opinion: {invented(model, cameras):.1%}")


if __name__ == "__main__":
    main()
