"""Fit the heads of the report's multilingual encoder: python -m training.multilingual_heads DATA WORK

Both learn from English complaints alone, and carry over to the other languages that the encoder aligns:
a projection into the English encoder's space, and a classifier that mimics the rules for general verdicts.
It needs the `transformer` extra, and three minutes of one core.
"""

import random
import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch

from opinionmill.formats.reviews.accounting import Account
from opinionmill.formats.reviews.sources import read_reviews
from opinionmill.model.model import load
from opinionmill.report.encoders.minilms import WIDTH
from opinionmill.report.encoders.spans import HEADS, Excerpt, SpanEncoder
from opinionmill.report.problems.complaints import distinct_complaints, shuffled
from opinionmill.report.problems.triage import triage
from opinionmill.report.store.intake import take_in
from opinionmill.report.store.sampling import draw_sample
from opinionmill.report.themes import GENERAL, LEAVING, UNGROUPED
from opinionmill.report.topics.assignment import TopicRules
from opinionmill.report.topics.term_sheet import read_sheet
from training.corpora import pools
from training.problem_tuning import businesses

_COMPLAINTS = {"apps": 4500, "health_care": 1000, "air_travel": 1000, "restaurants": 1200}
_OTHER_COMPLAINTS = 600  # from each of the other pools
_PENALTY = 1.0
_HIDDEN, _PASSES, _NOISE = 64, 40, 0.02


def _examples(data: Path) -> Iterator[tuple[Excerpt, Excerpt, bool]]:
    """A complaint as another language's is read, as an English one is, and whether it is set aside."""
    for name, texts in pools(data).items():
        count = _COMPLAINTS.get(name, _OTHER_COMPLAINTS)
        reviews = read_reviews(random.Random(0).sample(texts, min(2 * count, len(texts))))
        sample = draw_sample(take_in(reviews, Account(), load, retag=True, jobs=1), None)
        rules = TopicRules(sample.reviews, sample.mentions, read_sheet({}), None, None)
        negative = [one for one in rules.assign(sample.mentions) if one.polarity == "negative"]
        for mention in negative:
            mention.problem = triage(mention, rules.subjects)
        for complaint in shuffled(distinct_complaints(negative))[:count]:
            mention = complaint.mentions[0]
            (whole,) = distinct_complaints([replace(mention, problem=UNGROUPED)])
            yield whole.excerpt, complaint.excerpt, mention.problem in (GENERAL, LEAVING)
    for business in businesses():
        for problem, wordings in business.items():
            yield from ((Excerpt(text), Excerpt(text), problem == "general") for text in wordings)


def _projection(inputs: np.ndarray, targets: np.ndarray) -> dict[str, np.ndarray]:
    """Ridge regression, stretched back to the targets' spread, so that cosines keep their scale."""
    centre, target_centre = inputs.mean(axis=0), targets.mean(axis=0)
    inputs, targets = inputs - centre, targets - target_centre
    matrix = np.linalg.solve(inputs.T @ inputs + _PENALTY * np.eye(WIDTH), inputs.T @ targets)
    matrix *= targets.std() / (inputs @ matrix).std()
    return {"projection": matrix, "offset": target_centre - centre @ matrix}


def _verdict_classifier(inputs: np.ndarray, labels: np.ndarray) -> dict[str, np.ndarray]:
    """Noise on its inputs stands for the gap between a sentence and its translation."""
    torch.manual_seed(0)
    hidden, output = torch.nn.Linear(2 * WIDTH, _HIDDEN), torch.nn.Linear(_HIDDEN, 1)
    network = torch.nn.Sequential(hidden, torch.nn.ReLU(), output)
    optimiser = torch.optim.AdamW(network.parameters(), 2e-3, weight_decay=0.05)
    rows, targets = torch.tensor(inputs), torch.tensor(labels, dtype=torch.float32)
    for _ in range(_PASSES):
        for batch in torch.randperm(len(rows)).split(256):
            scores = network(rows[batch] + _NOISE * torch.randn(len(batch), 2 * WIDTH))[:, 0]
            optimiser.zero_grad()
            torch.nn.functional.binary_cross_entropy_with_logits(scores, targets[batch]).backward()
            optimiser.step()
    arrays = hidden.weight.T, hidden.bias, output.weight[0], output.bias
    names = "hidden", "hidden_bias", "verdict", "verdict_bias"
    return {name: array.detach().numpy() for name, array in zip(names, arrays, strict=True)}


def main(data: Path, work: Path) -> None:
    if not (file := work / "complaint_vectors.npz").exists():
        foreign, english, labels = zip(*_examples(data), strict=True)
        inputs, targets = SpanEncoder(multilingual=True).means(foreign), SpanEncoder().means(english)
        np.savez(file, inputs=inputs, targets=targets, labels=labels)
    inputs, targets, labels = map(np.load(file).get, ("inputs", "targets", "labels"))
    heads = _projection(inputs.reshape(-1, WIDTH), targets.reshape(-1, WIDTH))
    heads |= _verdict_classifier(inputs.reshape(-1, 2 * WIDTH), labels)
    np.savez(HEADS, **{name: array.astype(np.float16) for name, array in heads.items()})


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:3]))
