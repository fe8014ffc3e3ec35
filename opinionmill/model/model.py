"""A trained model: tag with it, save it, load it."""

import hashlib
import os
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Any, Self

from opinionmill.errors import ModelFileError
from opinionmill.formats import container
from opinionmill.formats.columns.roles import Asked
from opinionmill.formats.output.frames import opinion_table
from opinionmill.model.learner import TEACHER, Learner, learner_class
from opinionmill.model.migrations import upgraded
from opinionmill.model.pruning import without_other_models
from opinionmill.model.records import BatchReading, numbered_records
from opinionmill.system.overwriting import MODEL, guarded
from opinionmill.text.language import ENGLISH, SUPPORTED, languages, skip_reason
from opinionmill.text.record import Opinion, Record
from opinionmill.text.tagged import Tagged
from opinionmill.text.tokens import TOKENISER_VERSION, Tokens, tokenise
from opinionmill.text.training_set import State

STARTER = Path(__file__).parents[1] / "neural" / "weights" / "starter.mill"
_FOREIGN = "foreign/"  # before the names of the foreign learner's arrays
ENGLISH_TEACHER = "teacher:english"
_TEACHERS = (TEACHER, ENGLISH_TEACHER)


class Model:
    """`name` is the learner's. `provenance` says how the model was made, and is saved with it.

    `languages` are the ISO codes of those that it reads, commonest first.
    A `foreign_learner` reads all of them but English.
    """

    def __init__(
        self,
        name: str,
        learner: Learner,
        provenance: dict[str, Any],
        languages: Iterable[str] = (ENGLISH,),
        foreign_learner: Learner | None = None,
    ) -> None:
        self.name = name
        self.learner = learner
        self.provenance = provenance
        self.languages = tuple(languages)
        self.foreign_learner = foreign_learner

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

    def find(
        self,
        texts: list[str],
        model_name: str | None = None,
        form: Callable[[Tagged], list] = Tagged.opinions,
    ) -> BatchReading:
        tokens = tokenise(texts)
        codes, known = languages(tokens, self.languages), set(self.languages)

        def read(learner: Learner, tokens: Tokens) -> list[list[Opinion]]:
            tagged = learner.predict(tokens)
            return form(without_other_models(tagged, model_name) if model_name else tagged)

        if self.foreign_learner is None:
            pairs = zip(read(self.learner, tokens), codes, strict=True)
            found = [opinions if code in known else None for opinions, code in pairs]
            return BatchReading(found, codes, skip_reason(known))
        found = [None] * len(texts)
        for learner, its_own in ((self.learner, {ENGLISH}), (self.foreign_learner, known - {ENGLISH})):
            places = [place for place, code in enumerate(codes) if code in its_own]
            readings = read(learner, tokenise([texts[place] for place in places]))
            for place, opinions in zip(places, readings, strict=True):
                found[place] = opinions
        return BatchReading(found, codes, skip_reason(known))

    def fingerprint(self) -> str:
        """A hash of the weights and the languages. Two models with one fingerprint tag alike."""
        return hashlib.sha256(container.pack(*self._state())).hexdigest()

    def save(self, path: str | os.PathLike[str], *, force: bool = False) -> None:
        """An old file that is not a model is replaced only with `force`."""
        with guarded(path, MODEL, force=force) as stream:
            stream.write(self.to_bytes())

    def to_bytes(self) -> bytes:
        header, arrays = self._state()
        header |= {"learner": self.name, "tokeniser": TOKENISER_VERSION, "provenance": self.provenance}
        return container.pack(header, arrays)

    def _state(self) -> State:
        settings, arrays = self.learner.state()
        header = {"settings": settings, "languages": self.languages}
        if self.foreign_learner:
            header["foreign_settings"], foreign = self.foreign_learner.state()
            arrays = arrays | {_FOREIGN + name: array for name, array in foreign.items()}
        return header, arrays

    @classmethod
    def from_bytes(cls, data: bytes, source: str = "The model") -> Self:
        header, arrays = container.unpack(data, source)
        try:
            if header["tokeniser"] > TOKENISER_VERSION:
                raise ModelFileError(f"{source} was made with a newer tokeniser. Upgrade opinionmill.")
            header, from_state = upgraded(header), learner_class(header["learner"]).from_state
            codes, foreign_learner = header["languages"], None
            if not (codes and isinstance(codes, list) and all(isinstance(code, str) for code in codes)):
                raise ValueError("it names no languages")
            if "foreign_settings" in header:
                foreign = container.under(_FOREIGN, arrays)
                foreign_learner = from_state((header["foreign_settings"], foreign))
            learner = from_state((header["settings"], arrays))
            return cls(header["learner"], learner, dict(header["provenance"]), codes, foreign_learner)
        except (ValueError, TypeError, LookupError, AttributeError, OverflowError) as error:
            raise ModelFileError(f"{source} is damaged: {error}") from error


def load(path: str | os.PathLike[str] | None = None) -> Model:
    """The model in a `.mill` file; with nothing, the starter.

    "teacher" is the shipped teacher of every supported language, and "teacher:english" that of English alone.
    """
    if path is None or Path(path).is_file() or str(path) not in _TEACHERS:
        return _from_file(STARTER if path is None else Path(path))
    english = _from_file(STARTER.with_name("teacher.mill"))
    if str(path) == ENGLISH_TEACHER:
        return english
    foreign = _from_file(STARTER.with_name("multilingual.mill")).learner
    return Model(english.name, english.learner, english.provenance, sorted(SUPPORTED), foreign)


def _from_file(file: Path) -> Model:
    try:
        data = file.read_bytes()
    except OSError as error:
        raise ModelFileError(f"Could not read the model {file}: {error.strerror}.") from error
    return Model.from_bytes(data, str(file))
