"""That pyproject.toml says what the code needs."""

import ast
import subprocess
import sys
import tomllib
from importlib.metadata import packages_distributions

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.support import ROOT

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
DEPENDENCIES = [Requirement(line) for line in PROJECT["dependencies"]]
DEV_DEPENDENCIES = [Requirement(line) for line in PROJECT["optional-dependencies"]["dev"]]
OF_OTHER_TOOLS = {"inspect_ai", "transformers", "verifiers"}  # which `make setup` leaves out
NOT_PACKAGES = {"orchestrator", "workers", "sandbox", "tests", "bench", "_typeshed", *sys.stdlib_module_names}


def imported_in(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield node.module.partition(".")[0]


def undeclared(paths, requirements):
    """Each module that no requirement provides, with a file that imports it."""
    declared = {canonicalize_name(requirement.name) for requirement in requirements}
    provided = {
        module
        for module, distributions in packages_distributions().items()
        if declared.intersection(map(canonicalize_name, distributions))
    }
    return {module: path for path in paths for module in set(imported_in(path)) - provided - NOT_PACKAGES}


def test_every_package_that_the_product_imports_is_declared():
    paths = [path for folder in ("orchestrator", "workers", "sandbox") for path in (ROOT / folder).rglob("*.py")]
    assert undeclared(paths, DEPENDENCIES).keys() == OF_OTHER_TOOLS
    assert undeclared(paths, []).keys() >= {"starlette", "yaml"}


def test_every_package_that_tests_and_benchmarks_import_is_declared():
    paths = [*ROOT.glob("tests/*.py"), *ROOT.glob("tests/*/*.py"), *ROOT.glob("bench/*.py")]
    # `make test-training` installs these, and its own tests fail without them.
    of_training = {"datasets", "peft", "torch", "transformers", "trl"}
    assert undeclared(paths, DEPENDENCIES + DEV_DEPENDENCIES).keys() <= of_training


def test_every_dependency_has_a_lower_bound_that_test_oldest_installs():
    printed = subprocess.check_output([sys.executable, ROOT / "scripts/lower_bounds.py"], text=True)
    bounds = dict(line.split("==") for line in printed.splitlines())
    for requirement in DEPENDENCIES:
        assert f">={bounds[requirement.name]}" in map(str, requirement.specifier)


def test_every_dependency_is_pinned_within_its_bounds():
    lines = (ROOT / "constraints.txt").read_text().splitlines()
    pairs = [line.split("==") for line in lines if not line.startswith("#")]
    pins = {canonicalize_name(name): version for name, version in pairs}
    for requirement in DEPENDENCIES + DEV_DEPENDENCIES:
        assert pins[canonicalize_name(requirement.name)] in requirement.specifier


@pytest.mark.parametrize(("minor", "supported"), [(10, False), (11, True), (14, True), (15, False)])
def test_make_says_which_pythons_are_supported(minor, supported):
    script = f"import sys; sys.version_info = (3, {minor}); exec(open(__file__ := sys.argv[1]).read())"
    command = [sys.executable, "-c", script, ROOT / "scripts/check_python.py"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if supported:
        assert (done.returncode, done.stderr) == (0, "")
    else:
        assert done.returncode == 1
        assert done.stderr.startswith(f"Python 3.{minor} is not supported: infersweep needs 3.11 to 3.14.")
