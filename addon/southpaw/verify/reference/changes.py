"""Changes to the scene that are taken back, however the verification ends."""

import re
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, suppress
from typing import Any

import bpy

_LAST_STEP = re.compile(r'(.*?)(?:\["((?:[^"\\]|\\.)*)"\]|\.?(\w+))', re.DOTALL)


class Changes(ExitStack[None]):
    def keep(self, owner: Any, name: str) -> None:
        """The property gets back the value that it has now."""
        self.callback(_assign, owner, name, _copied(getattr(owner, name)))

    def set(self, owner: Any, name: str, value: Any) -> None:
        if getattr(owner, name) != value:
            self.keep(owner, name)
            setattr(owner, name, value)

    def keep_keyed(self, block: bpy.types.ID, curves: Iterable[bpy.types.FCurve]) -> None:
        """The same for all that these curves animate, which an evaluation overwrites."""
        for path in {curve.data_path for curve in curves}:
            if not (step := _LAST_STEP.fullmatch(path)):
                continue
            with suppress(ValueError, AttributeError, KeyError, TypeError):  # It leads nowhere.
                owner = block.path_resolve(step[1]) if step[1] else block
                if step[3]:
                    self.keep(owner, step[3])
                else:
                    key = bpy.utils.unescape_identifier(step[2])
                    self.callback(_assign_item, owner, key, _copied(owner[key]))


def _copied(value: Any) -> Any:
    is_array = hasattr(value, "__len__") and not isinstance(value, str | set | bpy.types.bpy_struct)
    return [_copied(each) for each in value] if is_array else value


def _assign(owner: Any, name: str, value: Any) -> None:
    if _copied(getattr(owner, name)) != value:
        setattr(owner, name, value)


def _assign_item(owner: Any, key: str, value: Any) -> None:
    if _copied(owner[key]) != value:
        owner[key] = value
        owner.id_data.update_tag()


def data_blocks() -> Iterator[bpy.types.ID]:
    """All of them, with the node trees that others hold."""
    for member in bpy.data.bl_rna.properties:
        if member.type == "COLLECTION" and member.identifier != "all_ids":
            for block in getattr(bpy.data, member.identifier):
                yield block
                if (tree := getattr(block, "node_tree", None)) and tree.is_embedded_data:
                    yield tree
