"""Hard kinds of sentence: python -m benchmarks.behaviour [--model M]"""

import argparse
from collections import defaultdict
from pathlib import Path
from statistics import mean

import orjson

import opinionmill
from opinionmill.model.model import Model
from opinionmill.text.record import Opinion
from opinionmill.text.tokens import tokenise
from training import corpora

CASES = Path(__file__).parent / "data" / "behaviour.jsonl"
NEAR_COPY = 0.6  # the Jaccard similarity of two sentences' words


def behaves(expected: dict[str, str], opinions: list[Opinion]) -> bool:
    """Each named aspect has the expected polarity and no other.

    "" is no aspect, "*" is any or none, and the polarity "none" forbids an opinion.
    """

    def polarities(head: str) -> set[str]:
        aspects = [(each["aspect"]["text"].split() if each["aspect"] else [""], each) for each in opinions]
        return {each["polarity"] for words, each in aspects if head in (*words, "*")} or {"none"}

    return all(polarities(head) == {polarity} for head, polarity in expected.items())


def word_sets(texts: list[str]) -> set[frozenset[str]]:
    tokens = tokenise(texts)
    return {
        frozenset(filter(str.isalnum, tokens.sentence_words(each))) for each in range(tokens.sentence_count)
    }


def behaviour(model: Model, path: Path) -> dict[str, list[bool]]:
    """A case is left out if one of its sentences is a near-copy of a written training sentence."""
    taught = word_sets([*corpora.written_unlabelled(), *(each["text"] for each in corpora.written("*"))])

    def is_fresh(text: str) -> bool:
        pairs = ((words, other) for words in word_sets([text]) if words for other in taught)
        return all(len(words & other) < NEAR_COPY * len(words | other) for words, other in pairs)

    cases = [case for case in map(orjson.loads, path.read_bytes().splitlines()) if is_fresh(case["text"])]
    by_kind = defaultdict(list)
    for case, record in zip(cases, model.tag([case["text"] for case in cases]), strict=True):
        by_kind[case["kind"]].append(behaves(case["expect"], record["opinions"]))
    return by_kind


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model")
    by_kind = behaviour(opinionmill.load(parser.parse_args().model), CASES)
    passed = [result for results in by_kind.values() for result in results]
    weak = [f"{kind} {sum(each)}/{len(each)}" for kind, each in by_kind.items() if mean(each) < 0.7]
    print(f"behaviour: {sum(passed)} of {len(passed)}; weakest:", ", ".join(weak))


if __name__ == "__main__":
    main()
