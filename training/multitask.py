"""Training one front end under two sets of heads, one for each style of label, and shipping the result."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from opinionmill import __version__
from opinionmill.formats import container
from opinionmill.model.model import Model
from opinionmill.neural.frontends.pretrained import Pretrained
from opinionmill.neural.heads.calibration import UNCHANGED
from opinionmill.neural.network import Network
from opinionmill.neural.training.styles import POINTS, SHORT_SPANS
from opinionmill.neural.training.targets import Scheme, Targets
from opinionmill.system.atomic import replacing
from opinionmill.text.tagged import align
from opinionmill.text.tokens import Tokens
from training import corpora

SCHEMES = {POINTS: Scheme(kind=True), SHORT_SPANS: Scheme()}


@dataclass(frozen=True)
class Task:
    network: Network
    tokens: Tokens
    targets: Targets
    batches: Sequence[np.ndarray]


def learn_together(tasks: Sequence[Task], rate: float, first_step: int = 0) -> Iterator[tuple[int, int]]:
    """Take the tasks' steps in turn, each at its own pace. Yields the steps done, and those in all.

    The networks share the arrays of their front end, which the optimiser changes in place.
    """
    rng = np.random.default_rng(first_step)
    shares = [np.linspace(0, 1, len(task.batches)) for task in tasks]
    owners = np.repeat(np.arange(len(tasks)), [len(task.batches) for task in tasks])
    turns = owners[np.argsort(np.concatenate(shares), kind="stable")]
    done = np.bincount(turns[:first_step], minlength=len(tasks)).tolist()
    steps = [
        task.network.learn(task.tokens, task.targets, task.batches, rate, rng, first)
        for task, first in zip(tasks, done, strict=True)
    ]
    for step in range(first_step, len(turns)):
        if turns[step] != turns[step - 1]:
            tasks[turns[step]].network.weights.changed()
        next(steps[turns[step]])
        yield step + 1, len(turns)


def ship(
    network: Pretrained,
    short_span_heads: dict[str, np.ndarray],
    data: Path,
    provenance: dict[str, Any],
    file: Path,
) -> None:
    """Calibrate the network of points, and write it with the other style's heads."""
    finished = network.finished(align(corpora.calibration_reviews(data)), UNCHANGED)
    model = Model(type(network).__name__.lower(), finished, {"opinionmill": __version__, **provenance})
    header, arrays = container.unpack(model.to_bytes(), model.name)
    del header["format"]
    arrays |= {f"{SHORT_SPANS}/{name}": array.astype(np.float16) for name, array in short_span_heads.items()}
    with replacing(file) as stream:
        stream.write(container.pack(header, arrays))
