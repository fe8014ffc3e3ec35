"""Opinion phrases and their polarity, given the features: OPINE's three stages beside PMI++ and Hu++.

    python -m benchmarks.opine.opinions DATA_FOLDER [--split dev] [--no-lexicon]

A phrase is right where its head word lies in a gold opinion of the same feature. Polarity is scored on
the right phrases, neutral gold included. All methods share the rules, the keywords, the hit counts (from
the domain's raw reviews) and the handling of negation: they differ in how a word gets its orientation.
"""

import argparse
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from opinionmill.formats.labels.any_labels import read_labelled
from opinionmill.opine.analysis import opinion_keywords
from opinionmill.opine.features.corpus import Corpus, pmi_difference
from opinionmill.opine.features.noun_phrases import noun_phrase_at
from opinionmill.opine.morphology import keyword_sign, related_words, singular
from opinionmill.opine.opinions.candidates import Candidates, find_candidates
from opinionmill.opine.opinions.orientation import orient
from opinionmill.opine.opinions.selection import orientations, polarities, select
from opinionmill.opine.syntax.dependencies import Parse
from opinionmill.opine.syntax.spacy_parser import parse
from opinionmill.text.tagged import ABSENT, NEGATIVE, NEUTRAL, POSITIVE, align
from opinionmill.text.tokens import tokenise

DOMAINS = {"14res": "restaurants", "14lap": "electronics"}
LEAST_PMI = 0.3  # below this, PMI++ is unsure


def labels_of(signs: np.ndarray) -> np.ndarray:
    return np.select([signs > 0, signs < 0], [POSITIVE, NEGATIVE], NEUTRAL)


def pmi_plus(candidates: Candidates, corpus: Corpus, keywords: Mapping[str, int]) -> np.ndarray:
    """Turney's score for the phrase "word feature", or where that is unsure, for the word."""
    spellings = [spelling for spelling, _ in candidates.vocabulary]
    words = candidates.word_of_use[candidates.use]
    by_word = np.where(candidates.signs, candidates.signs, corpus.orientation_scores(spellings, keywords))
    nouns = np.array([corpus.numbers.get(singular(word), number) for word, number in corpus.numbers.items()])
    heads = np.array([corpus.numbers.get(name.split()[-1], 0) for name in [*candidates.names, "<none>"]])
    wanted = (
        np.array([corpus.numbers[each] for each in spellings])[words] * len(nouns) + heads[candidates.name]
    )
    seen = corpus.ids[:-1].astype(np.int64) * len(nouns) + nouns[corpus.ids[1:]]
    phrases, places = np.unique(wanted, return_inverse=True)
    matched, near = np.flatnonzero(np.isin(seen, phrases)), corpus.keywords_near(keywords)
    hits = [np.bincount(phrases.searchsorted(seen[matched]), each[matched], len(phrases)) for each in near]
    by_phrase = pmi_difference(*hits, *(each.sum() for each in near))[places]
    scores = np.where(
        (np.abs(by_phrase) > 2 * LEAST_PMI) & (candidates.name != ABSENT), by_phrase, by_word[words]
    )
    return labels_of(scores * (np.abs(scores) > LEAST_PMI))


def hu_plus(candidates: Candidates, keywords: Mapping[str, int]) -> np.ndarray:
    """Grow the keywords through WordNet's synonyms and antonyms, in all four parts of speech."""
    known = dict(keywords)
    while True:
        size = len(known)
        for word in candidates.vocabulary:
            if not keyword_sign(word, known):
                votes = sum(known.get(other, 0) for other in related_words(word, "synonym"))
                votes -= sum(known.get(other, 0) for other in related_words(word, "antonym"))
                if votes:
                    known[word[0]] = int(np.sign(votes))
        if len(known) == size:
            signs = np.array([keyword_sign(word, known) for word in candidates.vocabulary])
            return labels_of(signs)[candidates.word_of_use[candidates.use]]


def measure(candidates: Candidates, parsed: Parse, labels: np.ndarray, gold: np.ndarray) -> list[float]:
    waiting = defaultdict(list)
    for triplet in gold:
        waiting[triplet["aspect_start"]].append(triplet)
    chosen, verdicts = select(candidates, parsed, labels, given=True), polarities(candidates, labels)
    right = signed = 0
    for place in chosen:
        head, triplets = (
            candidates.token_of_use[candidates.use[place]],
            waiting[candidates.feature_span[place, 0]],
        )
        for index, triplet in enumerate(triplets):
            if triplet["opinion_start"] <= head < triplet["opinion_end"]:
                right += 1
                signed += triplets.pop(index)["polarity"] == verdicts[place]
                break
    return [100 * right / len(chosen), 100 * right / len(gold), 100 * signed / right]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--split", default="test")
    parser.add_argument("--no-lexicon", action="store_true")
    arguments = parser.parse_args()
    keywords = opinion_keywords(not arguments.no_lexicon)
    table = defaultdict(list)
    for domain, raw in DOMAINS.items():
        gold = align(read_labelled(arguments.data / "aste" / domain / f"{arguments.split}.txt"))
        background = tokenise((arguments.data / "raw" / f"{raw}.txt").read_text("utf-8").split("\n"))
        corpus, parsed = Corpus([gold.tokens, background]), parse(gold.tokens)
        trees = list(parsed.trees())
        features: list[set] = [set() for _ in trees]
        for sentence, start, end, *_ in gold.triplets.tolist():
            if start != ABSENT:
                tree = trees[sentence]
                features[sentence].add(noun_phrase_at(tree, start - tree.first, end - tree.first))
        candidates = find_candidates(parsed, list(map(sorted, features)), keywords)
        methods = {"PMI++": pmi_plus(candidates, corpus, keywords), "Hu++": hu_plus(candidates, keywords)}
        for stage, probabilities in orient(candidates, corpus, keywords)._asdict().items():
            methods[f"OPINE, to the {stage} stage"] = orientations(probabilities)
        for name, labels in methods.items():
            table[name].append(measure(candidates, parsed, labels, gold.triplets))
    print(f"{'precision, recall, polarity':32}", *(f"{name:^19}" for name in (*DOMAINS, "mean")))
    for name, rows in table.items():
        cells = (" ".join(f"{value:5.1f}" for value in row) for row in (*rows, np.mean(rows, 0)))
        print(f"{name:32}", *(f"{cell:19}" for cell in cells))


if __name__ == "__main__":
    main()
