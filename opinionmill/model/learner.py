"""The learner interface, and its table of names."""

from importlib import import_module
from typing import TYPE_CHECKING, Protocol, Self

from opinionmill.errors import InputError

if TYPE_CHECKING:  # they load numba, which a master that only deals out shards does without
    from opinionmill.text.tagged import Tagged
    from opinionmill.text.tokens import Tokens
    from opinionmill.text.training_set import State, TrainingSet

_CLASSES = {
    "lhmm": "hmm.learner.LexicalizedHmm",
    "baseline": "hmm.baseline.RuleBaseline",
    "compact": "neural.frontends.compact.Compact",
    "encoder": "neural.frontends.encoder.Encoder",
    "teacher": "neural.frontends.teacher.Teacher",
    "transformer": "neural.frontends.transformer.Transformer",
}
DEFAULT_LEARNER, TEACHER = "compact", "teacher"
ENGLISH_LEARNERS = frozenset({"baseline", "encoder"})


class Learner(Protocol):
    """A trained tagger. The same training set gives the same arrays."""

    @classmethod
    def fit(cls, training_set: TrainingSet, variant: str | None) -> Self:
        """Train. `variant` is what follows the colon in a name such as `transformer:FOLDER`."""

    def predict(self, tokens: Tokens) -> Tagged: ...

    def state(self) -> State: ...

    @classmethod
    def from_state(cls, state: State) -> Self:
        """Rebuild from a file's contents, which are not trusted: raise ValueError where they do not fit."""


def parse_learner(name: str) -> tuple[str, str | None]:
    """The family and the variant of a name such as `transformer:FOLDER`."""
    head, _, variant = name.partition(":")
    return head, variant or None


def family(name: str) -> str:
    return parse_learner(name)[0]


def learner_class(name: str) -> type[Learner]:
    """The class behind a name, with or without its variant."""
    if family(name) not in _CLASSES:
        raise InputError(f"There is no learner named {name!r}. Choose from {', '.join(_CLASSES)}.")
    module, _, attribute = _CLASSES[family(name)].rpartition(".")
    return getattr(import_module(f"opinionmill.{module}"), attribute)
