"""Networks that are numpy all through, and that start from weights shipped in the package."""

from abc import abstractmethod
from pathlib import Path
from typing import ClassVar, Self

import numpy as np

from opinionmill.errors import InputError
from opinionmill.formats import container
from opinionmill.neural.layers import random_weights
from opinionmill.neural.network import Network
from opinionmill.neural.training.targets import Scheme
from opinionmill.text.training_set import State

SHIPPED = Path(__file__).parents[1] / "weights"


class Pretrained(Network):
    shipped: ClassVar[Path]
    dropout: float

    @classmethod
    @abstractmethod
    def shapes(cls, scheme: Scheme) -> dict[str, tuple[int, ...]]:
        """The shape of every array that training moves."""

    @classmethod
    def start(cls, scheme: Scheme, rng: np.random.Generator, variant: str | None) -> Self:
        """The shipped network, with new heads for whatever details the seed teaches."""
        if variant:
            raise InputError(f"The {cls.__name__.lower()} learner has no variant {variant!r}.")
        header, arrays = container.unpack(cls.shipped.read_bytes(), str(cls.shipped))
        missing = {name: shape for name, shape in cls.shapes(scheme).items() if name not in arrays}
        settings = {**header["settings"], "scheme": scheme.settings()}
        return cls.from_state((settings, {**arrays, **random_weights(missing, rng)}))

    @classmethod
    def from_state(cls, state: State) -> Self:
        settings, arrays = state
        scheme = Scheme.from_settings(settings["scheme"])
        return cls(cls.checked(arrays, cls.shapes(scheme)), scheme, settings["calibration"])
