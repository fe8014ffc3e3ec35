"""The errors that users are meant to read. The CLI prints them with no traceback."""


class OpinionmillError(Exception):
    """The root of every error that names its cause."""


class InputError(OpinionmillError):
    """Reviews, labels or options that cannot be used as they are."""


class ModelFileError(OpinionmillError):
    """A model file that is damaged, foreign or too new."""


class UnavailableError(OpinionmillError):
    """An extra, a download or a service that the job needs is missing."""


class OutageError(UnavailableError):
    """The database or the broker is unreachable or full. Trying again later may work."""


class StoreError(OpinionmillError):
    """A database or a local home that is damaged, foreign or too new."""


class RunError(OpinionmillError):
    """A run that failed or was stopped, or that is not in the state for what was asked."""
