"""Opening a .blend in a worker, and asking what it was not let run."""

import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import bpy

from ...errors import Error
from ...report import Code, ExportWarning, SubjectKind, Warnings

_SINCE_5 = (b"BLENDER17", b"\x28\xb5\x2f\xfd")
"""A file from Blender 5 starts so, plain and compressed. Before 4.5, Blender does not know it."""
_KINDS: dict[str, SubjectKind] = {"OBJECT": "object", "MATERIAL": "material", "WORLD": "world"}
_ALLOW = "Allow scripts if you trust the file."


def open_file(path: str, allow_scripts: bool, windows: bool) -> None:
    """Loads a file as its author saved it, or raises Error."""
    loaded: list[bool] = []
    handler = bpy.app.handlers.persistent(lambda *_: loaded.append(True))
    bpy.app.handlers.load_post.append(handler)
    try:
        bpy.ops.wm.open_mainfile(filepath=path, use_scripts=allow_scripts, load_ui=windows)
    except RuntimeError as error:
        # Blender also raises for files that did load, such as those that miss a library.
        if not loaded:
            raise Error(f"Blender cannot read it: {_cause(str(error), path)}.") from error
    finally:
        if handler in bpy.app.handlers.load_post:
            bpy.app.handlers.load_post.remove(handler)


def _cause(message: str, path: str) -> str:
    """Returns Blender's message without its repeats of the path, or a better one."""
    with suppress(OSError), Path(path).open("rb") as file:
        start = file.read(64)
        if start.startswith(b"version https://git-lfs"):
            return "it is a Git LFS pointer. Run git lfs pull"
        unknown = bpy.app.version < (4, 5) and re.search("not a blend|newer version", message)
        if unknown and start.startswith(_SINCE_5):
            return f"it seems to come from Blender 5 or later, and this is {bpy.app.version_string}"
    repeats = rf"""Error: |(Loading| in file)? ?["']{re.escape(path)}["']( failed: )?"""
    return " ".join(re.sub(repeats, "", message).split()).rstrip(".")


def blocked_scripts() -> list[ExportWarning]:
    """Warns of what Blender has refused to run since the file was opened."""
    if not bpy.app.autoexec_fail:
        return []
    warnings = Warnings()
    for text in bpy.data.texts:
        if text.use_module:
            warnings.add(
                Code.BLOCKED_SCRIPT, text.name, f"The script was not run. {_ALLOW}", "text"
            )
    for block in bpy.data.user_map():
        if paths := list(dict.fromkeys(_blocked_drivers(block))):
            listed = paths[0] + (f" and {len(paths) - 1} more" if paths[1:] else "")
            lost = f"The Python driver of {listed} was not run. {_ALLOW}"
            subject, kind = _subject(block)
            warnings.add(Code.BLOCKED_SCRIPT, subject, lost, kind)
    if not any(warnings):
        lost = f"{bpy.app.autoexec_fail_message} was not run. {_ALLOW}"
        warnings.add(Code.BLOCKED_SCRIPT, bpy.context.scene.name, lost, "scene")
    return list(warnings)


def _blocked_drivers(block: bpy.types.ID) -> Iterator[str]:
    for owner in (block, getattr(block, "node_tree", None)):
        animation = getattr(owner, "animation_data", None)
        for curve in animation.drivers if animation else ():
            if not curve.mute and _needs_trust(curve.driver):
                yield curve.data_path


def _needs_trust(driver: bpy.types.Driver) -> bool:
    """Tells whether a driver needs scripts allowed, by Blender's own test of harmless ones.

    `is_valid` cannot tell, since only the viewport's evaluation sets it.
    """
    if driver.type != "SCRIPTED" or driver.is_simple_expression:
        return False
    try:
        code = compile(driver.expression.strip(), "<driver>", "eval")
    except (SyntaxError, ValueError):
        return False
    names = dict.fromkeys(["self", "depsgraph", *driver.variables.keys()], 0.0)
    return not sys.modules["_bpy"]._driver_secure_code_test(code, namespace=names)


def _subject(block: bpy.types.ID) -> tuple[str, SubjectKind]:
    """Names the object whose data or shape keys have the driver, where there is one."""
    if kind := _KINDS.get(block.id_type):
        return block.name, kind
    data = block.user if isinstance(block, bpy.types.Key) else block
    user = next((owner for owner in bpy.data.objects if owner.data == data), None)
    return (user.name, "object") if user else (block.name, "scene")
