"""Train the starter and the `encoder` learner's network on the teacher's labels and the labelled data."""

import random
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from opinionmill.neural.frontends.compact import Compact
from opinionmill.neural.frontends.encoder import Encoder
from opinionmill.neural.frontends.pretrained import Pretrained
from opinionmill.neural.heads.lattice import OPINION, ROLE, SENTENCE, START, STOP
from opinionmill.neural.heads.scores import head_shapes
from opinionmill.neural.layers import random_weights
from opinionmill.neural.training.schedule import shuffled_batches
from opinionmill.neural.training.styles import POINTS, SHORT_SPANS
from opinionmill.neural.training.targets import Targets, joined, labelled_targets
from opinionmill.text.record import Passage
from opinionmill.text.tagged import align
from opinionmill.text.tokens import tokenise
from training import corpora, soft_labels
from training.multitask import SCHEMES, Task, learn_together, ship
from training.variations import varied
from training.word_vectors import VECTOR_WIDTH

# The share of varied texts that get other aspects. A point's polarity often depends on its aspect.
_SWAPPED = {POINTS: 0.0, SHORT_SPANS: 0.6}


@dataclass(frozen=True)
class Hyperparameters:
    learner: type[Pretrained]
    architecture: dict[str, int]
    taught_sentences: dict[str, int]  # by style: how many of the teacher's
    passes: dict[str, int]
    variations: int  # sets of varied model-written texts; each of the first passes takes one
    rate: float
    dropout: float
    batch_tokens: int


STARTER = Hyperparameters(
    Compact,
    {
        "vector_width": VECTOR_WIDTH,
        "subword_bits": 15,
        "word_width": 128,
        "memory": 48,
        "width": 96,
        "pair_width": 64,
    },
    taught_sentences={POINTS: soft_labels.POOL_SENTENCES, SHORT_SPANS: 40_000},
    passes={POINTS: 10, SHORT_SPANS: 4},
    variations=10,
    rate=3e-3,
    dropout=0.1,
    batch_tokens=1500,
)
ENCODER = Hyperparameters(
    Encoder,
    {"word_width": 192, "memory": 128, "width": 192, "pair_width": 64},
    taught_sentences={POINTS: 25_000, SHORT_SPANS: 10_000},
    passes={POINTS: 3, SHORT_SPANS: 3},
    variations=0,
    rate=2e-3,
    dropout=0.2,
    batch_tokens=1000,
)


def ship_student(
    settings: Hyperparameters, data: Path, labels: Path, vocabulary: dict[str, np.ndarray]
) -> None:
    rng, architecture = np.random.default_rng(0), settings.architecture
    weights = random_weights(settings.learner.shapes(architecture, SCHEMES[POINTS]), rng)
    heads = random_weights(
        head_shapes(architecture["width"], architecture["pair_width"], SCHEMES[SHORT_SPANS]), rng
    )
    tasks = []
    for style, arrays in {POINTS: weights, SHORT_SPANS: weights | heads}.items():
        student = settings.learner(architecture, arrays, SCHEMES[style])
        student.dropout = settings.dropout
        if isinstance(student, Compact):
            student.know(**vocabulary)
        tasks.append(_task(student, style, settings, data, labels, rng))
    for step, steps in learn_together(tasks, settings.rate):
        if step % 2000 == 0:
            print(f"{settings.learner.__name__}: step {step} of {steps}", flush=True)
    provenance = {
        "data": "Reviews labelled by the teacher, and the teacher's own training data",
        "teacher_labelled_sentences": len(
            soft_labels.labelled(labels, POINTS, settings.taught_sentences[POINTS])[0]
        ),
    }
    ship(tasks[0].network, heads, data, provenance, settings.learner.shipped)


def _task(
    student: Pretrained,
    style: str,
    settings: Hyperparameters,
    data: Path,
    labels: Path,
    rng: np.random.Generator,
) -> Task:
    texts, taught = soft_labels.labelled(labels, style, settings.taught_sentences[style])
    written = corpora.written(style)
    adopted = _complete_as_points(corpora.written(SHORT_SPANS), texts, taught) if style == POINTS else []
    written += adopted
    sets = [align(corpora.labelled(data, style) + adopted)]
    sets += [
        align(varied(written, random.Random(number), _SWAPPED[style]))
        for number in range(settings.variations)
    ]
    tokens = tokenise(texts + [text for examples in sets for text in examples.tokens.texts])
    parts = [taught, *(labelled_targets(examples, student.scheme) for examples in sets)]
    ends = np.cumsum([len(part.partial) for part in parts])
    soft, certain, *variations = np.split(np.arange(ends[-1]), ends[:-1])
    passes = [
        np.concatenate([soft, certain, *variations[number : number + 1]])
        for number in range(settings.passes[style])
    ]
    batches = shuffled_batches(passes, np.diff(tokens.sentence_starts), settings.batch_tokens, rng)
    return Task(student, tokens, joined(parts), batches)


def _complete_as_points(passages: list[Passage], texts: list[str], taught: Targets) -> list[Passage]:
    """Those texts with short spans in which the teacher suspects no point that their labels leave out.

    Their labels know the polarity of hard constructions better than the teacher does.
    """
    examples, numbers = align(passages), {text: number for number, text in enumerate(texts)}
    tokens = examples.tokens
    marked = np.zeros(len(tokens.ids), bool)
    for start, end in examples.triplets[["opinion_start", "opinion_end"]].tolist():
        marked[start:end] = True
    places = np.array([numbers.get(text, -1) for text in tokens.sentence_texts()])
    complete = places >= 0
    sentences, read = np.flatnonzero(complete), taught.take(places[complete])
    for span in read.spans[read.spans[:, ROLE] == OPINION]:
        sentence = sentences[span[SENTENCE]]
        shift = tokens.sentence_starts[sentence] - read.bounds[span[SENTENCE]]
        complete[sentence] &= marked[span[START] + shift : span[STOP] + shift].any()
    incomplete = set(tokens.text_of_sentences()[~complete].tolist())
    return [passage for number, passage in enumerate(passages) if number not in incomplete]
