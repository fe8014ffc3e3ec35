"""Files written by an earlier release, which OPINIONMILL_RELEASED_PYTHON has installed. See .ci/run."""

import os
import subprocess
from pathlib import Path

import pytest

import opinionmill


class Release:
    def __init__(self, python, folder):
        self.python, self.folder = python, folder
        self.is_first = self.run("--version").split()[-1] == "0.1.0"  # no teacher, and no `tag --queue`
        self.runs_package = "opinionmill.master" if self.is_first else "opinionmill.runs"

    def command(self, *arguments):
        return [self.python, "-P", "-m", "opinionmill", *map(str, arguments)]

    def run(self, *arguments, **environment):
        """The standard output of one of its commands."""
        return self._output(self.command(*arguments), environment)

    def script(self, code, **environment):
        return self._output([self.python, "-P", "-c", code], environment)

    def _output(self, command, environment):
        settings = os.environ | {"OMP_NUM_THREADS": "1"} | environment
        done = subprocess.run(command, env=settings, cwd=self.folder, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout


@pytest.fixture(scope="session")
def release(tmp_path_factory):
    if not (python := os.environ.get("OPINIONMILL_RELEASED_PYTHON")):
        pytest.skip("OPINIONMILL_RELEASED_PYTHON is not set")
    return Release(python, tmp_path_factory.mktemp("release"))


@pytest.fixture(scope="session")
def sample(release):
    """The release's own sample, which never changes."""
    import_path = "import opinionmill; print(opinionmill.__path__[0])"
    folder = Path(release.script(import_path).strip())
    assert folder != Path(opinionmill.__path__[0]), "the release's Python imports this checkout"
    return folder / "sample"
