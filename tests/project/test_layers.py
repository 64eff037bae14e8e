"""Which part of the add-on may import which."""

import ast
import sys
from importlib.util import resolve_name

import pytest

from support.project import ROOT

pytestmark = pytest.mark.host

PACKAGE = ROOT / "addon" / "southpaw"
BLENDER = {"bpy", "bpy_extras", "bmesh", "mathutils", "addon_utils", "OpenImageIO"}
BASE = {"arrays", "errors", "options", "output", "paths", "report", "resources", "threads"}

# Beyond BASE, the standard library and numpy. Data flows one way: gather, convert, cook, write.
MAY_IMPORT = {
    **{name: set() for name in BASE},
    "space": set(),
    "paw": {"space"},
    "cache": set(),
    "imaging": {"paw"},
    "snapshot": {"space", "paw", "imaging"},
    "cook": {"space", "snapshot", "paw", "cache", "imaging"},
    "preview": {"space", "paw"},
    "gather": {"space", "snapshot", "paw", "cache", "imaging", "cook", *BLENDER},
    "exporter": {"space", "snapshot", "paw", "cook", "gather", *BLENDER},
    "verify": {"paw", *BLENDER},
    "ui": {"exporter", "cli", *BLENDER},
    "batch": {"exporter", "paw", "ui", "verify", *BLENDER},
    "cli": {"batch", "paw", "preview", "space"},
    "__main__": {"cli"},
}


def imports(path):
    """The dotted names that a file imports anywhere in it, relative ones starting with a dot."""
    package = ".".join(path.relative_to(PACKAGE.parent).parent.parts)
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            module = module.removeprefix("southpaw") if node.level else module
            yield from (f"{module}.{alias.name}" for alias in node.names)


def files_of(part):
    return [*PACKAGE.glob(f"{part}.py"), *PACKAGE.glob(f"{part}/**/*.py")]


def test_every_part_has_its_rule():
    parts = {
        path.relative_to(PACKAGE).parts[0].removesuffix(".py") for path in PACKAGE.rglob("*.py")
    }
    assert parts - {"__init__"} == set(MAY_IMPORT)


@pytest.mark.parametrize("part", MAY_IMPORT)
def test_a_part_imports_only_what_lies_below_it(part):
    forbidden = (set(MAY_IMPORT) | BLENDER) - MAY_IMPORT[part] - BASE - {part}
    crossings = [
        f"{path.relative_to(PACKAGE)} imports {name}"
        for path in files_of(part)
        for name in imports(path)
        if name.lstrip(".").partition(".")[0] in forbidden
    ]
    assert crossings == []


def test_imports_are_relative_because_blender_renames_the_package():
    absolute = [
        path.name
        for path in PACKAGE.rglob("*.py")
        if any(name.partition(".")[0] == "southpaw" for name in imports(path))
    ]
    assert absolute == []


@pytest.mark.parametrize("part", sorted(set(MAY_IMPORT) - {"cook", "batch", "preview"}))
def test_only_the_parts_with_an_extra_import_what_blender_does_not_ship(part):
    shipped = {"", "numpy", *BLENDER, *sys.stdlib_module_names}
    used = {name.partition(".")[0] for path in files_of(part) for name in imports(path)}
    assert used - shipped == set()
