import ast
import re
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from bkapp.pages import SLUGS

ROOT = Path(__file__).parents[1]
WEB = ("panel", "bokeh", "holoviews", "tornado")
PAGES = tuple(f"app.pages.{slug.replace('-', '_')}" for slug in SLUGS)
# A package, and what it must not import.
FORBIDDEN = {
    "bkcore": (*WEB, "app", "bkapp"),
    "bkcore/settings": ("numpy", "numba", "bkcore.problems", "bkcore.sampling"),
    "bkcore/forward": ("scipy", "bkcore.bands", "bkcore.sampling", "bkcore.problems", "bkcore.files"),
    "bkcore/sampling": ("bkcore.bands", "bkcore.forward", "bkcore.problems", "bkcore.files"),
    "bkcore/bands": ("bkcore.forward", "bkcore.problems", "bkcore.files"),
    "bkcore/inversion": ("bkcore.forward", "bkcore.problems", "bkcore.files"),
    "app/plots": ("panel", "bokeh", "tornado", "app.pages", "app.live", "app.server"),
    "app/pages": (*WEB, "app.live", "app.server", "app.commands"),
    "app/live": ("tornado", "app.server"),
}


def imports(path):
    package = path.relative_to(ROOT).parts[:-1]
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            base = package[: len(package) - node.level + 1] if node.level else ()
            yield from (".".join(filter(None, [*base, node.module, alias.name])) for alias in node.names)


def among(name, packages):
    return any(f"{name}.".startswith(f"{package}.") for package in packages)


@pytest.mark.parametrize("folder", FORBIDDEN)
def test_imports_point_one_way(folder):
    found = {(path.name, name) for path in (ROOT / folder).rglob("*.py") for name in imports(path)}
    assert found
    assert not {pair for pair in found if among(pair[1], FORBIDDEN[folder])}


def test_pages_do_not_import_one_another():
    for page in PAGES:
        others = [other for other in PAGES if other != page]
        own = (ROOT / page.replace(".", "/")).parent
        for path in [*own.glob(f"{page.split('.')[-1]}*.py"), *own.glob(f"{page.split('.')[-1]}/*.py")]:
            assert not [name for name in imports(path) if name.startswith(tuple(others))]


def test_no_private_name_of_another_object_is_used():
    for path in (ROOT / "app").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Attribute) and re.fullmatch("_[a-z].*", node.attr):
                own = ast.unparse(node.value) == "self" or node.attr in ("_asdict", "_replace", "_exit")
                assert own, f"{path.name}:{node.lineno}"
        assert not [name for name in imports(path) if among(name, WEB) and "._" in name]
    for path in (ROOT / "static/scripts").iterdir():
        assert not re.findall(r"\._[a-z]|Bokeh\.require", path.read_text(encoding="utf-8")), path.name


def test_the_wheel_lists_every_package():
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["tool"]["setuptools"][
        "packages"
    ]
    for folder, name in (("bkcore", "bkcore"), ("app", "bkapp")):
        for path in (ROOT / folder).rglob("__init__.py"):
            assert ".".join([name, *path.relative_to(ROOT / folder).parts[:-1]]) in listed


@pytest.mark.parametrize(
    ("words", "absent"), [(["--help"], (*WEB, "numpy")), (["density"], (*WEB, "matplotlib", "xarray"))]
)
def test_quick_commands_import_little(words, absent):
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "bkapp", *words],
        capture_output=True,
        text=True,
        check=True,
    )
    loaded = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "bkapp.cli" in loaded
    assert not loaded & set(absent)
