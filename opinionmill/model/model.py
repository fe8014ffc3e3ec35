"""A trained model: tag with it, save it, load it."""

import hashlib
import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, Self

import numpy as np

from opinionmill.errors import InputError, ModelFileError
from opinionmill.formats import container
from opinionmill.formats.tables.cells import as_text
from opinionmill.formats.tables.streams import LONGEST_REVIEW, too_long
from opinionmill.model.learner import Learner, learner_class
from opinionmill.model.pruning import without_other_models
from opinionmill.system.overwriting import MODEL, guarded
from opinionmill.text.language import not_english
from opinionmill.text.record import Opinion, Record
from opinionmill.text.tokens import TOKENISER_VERSION, tokenise

STARTER = Path(__file__).parents[1] / "neural" / "weights" / "starter.mill"
SKIPPED = "not English"
_BATCH_CHARACTERS = 500_000


class Model:
    """`name` is the learner's. `provenance` says how the model was made, and is saved with it."""

    def __init__(self, name: str, learner: Learner, provenance: dict[str, Any]) -> None:
        self.name = name
        self.learner = learner
        self.provenance = provenance

    def __repr__(self) -> str:
        return f"<opinionmill.Model {self.name}>"

    def tag(self, texts: str | Iterable[Any], *, model_name: str | None = None) -> list[Record]:
        """One record for each text, in order. A bare string is one text; None and NaN are empty ones.

        Given the reviewed model's name ("G3"), a sentence that names only other models gets no opinions.
        """
        records: list[Record] = []
        for batch in _batches(texts):
            found, foreign = self.find(batch, model_name)
            for text, opinions, skipped in zip(batch, found, foreign.tolist(), strict=True):
                records.append({"text": text, "opinions": opinions})
                if skipped:
                    records[-1]["skipped"] = SKIPPED
        return records

    def find(self, texts: list[str], model_name: str | None = None) -> tuple[list[list[Opinion]], np.ndarray]:
        """One batch's opinions, and which of its texts got none for not being English."""
        tokens = tokenise(texts)
        tagged, foreign = self.learner.predict(tokens), not_english(tokens)
        found = (without_other_models(tagged, model_name) if model_name else tagged).opinions()
        for place in foreign.nonzero()[0].tolist():
            found[place].clear()
        return found, foreign

    def fingerprint(self) -> str:
        """A hash of the weights. Two models with one fingerprint tag alike."""
        return hashlib.sha256(container.pack(*self.learner.state())).hexdigest()

    def save(self, path: str | os.PathLike[str], *, force: bool = False) -> None:
        """An old file that is not a model is replaced only with `force`."""
        with guarded(path, MODEL, force=force) as stream:
            stream.write(self.to_bytes())

    def to_bytes(self) -> bytes:
        settings, arrays = self.learner.state()
        header = {
            "learner": self.name,
            "tokeniser": TOKENISER_VERSION,
            "settings": settings,
            "provenance": self.provenance,
        }
        return container.pack(header, arrays)

    @classmethod
    def from_bytes(cls, data: bytes, source: str = "The model") -> Self:
        header, arrays = container.unpack(data, source)
        try:
            if header["tokeniser"] > TOKENISER_VERSION:
                raise ModelFileError(f"{source} was made with a newer tokeniser. Upgrade opinionmill.")
            learner = learner_class(header["learner"]).from_state((header["settings"], arrays))
            return cls(header["learner"], learner, dict(header["provenance"]))
        except (ValueError, TypeError, LookupError, AttributeError, OverflowError) as error:
            raise ModelFileError(f"{source} is damaged: {error}") from error


def load(path: str | os.PathLike[str] | None = None) -> Model:
    """The model in a `.mill` file, or the starter model."""
    file = STARTER if path is None else Path(path)
    try:
        data = file.read_bytes()
    except OSError as error:
        raise ModelFileError(f"Could not read the model {file}: {error.strerror}.") from error
    return Model.from_bytes(data, str(file))


def _batches(texts: str | Iterable[Any]) -> Iterator[list[str]]:
    if isinstance(texts, os.PathLike | bytes | dict) or hasattr(texts, "columns"):
        raise InputError(
            f"Give tag the texts themselves, in a list or one column, not a {type(texts).__name__}."
        )
    batch: list[str] = []
    size = 0
    for number, given in enumerate([texts] if isinstance(texts, str) else texts, 1):
        if isinstance(given, dict | list | tuple):
            raise InputError(f"Text {number} is a {type(given).__name__}, not a string.")
        text = given if type(given) is str else as_text(given)
        if len(text) > LONGEST_REVIEW:
            raise too_long("The input", f"text {number}")
        batch.append(text)
        size += len(text) + 1
        if size >= _BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
