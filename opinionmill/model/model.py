"""A trained model: tag with it, save it, load it."""

import hashlib
import os
from functools import partial
from pathlib import Path
from typing import Any, Self

from opinionmill.errors import ModelFileError
from opinionmill.formats import container
from opinionmill.formats.columns.roles import Asked
from opinionmill.formats.output.frames import opinion_table
from opinionmill.model.learner import Learner, learner_class
from opinionmill.model.migrations import upgraded
from opinionmill.model.pruning import without_other_models
from opinionmill.model.records import numbered_records
from opinionmill.system.overwriting import MODEL, guarded
from opinionmill.text.language import ENGLISH, languages
from opinionmill.text.record import Opinion, Record
from opinionmill.text.tokens import TOKENISER_VERSION, tokenise

STARTER = Path(__file__).parents[1] / "neural" / "weights" / "starter.mill"
_SHIPPED = {"teacher": STARTER.with_name("teacher.mill")}


class Model:
    """`name` is the learner's. `provenance` says how the model was made, and is saved with it."""

    def __init__(self, name: str, learner: Learner, provenance: dict[str, Any]) -> None:
        self.name = name
        self.learner = learner
        self.provenance = provenance

    def __repr__(self) -> str:
        return f"<opinionmill.Model {self.name}>"

    def tag(self, texts: Any, *, model_name: str | None = None, columns: Asked | None = None) -> list[Record]:
        """One record for each text or row, in order. A bare string is one text; None and NaN are empty ones.

        `texts` may also be a frame, dictionaries or `Path`s, whose `columns` are found as in a file.
        Given the reviewed model's name ("G3"), a sentence that names only other models gets no opinions.
        """
        return [
            record
            for _, record in numbered_records(partial(self.find, model_name=model_name), texts, columns)
        ]

    def tag_table(self, texts: Any, *, model_name: str | None = None, columns: Asked | None = None) -> Any:
        """As `tag`, with a row for each opinion: a pandas or Polars frame for one, or else dictionaries."""
        return opinion_table(
            numbered_records(partial(self.find, model_name=model_name), texts, columns), texts
        )

    def find(self, texts: list[str], model_name: str | None = None) -> tuple[list[list[Opinion]], list[str]]:
        """One batch's opinions and languages. A text that is not English gets no opinions."""
        tokens = tokenise(texts)
        tagged, codes = self.learner.predict(tokens), languages(tokens)
        found = (without_other_models(tagged, model_name) if model_name else tagged).opinions()
        return [some if code == ENGLISH else [] for some, code in zip(found, codes, strict=True)], codes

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
            learner = learner_class(header["learner"]).from_state((upgraded(header)["settings"], arrays))
            return cls(header["learner"], learner, dict(header["provenance"]))
        except (ValueError, TypeError, LookupError, AttributeError, OverflowError) as error:
            raise ModelFileError(f"{source} is damaged: {error}") from error


def load(path: str | os.PathLike[str] | None = None) -> Model:
    """The model in a `.mill` file; with "teacher", the shipped teacher; with nothing, the starter."""
    file = STARTER if path is None else Path(path)
    if not file.is_file():
        file = _SHIPPED.get(str(path), file)
    try:
        data = file.read_bytes()
    except OSError as error:
        raise ModelFileError(f"Could not read the model {file}: {error.strerror}.") from error
    return Model.from_bytes(data, str(file))
