"""The workers' votes on a shard: for each sentence, a hash of its text and tags from each of them."""

import hashlib
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import orjson

from opinionmill.model.model import Model
from opinionmill.neural.encoders.encodings import rereading
from opinionmill.neural.network import Network
from opinionmill.neural.training.soft_labels import SoftLabel
from opinionmill.text.record import Opinion
from opinionmill.text.tokens import tokenise

_BATCH = 500  # sentences between reports of progress


class Vote(NamedTuple):
    digest: str  # of the text and its tags
    opinions: list[Opinion]
    probabilities: SoftLabel | None = None  # a neural worker's soft labels


Ballot = tuple[int, list[Vote]]  # a sentence's place in its shard, and the votes on it


def vote(text: str, opinions: list[Opinion], probabilities: SoftLabel | None = None) -> Vote:
    """Equal tags give equal hashes, whatever their order and confidence."""
    if len(opinions) > 1:
        opinions = sorted(opinions, key=tags_of)
    content = b"\0".join([text.encode(), *map(tags_of, opinions)])
    return Vote(hashlib.blake2b(content, digest_size=8).hexdigest(), opinions, probabilities)


def cast(
    models: Sequence[Model],
    sentences: dict[int, str],
    quorum: int,
    strict: bool,
    probabilities: bool = False,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> list[Ballot]:
    """Have each model in turn tag the sentences whose fate is still open.

    A sentence is closed once a quorum agrees. In a `strict` vote, which is the paper's, it is also closed
    once none can, and a model that finds no opinion casts no vote.
    """
    ballots: dict[int, list[Vote]] = {place: [] for place in sentences}
    undecided = list(sentences)
    for turn, model in enumerate(models):
        for start in range(0, len(undecided), _BATCH):
            progress(turn * len(undecided) + start, len(models) * len(undecided))
            places = undecided[start : start + _BATCH]
            readings = _read(model, [sentences[place] for place in places], probabilities)
            for place, (opinions, soft_labels) in zip(places, readings, strict=True):
                if opinions or not strict:
                    ballots[place].append(vote(sentences[place], opinions, soft_labels))
        if still_to_vote := len(models) - turn - 1:
            reach = still_to_vote if strict else quorum
            undecided = [place for place in undecided if 0 < quorum - _lead(ballots[place]) <= reach]
    return [(place, votes) for place, votes in ballots.items() if votes]


def storable(ballots: list[Ballot]) -> list[Any]:
    """Ballots as JSON takes them."""
    return [(place, list(map(tuple, votes))) for place, votes in ballots]


def stored_ballots(rows: list[Any]) -> Iterator[Ballot]:
    return ((place, list(map(Vote._make, votes))) for place, votes in rows)


@rereading()
def _read(
    model: Model, texts: list[str], probabilities: bool
) -> Iterator[tuple[list[Opinion], SoftLabel | None]]:
    """Each text's opinions and, if wanted, its soft label. A text that is not one sentence has none."""
    tokens, learner = tokenise(texts), model.learner
    labels: list[SoftLabel | None] = [None] * len(texts)
    if probabilities and isinstance(learner, Network):
        by_sentence, bounds = learner.soft_labels(tokens), pairwise(tokens.text_starts.tolist())
        labels = [by_sentence[first] if stop == first + 1 else None for first, stop in bounds]
    return zip(learner.predict(tokens).opinions(), labels, strict=True)


def _lead(votes: list[Vote]) -> int:
    """The size of the largest party."""
    return len(votes) if len(votes) < 2 else max(Counter(each.digest for each in votes).values())


def tags_of(opinion: Opinion) -> bytes:
    return orjson.dumps(
        (opinion["aspect"], opinion["opinion"], opinion["polarity"]), option=orjson.OPT_SORT_KEYS
    )
