"""Mine reviews for aspect, opinion and polarity."""

from importlib import import_module
from typing import Any

from opinionmill.errors import OpinionmillError

__version__ = "0.1.0"

# Imported on first use, so that tagging never loads Celery, SQLAlchemy or spaCy.
_HOMES = {
    "Model": "model.model",
    "bootstrap": "runs.api",
    "discover": "opine.discovery",
    "evaluate": "model.score",
    "load": "model.model",
    "make_report": "report.report",
    "suggest": "model.suggest",
    "train": "model.training",
}
__all__ = ["OpinionmillError", *_HOMES]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
