"""Training one model, with no broker."""

from collections.abc import Sequence
from itertools import compress
from typing import Any

import numpy as np

from opinionmill import __version__
from opinionmill.errors import InputError
from opinionmill.formats.labels.any_labels import located_records
from opinionmill.formats.labels.checks import Findings, Place, place_of
from opinionmill.formats.reviews.sources import Source
from opinionmill.model.language_choice import check_can_learn, seed_languages
from opinionmill.model.learner import DEFAULT_LEARNER, Learner, learner_class, parse_learner
from opinionmill.model.model import Model, load
from opinionmill.text.language import ENGLISH
from opinionmill.text.language import languages as identify
from opinionmill.text.record import Opinion, Passage
from opinionmill.text.tagged import align
from opinionmill.text.tokens import tokenise
from opinionmill.text.training_set import Progress, TrainingSet


def train(
    seed: Source,
    *,
    dev: Source | None = None,
    learner: str = DEFAULT_LEARNER,
    random_seed: int = 0,
    progress: Progress = lambda done, total: None,
) -> Model:
    """Train on the seed alone. `seed` and `dev` are labelled files in any format, or records."""
    learner_class(learner)  # a wrong name is refused before the files are read
    if random_seed < 0:
        raise InputError(f"The random seed is {random_seed}, and cannot be negative.")
    examples, held_out = passages(seed), () if dev is None else passages(dev)
    return fit(examples, dev=held_out, learner=learner, random_seed=random_seed, progress=progress)


def passages(source: Source) -> list[Passage]:
    """Checked labels for `fit`, each title as a text of its own. Warns of any that `align` would change."""
    located = [
        (where, Passage(text=part["text"], opinions=part["opinions"]))
        for where, record in located_records(source)
        for part in ([record, record["title"]] if "title" in record else [record])
    ]
    labelled, findings = [passage for _, passage in located], Findings()
    for (where, passage), aligned in zip(located, align(labelled).opinions(), strict=True):
        kept = set(map(_places, aligned))
        for aspect, words in map(_places, passage["opinions"]):
            if aspect is None and words is None:
                findings.remark(where, "A label that marks no words is of no use in training")
            elif aspect and (aspect, words) not in kept and (None, words) in kept:
                findings.remark(
                    where, "An aspect outside its opinion's sentence counts as not named in training"
                )
            elif (aspect, words) not in kept:
                findings.remark(where, "In training, a span is fitted to whole words of one sentence")
    findings.settle()
    return labelled


def _places(opinion: Opinion) -> tuple[Place | None, Place | None]:
    return place_of(opinion["aspect"]), place_of(opinion["opinion"])


def fit(
    seed: Sequence[Passage],
    discoveries: Sequence[Passage] = (),
    *,
    dev: Sequence[Passage] = (),
    learner: str = DEFAULT_LEARNER,
    random_seed: int = 0,
    progress: Progress = lambda done, total: None,
    languages: Sequence[str] = (),
) -> Model:
    """Train on checked labels: the seed, and the sentences that a run's workers agreed on.

    A discovery may bring `probabilities`, from `Network.soft_labels`, which networks learn in its place.
    With no `languages`, the model's are those of the texts.
    """
    languages = languages or seed_languages(tokenise([each["text"] for each in (*seed, *discoveries)]))
    check_can_learn(learner, languages)
    family, variant = parse_learner(learner)

    def trained(discoveries: Sequence[Passage], dev: Sequence[Passage], languages: Sequence[str]) -> Learner:
        examples = align([*seed, *discoveries])
        if not len(examples.triplets):
            raise InputError("The seed holds no opinion to learn from.")
        probabilities: list[Any] = [each.get("probabilities") for each in discoveries]
        soft_labels = {text: each for text, each in enumerate(probabilities, len(seed)) if each}
        training_set = TrainingSet(
            examples, len(seed), align(dev) if dev else None, random_seed, progress, soft_labels, languages
        )
        return learner_class(learner).fit(training_set, variant)

    foreign = [code for code in languages if code != ENGLISH]
    if family == DEFAULT_LEARNER and 0 < len(foreign) < len(languages):
        # A network that learns another language loses several points of its English, so English has its own.
        (english, others), (english_dev, other_dev) = (_apart(part, languages) for part in (discoveries, dev))
        teaches = any(passage["opinions"] for passage in (*seed, *english))
        main = trained(english, english_dev, [ENGLISH]) if teaches else load().learner
        foreign_learner = trained(others, other_dev, foreign)
    else:
        main, foreign_learner = trained(discoveries, dev, languages), None
    provenance = {
        "opinionmill": __version__,
        "seed_texts": len(seed),
        "discovered_sentences": len(discoveries),
        "random_seed": random_seed,
    }
    return Model(family, main, provenance, languages, foreign_learner)


def _apart(passages: Sequence[Passage], expected: Sequence[str]) -> tuple[list[Passage], list[Passage]]:
    """The English texts, and the others."""
    english = np.array(identify(tokenise([each["text"] for each in passages]), expected), str) == ENGLISH
    return [*compress(passages, english)], [*compress(passages, ~english)]
