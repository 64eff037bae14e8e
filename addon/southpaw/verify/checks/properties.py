"""Custom properties, with their types."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import bpy

from ...paw.read.scene import Scene
from ...report import Code
from ..findings import Fault, Findings
from .nodes import object_names

_BOOKKEEPING = {"_RNA_UI", "cycles", "cycles_curves", "cycles_visibility", "southpaw"}


def check_properties(file: Scene, scene: bpy.types.Scene, findings: Findings) -> None:
    for label, record, candidates in _owners(file, scene):
        found = record.properties
        # Data-blocks of different libraries can share a name.
        results = [(list(_faults(_of(holders), found)), holders) for holders in candidates]
        if results:
            faults, holders = min(results, key=lambda result: len(result[0]))
            findings.checked["custom property"] += len(found)
            for fault, lacking in faults:
                excuses = [(Code.UNSUPPORTED_PROPERTY, holders[0].name)] if lacking else []
                findings.add(label, fault, excuses)


def _owners(file: Scene, scene: bpy.types.Scene) -> Iterator[tuple[str, Any, list[list[Any]]]]:
    """Each record with all that it may stand for. A bone stands for its pose bone too."""
    yield scene.name, file.info, [[scene]]
    for records, blocks in (
        (file.collections, _by_name(bpy.data.collections)),
        (file.materials, _by_name(bpy.data.materials)),
        (file.lights, _by_name(bpy.data.lights)),
    ):
        for record in records:
            yield record.name, record, [[each] for each in blocks[record.name]]
    objects, meshes = _by_name(bpy.data.objects), set()
    for node, name in zip(file.nodes, object_names(file), strict=True):
        if node.bone:
            bones = (each.pose.bones.get(node.name) for each in objects[name] if each.pose)
            yield f"{name}/{node.name}", node, [[each.bone, each] for each in bones if each]
            continue
        yield name, node, [[each] for each in objects[name]]
        if (mesh := node.mesh) and mesh not in meshes:
            meshes.add(mesh)
            yield mesh.name, mesh, [[each.data] for each in objects[name] if each.data]


def _by_name(blocks: Iterable[bpy.types.ID]) -> dict[str, list[Any]]:
    named = defaultdict(list)
    for block in blocks:
        named[block.name].append(block)
    return named


def _of(holders: list[Any]) -> dict[str, Any]:
    """What an add-on has registered is stored alike, but is no custom property."""
    return {
        key: _plain(value)
        for holder in holders
        for key, value in holder.items()
        if key not in _BOOKKEEPING
        and not getattr(holder.bl_rna.properties.get(key), "is_runtime", False)
    }


def _plain(value: Any) -> Any:
    if value is None or isinstance(value, bpy.types.ID):
        return getattr(value, "name", "")
    if hasattr(value, "keys"):
        return {key: _plain(member) for key, member in value.items()}
    return value if isinstance(value, int | float | str) else [_plain(each) for each in value]


def _faults(ours: Mapping[str, Any], found: Mapping[str, Any]) -> Iterator[tuple[Fault, bool]]:
    """Each with whether the file lacks the property."""
    for key in {**ours, **found}:
        if key not in found:
            yield Fault(f"the file lacks its custom property {key!r}"), True
        elif key not in ours:
            yield Fault(f"the file gives it a custom property {key!r}"), False
        else:
            # As text, 1, 1.0 and True differ, and a NaN equals itself.
            wanted, stored = (json.dumps(each[key], sort_keys=True) for each in (ours, found))
            if wanted != stored:
                detail = f"{stored:.40} for {wanted:.40}"
                yield Fault(f"its custom property {key!r} differs", detail=detail), False
