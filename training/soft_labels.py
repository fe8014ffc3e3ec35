"""The teacher's probabilities for raw reviews, saved chunk by chunk so that the work can be picked up."""

import os
from dataclasses import asdict
from pathlib import Path

import numpy as np

from opinionmill.formats import container
from opinionmill.neural.encoders.encodings import STORE_VARIABLE
from opinionmill.neural.frontends.teacher import Teacher
from opinionmill.neural.training.soft_labels import predicted_targets
from opinionmill.neural.training.targets import Targets, joined
from opinionmill.system.atomic import replacing
from opinionmill.text.tokens import tokenise
from training import corpora
from training.multitask import SCHEMES

POOL_SENTENCES = 156_000
CHUNK_SENTENCES = 1000
_LONGEST = 60  # tokens; longer sentences teach less for what they cost
# A source's sentences are spread at random over this much of the pool's order, so small ones come first.
_SPREAD = {
    "written": 0.1,
    "restaurants": 0.1,
    "air_travel": 0.7,
    "health_care": 0.7,
    "games": 1.0,
    "apps": 1.5,
}
_AMAZON_SPREAD = 2.0


def pool(data: Path) -> list[str]:
    """Distinct sentences, less those of the reviews that confidence is fitted on."""
    held_out = {review["text"] for review in corpora.calibration_reviews(data)}
    written = [*corpora.written_unlabelled(), *(each["text"] for each in corpora.written("*"))]
    places: dict[str, float] = {}
    for source, reviews in {"written": written, **corpora.pools(data)}.items():
        tokens = tokenise([review for review in reviews if review not in held_out])
        for text, length in zip(tokens.sentence_texts(), np.diff(tokens.sentence_starts), strict=True):
            if length <= _LONGEST:
                places.setdefault(
                    text, int(corpora.text_hash(text), 16) * _SPREAD.get(source, _AMAZON_SPREAD)
                )
    return sorted(places, key=places.__getitem__)[:POOL_SENTENCES]


def label(sentences: list[str], folder: Path) -> None:
    """Label in both styles those sentences that `folder` does not hold yet."""
    folder.mkdir(exist_ok=True)
    os.environ.setdefault(STORE_VARIABLE, str(folder / "encodings"))  # the two styles share one reading
    teachers = {
        style: Teacher.start(scheme, style, np.random.default_rng(0), None)
        for style, scheme in SCHEMES.items()
    }
    done = {text for header, _ in _chunks(folder) for text in header["texts"]}
    sentences = [sentence for sentence in sentences if sentence not in done]
    for first in range(0, len(sentences), CHUNK_SENTENCES):
        texts = sentences[first : first + CHUNK_SENTENCES]
        tokens = tokenise(texts)
        arrays = {
            f"{style}/{name}": array
            for style, teacher in teachers.items()
            for name, array in asdict(predicted_targets(teacher.predictions(tokens))).items()
        }
        with replacing(folder / f"{len(done) + first:07}-{corpora.text_hash(texts[0])}.labels") as stream:
            stream.write(container.pack({"texts": texts}, arrays))
        print(f"labelled {first + len(texts)} of {len(sentences)} sentences", flush=True)


def labelled(folder: Path, style: str, sentences: int) -> tuple[list[str], Targets]:
    """About so many of the first sentences."""
    chunks = _chunks(folder)[: -(-sentences // CHUNK_SENTENCES)]
    parts = [Targets(**container.under(f"{style}/", arrays)) for _, arrays in chunks]
    return [text for header, _ in chunks for text in header["texts"]], joined(parts)


def _chunks(folder: Path) -> list[tuple[dict, dict[str, np.ndarray]]]:
    return [container.unpack(path.read_bytes(), str(path)) for path in sorted(folder.glob("*.labels"))]
