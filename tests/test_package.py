"""The public names, and rules that hold across the package."""

import ast
import re
import subprocess
import sys
import tomllib
from collections import defaultdict
from pathlib import Path

import opinionmill

PACKAGE = Path(opinionmill.__file__).parent


def test_dir_lists_the_public_names_and_imports_none_of_them():
    script = "import sys, opinionmill; print(*dir(opinionmill)); print(*sys.modules)"
    output = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    names, modules = (line.split() for line in output.splitlines())
    assert [name for name in names if not name.startswith("__")] == opinionmill.__all__
    assert "numpy" not in modules


def test_a_type_checker_is_shown_the_objects_that_are_imported_at_run_time():
    tree = ast.parse((PACKAGE / "__init__.py").read_text())
    shown = {
        alias.name: node.module
        for node in ast.walk(tree)
        if isinstance(node, ast.ImportFrom) and node.module.startswith("opinionmill")
        for alias in node.names
    }
    assert shown == {name: getattr(opinionmill, name).__module__ for name in opinionmill.__all__}


def test_the_version_is_that_of_pyproject():
    settings = tomllib.loads((PACKAGE.parent / "pyproject.toml").read_text())
    assert settings["project"]["version"] == opinionmill.__version__


def test_the_docker_image_installs_the_pinned_versions_from_files_that_it_is_sent():
    dockerfile = (PACKAGE.parent / "Dockerfile").read_text()
    copied = {
        name for line in re.findall(r"^COPY (?!--from)(.*) \S+$", dockerfile, re.M) for name in line.split()
    }
    sent = set(re.findall(r"^!(.*)", (PACKAGE.parent / ".dockerignore").read_text(), re.M))
    assert "constraints.txt" in copied <= sent
    assert re.search(r"pip install .*-c /src/constraints\.txt", dockerfile)


def test_no_two_classes_share_a_name():
    files = defaultdict(list)
    for file in PACKAGE.rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.ClassDef):
                files[node.name.lstrip("_")].append(str(file.relative_to(PACKAGE)))
    assert {name: places for name, places in files.items() if len(places) > 1} == {}
