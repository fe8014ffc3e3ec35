"""Train the starter and the encoder's heads on the teacher's labels and the labelled data together."""

import random
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import numpy as np

from opinionmill import __version__
from opinionmill.model.model import Model
from opinionmill.neural.frontends.compact import Compact
from opinionmill.neural.frontends.encoder import Encoder
from opinionmill.neural.frontends.pretrained import Pretrained
from opinionmill.neural.heads.calibration import UNCHANGED
from opinionmill.neural.layers import random_weights
from opinionmill.neural.training.schedule import shuffled_batches
from opinionmill.neural.training.targets import Scheme, labelled_targets
from opinionmill.text.tagged import align
from opinionmill.text.tokens import tokenise
from training import corpora, soft_labels
from training.variations import varied

Student = TypeVar("Student", bound=Pretrained)


@dataclass(frozen=True)
class Course:
    passes: int
    rate: float
    dropout: float
    variations: int  # sets of varied model-written sentences, which the passes take in turn


def ship_starter(data: Path, labels: Path, vocabulary: dict[str, np.ndarray]) -> None:
    student = _untrained(Compact)
    student.know(**vocabulary)
    teach(student, Course(passes=14, rate=3e-3, dropout=0.2, variations=14), data, labels).save(
        Compact.shipped
    )


def ship_encoder(data: Path, labels: Path) -> None:
    course = Course(passes=5, rate=2e-3, dropout=0.2, variations=1)
    teach(_untrained(Encoder), course, data, labels).save(Encoder.shipped)


def _untrained(learner: type[Student]) -> Student:
    return learner(random_weights(learner.shapes(Scheme()), np.random.default_rng(0)), Scheme())


def teach(student: Pretrained, course: Course, data: Path, labels: Path) -> Model:
    rng, written = np.random.default_rng(0), corpora.written()
    taught_texts, taught = soft_labels.labelled(labels)
    sets = [align(corpora.dmaste(data, "train") + written)]
    sets += [align(varied(written, random.Random(number))) for number in range(course.variations)]
    tokens = tokenise(taught_texts + [text for examples in sets for text in examples.tokens.texts])
    parts = [taught, *(labelled_targets(examples, student.scheme) for examples in sets)]
    ends = np.cumsum([len(part.partial) for part in parts])
    soft, certain, *variations = np.split(np.arange(ends[-1]), ends[:-1])
    passes = [np.concatenate([soft, certain, variations[n % len(variations)]]) for n in range(course.passes)]
    batches = shuffled_batches(passes, np.diff(tokens.sentence_starts), 1000, rng)

    student.dropout = course.dropout
    for step in student.learn(tokens, soft_labels.joined(parts), batches, course.rate, rng):
        if step % 1000 == 0:
            print(f"{type(student).__name__}: step {step} of {len(batches)}", flush=True)
    provenance = {
        "opinionmill": __version__,
        "data": "DMASTE's training splits, Amazon reviews labelled by a teacher, and model-written sentences",
        "teacher_labelled_sentences": len(soft),
    }
    finished = student.finished(align(corpora.dmaste(data, "dev")), UNCHANGED)
    return Model(type(student).__name__.lower(), finished, provenance)
