"""Mine reviews for aspect, opinion and polarity."""

from importlib import import_module
from typing import TYPE_CHECKING

from opinionmill.errors import OpinionmillError

__version__ = "0.3.0"
__all__ = [
    "Model",
    "OpinionmillError",
    "bootstrap",
    "discover",
    "evaluate",
    "load",
    "make_report",
    "suggest",
    "train",
]

if TYPE_CHECKING:
    from opinionmill.model.model import Model, load
    from opinionmill.model.score import evaluate
    from opinionmill.model.suggest import suggest
    from opinionmill.model.training import train
    from opinionmill.opine.discovery import discover
    from opinionmill.report.report import make_report
    from opinionmill.runs.api import bootstrap
else:
    # Imported on first use, so that tagging never loads Celery, SQLAlchemy or spaCy.
    _MODULES = {
        "Model": "model.model",
        "bootstrap": "runs.api",
        "discover": "opine.discovery",
        "evaluate": "model.score",
        "load": "model.model",
        "make_report": "report.report",
        "suggest": "model.suggest",
        "train": "model.training",
    }

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)

    def __dir__() -> list[str]:
        return sorted([*__all__, *(name for name in globals() if name.startswith("__"))])
