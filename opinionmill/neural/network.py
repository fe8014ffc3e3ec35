"""A front end and the heads: the part that `compact`, `encoder` and `transformer` share."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np
from threadpoolctl import threadpool_limits

from opinionmill.neural.heads.calibration import AFTER_FINE_TUNING, UNCHANGED, calibrated, fit_calibration
from opinionmill.neural.heads.decoding import Predictions, decode, forward
from opinionmill.neural.heads.pairs import word_cues
from opinionmill.neural.heads.scores import loss_gradient
from opinionmill.neural.layers import Weights
from opinionmill.neural.training.optimiser import Adam
from opinionmill.neural.training.schedule import Schedule, longest_first
from opinionmill.neural.training.targets import Scheme, Targets, labelled_targets
from opinionmill.text.tagged import Tagged, blank_triplets
from opinionmill.text.tokens import Tokens, ranges
from opinionmill.text.training_set import State, TrainingSet


@dataclass(frozen=True, slots=True)
class Batch:
    """Some sentences, longest first, laid end to end."""

    sentences: np.ndarray
    bounds: np.ndarray  # each sentence's first token, within the batch
    places: np.ndarray  # each token's number in the whole

    @classmethod
    def of(cls, tokens: Tokens, sentences: np.ndarray) -> Self:
        starts = tokens.sentence_starts[sentences]
        lengths = tokens.sentence_starts[sentences + 1] - starts
        bounds = np.zeros(len(sentences) + 1, np.int32)
        np.cumsum(lengths, out=bounds[1:])
        return cls(sentences, bounds, ranges(starts, lengths))


# Gives a batch's token vectors and takes their gradient back. With a generator, it is training.
Reader = Callable[[Batch, np.random.Generator | None], tuple[np.ndarray, Callable[[np.ndarray], object]]]


class Network(ABC):
    batch_tokens: ClassVar[int]  # when tagging
    schedule: ClassVar[Schedule]
    least_chance: ClassVar[float] = 0.25  # of a triplet that is written, before calibration

    def __init__(
        self, weights: dict[str, np.ndarray], scheme: Scheme, calibration: Sequence[float] = UNCHANGED
    ) -> None:
        self.weights = Weights(weights)
        self.scheme = scheme
        slope, shift = calibration
        self.calibration = (float(slope), float(shift))

    @classmethod
    @abstractmethod
    def start(cls, scheme: Scheme, rng: np.random.Generator, variant: str | None) -> Self:
        """The network that training starts from."""

    @classmethod
    @abstractmethod
    def from_state(cls, state: State) -> Self: ...

    @abstractmethod
    def reader(self, tokens: Tokens) -> Reader:
        """Prepare the front end for these texts."""

    @classmethod
    def fit(cls, training_set: TrainingSet, variant: str | None) -> Self:
        rng, examples = np.random.default_rng(training_set.random_seed), training_set.examples
        scheme = Scheme.of(examples)
        network = cls.start(scheme, rng, variant)
        batches = cls.schedule.batches(
            np.diff(examples.tokens.sentence_starts), training_set.seed_sentences, rng
        )
        targets = labelled_targets(examples, scheme)
        for step in network.learn(examples.tokens, targets, batches, cls.schedule.rate, rng):
            training_set.progress(step, len(batches))
        return network.finished(training_set.dev, AFTER_FINE_TUNING)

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
                batch = Batch.of(tokens, batches[step])
                hidden, backward = read(batch, rng)
                wanted = targets.take(batch.sentences)
                backward(loss_gradient(self.weights, self.scheme, hidden, cues[batch.places], wanted))
                move(rate * min((step + 1) / (0.06 * len(batches)), 1 - step / len(batches)))
                yield step + 1

    def optimiser(self) -> Callable[[float], None]:
        """A function that spends the gradients at a given rate."""
        return Adam(self.weights).step

    def predictions(self, tokens: Tokens) -> Iterator[tuple[Batch, Predictions]]:
        read, cues = self.reader(tokens), word_cues(tokens.words)[tokens.ids]
        lengths = np.diff(tokens.sentence_starts)
        for sentences in longest_first(np.arange(len(lengths)), lengths, self.batch_tokens):
            batch = Batch.of(tokens, sentences)
            hidden, _ = read(batch, None)
            yield batch, forward(self.weights, self.scheme, hidden, cues[batch.places], batch.bounds)

    def predict(self, tokens: Tokens) -> Tagged:
        parts = []
        for batch, predictions in self.predictions(tokens):
            shifts = tokens.sentence_starts[batch.sentences] - batch.bounds[:-1]
            parts.append(decode(predictions, batch.sentences, shifts, self.least_chance))
        triplets = parts[0] if len(parts) == 1 else np.concatenate([blank_triplets(0), *parts])
        triplets = triplets[np.argsort(triplets["sentence"], kind="stable")]
        triplets["confidence"] = calibrated(triplets["confidence"], self.calibration)
        return Tagged(tokens, triplets, self.scheme.categories)

    def state(self) -> State:
        settings = {"scheme": self.scheme.settings(), "calibration": self.calibration}
        return settings, {name: array.astype(np.float16) for name, array in self.weights.items()}

    @staticmethod
    def checked(arrays: dict[str, np.ndarray], shapes: dict[str, tuple[int, ...]]) -> dict[str, np.ndarray]:
        """A file's arrays as weights. Compiled code trusts their shapes."""
        weights = {name: arrays[name].astype(np.float32) for name in shapes}
        for name, shape in shapes.items():
            if weights[name].shape != shape or not np.isfinite(weights[name].sum()):
                raise ValueError(f"the array {name!r} does not fit the network")
        return weights
