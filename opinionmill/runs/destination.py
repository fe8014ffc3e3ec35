"""Where a run's file is written. It replaces only the one that was there when the user typed its name."""

import hashlib
from collections.abc import Iterable, Iterator
from itertools import count
from pathlib import Path

from opinionmill.formats.output.writing import write_lines
from opinionmill.model.model import Model
from opinionmill.storage.run_folder import RunFolder


class Destination:
    def __init__(self, run_id: int, folder: RunFolder, suffix: str = ".mill") -> None:
        self._default, self._folder = Path(f"run-{run_id}{suffix}"), folder

    @property
    def path(self) -> Path:
        """The name that was asked for on this machine, or else the run's own."""
        path, here = Path(self._folder.noted("output") or self._default), Path.cwd()
        return path.relative_to(here) if path.is_relative_to(here) else path

    def choose(self, typed: Path | None, default: Path | None = None) -> None:
        """Note the name for later commands. The caller has checked that a typed one may be replaced."""
        if typed:
            self._folder.note("replaces", _checksum(typed) or "")
        self._folder.note("output", str((typed or default or self.path).absolute()))

    def write(self, model: Model) -> Path:
        """Save under `path` or, where another file has that name, under the first free numbered one."""
        path = self._free_path(hashlib.sha256(model.to_bytes()).hexdigest())
        model.save(path, force=True)
        self._folder.note("replaces", "")
        return path

    def write_records(self, lines: Iterable[bytes]) -> Path:
        """As `write`. The run's own earlier file is replaced if it is unchanged."""
        path = self._free_path(self._folder.noted("wrote"))
        write_lines(lines, path, force=path.exists())
        self._folder.note("replaces", "")
        self._folder.note("wrote", _checksum(path) or "")
        return path

    def _free_path(self, own_checksum: str | None) -> Path:
        if _checksum(self.path) in (None, self._folder.noted("replaces")):
            return self.path
        return next(each for each in _numbered(self.path) if _checksum(each) in (None, own_checksum))


def _numbered(path: Path) -> Iterator[Path]:
    yield path
    suffix = "".join(path.suffixes[-2:]) if path.suffix.lower() == ".gz" else path.suffix
    yield from (path.with_name(f"{path.name.removesuffix(suffix)}-{number}{suffix}") for number in count(2))


def _checksum(path: Path) -> str | None:
    """None where no data would be lost."""
    if not path.is_file():
        return "a folder" if path.is_dir() else None
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return "an unreadable file"
