"""The teacher's beliefs about raw reviews, saved chunk by chunk so that the work can be picked up."""

from dataclasses import asdict
from pathlib import Path

import numpy as np

from opinionmill.formats import container
from opinionmill.neural.heads.lattice import SENTENCE
from opinionmill.neural.network import Network
from opinionmill.neural.training.targets import Targets
from opinionmill.system.atomic import replacing
from opinionmill.text.tokens import Tokens, tokenise
from training import corpora

POOL_SENTENCES = 44_000
CHUNK_SENTENCES = 1000
_LONGEST = 40  # tokens; longer sentences teach less for what they cost


def pool(data: Path) -> list[str]:
    """Distinct sentences in random order. The domains that have no labels come twice as often."""
    rng, places = np.random.default_rng(0), {}
    for domain, reviews in corpora.amazon(data).items():
        tokens = tokenise(reviews)
        pace = 1 if domain in corpora.TRAINING_DOMAINS else 2
        for text, length in zip(tokens.sentence_texts(), np.diff(tokens.sentence_starts), strict=True):
            if 1 < length <= _LONGEST:
                places[text] = rng.random() * tokens.sentence_count / pace
    return sorted(places, key=places.__getitem__)


def label(teacher: Network, sentences: list[str], folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    for first in range(0, len(sentences), CHUNK_SENTENCES):
        path = folder / f"{first:06}.labels"
        if not path.exists():
            texts = sentences[first : first + CHUNK_SENTENCES]
            targets = _soft_targets(teacher, tokenise(texts))
            with replacing(path) as stream:
                stream.write(container.pack({"texts": texts}, asdict(targets)))
            print(f"labelled {first + len(texts)} of {len(sentences)} sentences", flush=True)


def labelled(folder: Path) -> tuple[list[str], Targets]:
    chunks = [container.unpack(path.read_bytes(), str(path)) for path in sorted(folder.glob("*.labels"))]
    texts = [text for header, _ in chunks for text in header["texts"]]
    return texts, joined([Targets(**arrays) for _, arrays in chunks])


def _soft_targets(teacher: Network, tokens: Tokens) -> Targets:
    order, parts = [], []
    for batch, beliefs in teacher.beliefs(tokens):
        order.append(batch.sentences)
        parts.append(
            Targets(
                batch.bounds,
                beliefs.tags.astype(np.float16),
                np.zeros(len(batch.sentences), bool),
                beliefs.spans,
                beliefs.details,
                beliefs.links.astype(np.float16),
                beliefs.spans[beliefs.pairs.max(axis=1), SENTENCE],
            )
        )
    return joined(parts).take(np.concatenate(order).argsort())


def joined(parts: list[Targets]) -> Targets:
    """The parts' sentences, one after another."""
    shifted, sentences, tokens = [], 0, 0
    for part in parts:
        spans = part.spans + np.array([sentences, tokens, tokens, 0], np.int32)
        links = (part.links, part.link_sentences + sentences)
        shifted.append((part.bounds[:-1] + tokens, part.tags, part.partial, spans, part.details, *links))
        sentences, tokens = sentences + len(part.partial), tokens + int(part.bounds[-1])
    bounds, tags, partial, spans, *rest = map(np.concatenate, zip(*shifted, strict=True))
    return Targets(np.append(bounds, tokens), tags, partial, np.asfortranarray(spans), *rest)
