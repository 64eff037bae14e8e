"""Which part of the add-on may import which. Data flows one way: gather, cook, write."""

import ast
import sys
from graphlib import TopologicalSorter
from importlib.util import resolve_name

import pytest

from support.project import ROOT

pytestmark = pytest.mark.host

PACKAGE = ROOT / "addon" / "southpaw"
BLENDER = {"bpy", "bpy_extras", "bmesh", "idprop", "mathutils", "addon_utils", "OpenImageIO"}
BASE = {"arrays", "errors", "options", "output", "paths", "report", "resources", "threads"}
RECORDS = {"space", "paw", "snapshot"}

# What each part may import besides BASE, the standard library and numpy. The most exact name wins.
MAY_IMPORT = {
    **{name: set() for name in BASE},
    "cache": set(),
    "space": set(),
    "paw": {"space"},
    "paw.read": {"space", "paw"},
    "paw.write": {"space", "paw"},
    "imaging": {"paw"},
    "snapshot": {"space", "paw", "imaging"},
    "gather": {
        *RECORDS,
        "cache",
        "imaging",
        "gather.borrow",
        "gather.job",
        "gather.versions",
        *BLENDER,
    },
    "gather.versions": BLENDER,
    "gather.job": {"space", "gather.versions", *BLENDER},
    "gather.borrow": {"gather", "gather.job", "gather.versions", *BLENDER},
    "cook": {*RECORDS, "cache", "imaging"},
    "exporter": {*RECORDS, "gather", "gather.job", "cook", "paw.write", "prefabs"},
    "prefabs": {"gather", "gather.job", "paw", "paw.read", "paw.write", *BLENDER},
    # It has its own conversions, so that one mistake cannot be made on both sides.
    "verify": {"paw", "paw.read", "gather.borrow", "gather.job", "gather.versions", *BLENDER},
    "preview": {"space", "paw", "paw.read"},
    "viewer": {"paw", "paw.read", "preview"},
    "ui": {"cache", "exporter", "viewer", *BLENDER},
    "batch": {"exporter", "gather.borrow", "paw", "paw.read", "ui", "verify", *BLENDER},
    "cli": {"batch", "paw", "paw.read", "preview", "space", "viewer"},
    "__main__": {"cli"},
}


def module_name(path):
    parts = path.relative_to(PACKAGE).with_suffix("").parts
    return ".".join(parts[:-1] if parts[-1] == "__init__" else parts)


MODULES = {module_name(path): path for path in PACKAGE.rglob("*.py")}


def imports(module):
    """The modules that one imports anywhere in it. Southpaw's own start with a dot."""
    path = MODULES[module]
    package = ".".join(path.relative_to(PACKAGE.parent).parent.parts)
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and not node.level:
            yield node.module
        elif isinstance(node, ast.ImportFrom):
            source = resolve_name("." * node.level + (node.module or ""), package)
            for alias in node.names:
                inner = f"{source}.{alias.name}".removeprefix("southpaw.")
                yield "." + (inner if inner in MODULES else inner.rpartition(".")[0])


IMPORTS = {module: set(imports(module)) for module in MODULES if module}


def part_of(module):
    parts = [part for part in [*MAY_IMPORT, *BLENDER] if f"{module}.".startswith(f"{part}.")]
    return max(parts, key=len, default=None)


def test_every_module_belongs_to_a_part():
    assert [module for module in IMPORTS if not part_of(module)] == []


@pytest.mark.parametrize("part", MAY_IMPORT)
def test_a_part_imports_only_what_lies_below_it(part):
    allowed = {*MAY_IMPORT[part], *BASE, part, None}
    crossings = [
        f"{module} imports {name}"
        for module, names in IMPORTS.items()
        for name in sorted(names)
        if part_of(module) == part and part_of(name.lstrip(".")) not in allowed
    ]
    assert crossings == []


def test_no_modules_import_each_other_in_a_circle():
    inner = {
        module: {name[1:] for name in names if name.startswith(".")} - {module, ""}
        for module, names in IMPORTS.items()
    }
    assert set(TopologicalSorter(inner).static_order()) == set(IMPORTS)


def test_imports_are_relative_because_blender_renames_the_package():
    absolute = [
        module
        for module in MODULES
        if any(name.partition(".")[0] == "southpaw" for name in imports(module))
    ]
    assert absolute == []


def test_only_the_parts_with_an_extra_import_what_blender_does_not_ship():
    shipped = {"", "numpy", *BLENDER, *sys.stdlib_module_names}
    outside = [
        f"{module} imports {name}"
        for module, names in IMPORTS.items()
        for name in names
        if part_of(module) not in {"cook", "batch", "preview"}
        and name.partition(".")[0] not in shipped
    ]
    assert outside == []
