"""Networks that are numpy all through, and that start from weights shipped in the package."""

from abc import abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import ClassVar, Self

import numpy as np

from opinionmill.errors import InputError
from opinionmill.formats import container
from opinionmill.neural.layers import Shapes, random_weights
from opinionmill.neural.network import Architecture, Network
from opinionmill.neural.training.targets import Scheme
from opinionmill.text.language import ENGLISH
from opinionmill.text.training_set import State

SHIPPED = Path(__file__).parents[1] / "weights"


class Pretrained(Network):
    shipped: ClassVar[Path]

    @classmethod
    @abstractmethod
    def shapes(cls, architecture: Architecture, scheme: Scheme) -> Shapes:
        """The shape of every array that training moves."""

    @classmethod
    def shipped_for(cls, languages: Sequence[str]) -> Path:
        return cls.shipped

    @classmethod
    def start(
        cls,
        scheme: Scheme,
        style: str,
        rng: np.random.Generator,
        variant: str | None,
        languages: Sequence[str] = (ENGLISH,),
    ) -> Self:
        """The shipped network with its heads for `style`, and new ones for the details that a seed teaches.

        A shipped file holds the heads of its other style under the prefix `style/`.
        """
        if variant:
            raise InputError(f"The {cls.__name__.lower()} learner has no variant {variant!r}.")
        file = cls.shipped_for(languages)
        header, arrays = container.unpack(file.read_bytes(), str(file))
        settings = header["settings"]
        arrays |= container.under(f"{style}/", arrays)
        shapes = cls.shapes(settings["architecture"], scheme)
        missing = random_weights({name: shape for name, shape in shapes.items() if name not in arrays}, rng)
        return cls.from_state(
            (
                {**settings, "scheme": scheme.settings()},
                arrays | {name: 0.1 * array for name, array in missing.items()},
            )
        )

    @classmethod
    def from_state(cls, state: State) -> Self:
        settings, arrays = state
        architecture, scheme = settings["architecture"], Scheme.from_settings(settings["scheme"])
        weights = cls.checked(arrays, cls.shapes(architecture, scheme))
        return cls(architecture, weights, scheme, settings["calibration"])
