"""Each `call` imports a small package afresh, as a new process would after an upgrade."""

import importlib
import os
import subprocess
import sys
from pathlib import Path

import numba
import pytest

import opinionmill
from opinionmill.system import compile_cache

HELPERS = """
from typing import NamedTuple
import numpy as np
from opinionmill.system.compiled import inlined

STEP = 1
TABLE = np.array([10, 20])

class Pair(NamedTuple):
    left: int; right: int

@inlined
def helper(number):
    return number + 100

def not_compiled():
    return "old"
"""
MAIN = """
from opinionmill.system.compiled import compiled
from upgraded import helpers
from upgraded.helpers import TABLE, helper

@compiled
def total(pair):
    return helper(pair.left) + helpers.STEP + TABLE[1]
"""


@pytest.fixture
def package(tmp_path, monkeypatch):
    folder = tmp_path / "upgraded"
    folder.mkdir()
    (folder / "main.py").write_text(MAIN)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setattr(numba.config, "CACHE_DIR", "")
    compile_cache._warn_uncached.cache_clear()
    return folder


def call(package, helpers=HELPERS):
    """The result, and whether its code came from the cache."""
    (package / "helpers.py").write_text(helpers)
    importlib.invalidate_caches()
    main = importlib.import_module("upgraded.main")
    try:
        return main.total(main.helpers.Pair(1000, 2000)), bool(main.total.stats.cache_hits)
    finally:
        for name in ("upgraded", "upgraded.main", "upgraded.helpers"):
            del sys.modules[name]


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("number + 100", "number + 300", 1321),
        ("STEP = 1", "STEP = 2", 1122),
        ("[10, 20]", "[10, 30]", 1131),
        ("left: int; right: int", "right: int; left: int", 2121),
    ],
)
def test_a_change_in_another_file_is_compiled_in(package, old, new, expected):
    assert call(package) == (1121, False)
    assert call(package, HELPERS.replace(old, new)) == (expected, False)


def test_a_change_to_plain_python_keeps_the_cache_and_outdated_files_go(package):
    call(package)
    assert call(package, "# A comment.\n" + HELPERS.replace('"old"', '"new"')) == (1121, True)
    call(package, HELPERS.replace("STEP = 1", "STEP = 2"))
    assert len(list(package.glob("__pycache__/*.nbc"))) == 1


def test_a_truncated_cache_is_replaced(package):
    call(package)
    for file in package.glob("__pycache__/*.nb?"):
        file.write_bytes(b"")
    assert [call(package), call(package)] == [(1121, False), (1121, True)]


def test_with_no_writable_folder_code_is_compiled_in_memory(package, monkeypatch):
    (package / "__pycache__").touch()  # a file in the folder's place stops root too
    for variable in ("XDG_CACHE_HOME", "HOME"):
        monkeypatch.setenv(variable, str(package / "__pycache__"))
    with pytest.warns(UserWarning, match="NUMBA_CACHE_DIR"):
        assert call(package) == (1121, False)


def test_no_compiled_function_of_the_package_has_a_key_that_differs_between_processes():
    files = [
        file for file in Path(opinionmill.__file__).parent.rglob("*.py") if b"@compiled" in file.read_bytes()
    ]
    assert len(files) > 10
    for file in files:
        parts = file.relative_to(Path(opinionmill.__file__).parents[1]).with_suffix("").parts
        for value in vars(importlib.import_module(".".join(parts))).values():
            if isinstance(value, numba.core.dispatcher.Dispatcher):
                lines = compile_cache._describe(value, {"opinionmill"}, (), set())
                assert [line for line in lines if " at 0x" in line] == []


def test_fresh_and_cached_code_round_alike(tmp_path):
    script = (
        "import numpy as np; from opinionmill.neural.kernels.int8_matmul import quantise;"
        "matrix = np.random.default_rng(0).standard_normal((256, 256), np.float32);"
        "print(quantise(matrix, matrix[0], matrix).units.tobytes().hex())"
    )
    settings = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    fresh, cached = (subprocess.check_output([sys.executable, "-c", script], env=settings) for _ in range(2))
    assert fresh == cached
