"""A front end and the heads: the part that `compact`, `encoder`, `teacher` and `transformer` share."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from typing import Any, ClassVar, Self

import numpy as np
from threadpoolctl import threadpool_limits

from opinionmill.neural.heads.calibration import AFTER_FINE_TUNING, UNCHANGED, calibrated, fit_calibration
from opinionmill.neural.heads.decoding import Predictions, decode, forward
from opinionmill.neural.heads.fragments import without_fragments
from opinionmill.neural.heads.negation import negated_starts
from opinionmill.neural.heads.pairs import word_cues
from opinionmill.neural.heads.scores import loss_gradient
from opinionmill.neural.layers import Shapes, Weights
from opinionmill.neural.training.optimiser import Adam
from opinionmill.neural.training.schedule import Schedule, SentenceBatch, longest_first
from opinionmill.neural.training.soft_labels import (
    SoftLabel,
    predicted_targets,
    to_soft_labels,
    training_targets,
)
from opinionmill.neural.training.styles import POINTS, rehearsal, style_and_scheme
from opinionmill.neural.training.targets import Scheme, Targets, joined, labelled_targets
from opinionmill.text.language import ENGLISH, is_english_only
from opinionmill.text.tagged import Tagged, align, blank_triplets
from opinionmill.text.tokens import Tokens, tokenise
from opinionmill.text.training_set import State, TrainingSet

Architecture = dict[str, Any]  # a network's sizes, which its file records
# Gives a batch's token vectors and takes their gradient back. With a generator, it is training.
Reader = Callable[
    [SentenceBatch, np.random.Generator | None], tuple[np.ndarray, Callable[[np.ndarray], object]]
]


class Network(ABC):
    batch_tokens: ClassVar[int]  # when tagging
    schedule: Schedule
    seeded_calibration = AFTER_FINE_TUNING  # after a seed, where there is no dev
    dropout = 0.0  # of the front end, in training
    cut_off: ClassVar[float] = 0.33  # the least chance, before calibration, of an opinion that is written

    def __init__(
        self,
        architecture: Architecture,
        weights: dict[str, np.ndarray],
        scheme: Scheme,
        calibration: Sequence[float] = UNCHANGED,
    ) -> None:
        self.architecture = architecture
        self.weights = Weights(weights)
        self.scheme = scheme
        slope, shift = calibration
        self.calibration = (float(slope), float(shift))

    @classmethod
    @abstractmethod
    def start(
        cls,
        scheme: Scheme,
        style: str,
        rng: np.random.Generator,
        variant: str | None,
        languages: Sequence[str] = (ENGLISH,),
    ) -> Self:
        """The network that training starts from."""

    @classmethod
    @abstractmethod
    def from_state(cls, state: State) -> Self: ...

    @abstractmethod
    def reader(self, tokens: Tokens) -> Reader:
        """Prepare the front end for these texts."""

    def leave_english(self, tokens: Tokens) -> bool:
        """Get ready to learn other languages from these texts. Returns whether English is given up."""
        return False

    @classmethod
    def fit(cls, training_set: TrainingSet, variant: str | None) -> Self:
        rng, examples = np.random.default_rng(training_set.random_seed), training_set.examples
        trusted, known = training_set.seed_sentences, examples.tokens.sentence_count
        style, scheme = style_and_scheme(examples, trusted)
        languages = training_set.languages
        network = cls.start(scheme, style, rng, variant, languages)
        if training_set.soft_labels:  # they regularise, and with full dropout the network underfits them
            network.dropout /= 2
        seed, shipped = examples.triplets[examples.triplets["sentence"] < trusted], variant is None
        if shipped and style == POINTS:
            network.schedule = network.schedule.gentle()
        left_english = not is_english_only(languages) and network.leave_english(examples.tokens)
        rehearsed = align(rehearsal(style, scheme, seed) if shipped and not left_english else [])
        schedule = network.schedule
        tokens = tokenise([*examples.tokens.texts, *rehearsed.tokens.texts])
        targets = joined([training_targets(training_set, scheme), labelled_targets(rehearsed, scheme)])
        groups = np.split(np.arange(tokens.sentence_count), [trusted, known])
        batches = schedule.batches(np.diff(tokens.sentence_starts), groups[0], groups[1], groups[2], rng)
        for step in network.learn(tokens, targets, batches, schedule.rate, rng):
            training_set.progress(step, len(batches))
        return network.finished(training_set.dev, cls.seeded_calibration if trusted else network.calibration)

    def finished(self, dev: Tagged | None, calibration: tuple[float, float]) -> Self:
        """The network as its file will hold it, calibrated on `dev` where there is one."""
        network = self.from_state(self.state())
        if dev is not None:
            network.calibration = UNCHANGED
            calibration = fit_calibration(network.predict(dev.tokens), dev, calibration)
        network.calibration = calibration
        return network

    def learn(
        self,
        tokens: Tokens,
        targets: Targets,
        batches: Sequence[np.ndarray],
        rate: float,
        rng: np.random.Generator,
        first_step: int = 0,
    ) -> Iterator[int]:
        """One step for each batch of sentences, at a rate that rises briefly and falls to zero."""
        read, cues, move = self.reader(tokens), word_cues(tokens.words)[tokens.ids], self.optimiser()
        with threadpool_limits(1, "blas"):  # sums must not depend on the number of cores
            for step in range(first_step, len(batches)):
                batch = SentenceBatch.of(tokens, batches[step])
                hidden, backward = read(batch, rng)
                wanted = targets.take(batch.sentences)
                backward(loss_gradient(self.weights, self.scheme, hidden, cues[batch.places], wanted))
                move(rate * min((step + 1) / (0.06 * len(batches)), 1 - step / len(batches)))
                yield step + 1

    def optimiser(self) -> Callable[[float], None]:
        """A function that applies one update at a given rate."""
        return Adam(self.weights).step

    def predictions(self, tokens: Tokens, cut_off: float = 0) -> Iterator[tuple[SentenceBatch, Predictions]]:
        read, cues = self.reader(tokens), word_cues(tokens.words)[tokens.ids]
        lengths = np.diff(tokens.sentence_starts)
        for sentences in longest_first(np.arange(len(lengths)), lengths, self.batch_tokens):
            batch = SentenceBatch.of(tokens, sentences)
            hidden, _ = read(batch, None)
            yield batch, forward(self.weights, self.scheme, hidden, cues[batch.places], batch.bounds, cut_off)

    def predict(self, tokens: Tokens) -> Tagged:
        parts = []
        for batch, predictions in self.predictions(tokens, self.cut_off):
            shifts = tokens.sentence_starts[batch.sentences] - batch.bounds[:-1]
            parts.append(decode(predictions, self.scheme, batch.sentences, shifts, self.cut_off))
        triplets = parts[0] if len(parts) == 1 else np.concatenate([blank_triplets(0), *parts])
        triplets = triplets[np.argsort(triplets["sentence"], kind="stable")]
        if self.scheme.kind:
            triplets = without_fragments(triplets, tokens)
        if self.scheme.whole_negations:
            triplets["opinion_start"] = negated_starts(tokens, triplets)
        triplets["confidence"] = calibrated(triplets["confidence"], self.calibration)
        return Tagged(tokens, triplets, self.scheme.categories)

    def soft_labels(self, tokens: Tokens) -> list[SoftLabel]:
        """Each sentence's probabilities, for another network to learn from."""
        return (
            to_soft_labels(predicted_targets(self.predictions(tokens)), self.scheme)
            if len(tokens.ids)
            else []
        )

    def state(self) -> State:
        settings = {
            "architecture": self.architecture,
            "scheme": self.scheme.settings(),
            "calibration": self.calibration,
        }
        return settings, {name: array.astype(np.float16) for name, array in self.weights.items()}

    @staticmethod
    def checked(arrays: dict[str, np.ndarray], shapes: Shapes) -> dict[str, np.ndarray]:
        """A file's arrays as weights. Compiled code trusts their shapes."""
        weights = {name: arrays[name].astype(np.float32) for name in shapes}
        for name, shape in shapes.items():
            if weights[name].shape != shape or not np.isfinite(weights[name].sum()):
                raise ValueError(f"the array {name!r} does not fit the network")
        return weights
