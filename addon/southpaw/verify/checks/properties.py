"""Custom properties, with their types."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import bpy

from ...gather.versions import stored_settings
from ...paw.read.records import Record
from ...report import Code
from ..comparison import Comparison
from ..findings import ANY_KIND, Fault, excuses_of

_BOOKKEEPING = {"_RNA_UI", "cycles", "cycles_curves", "cycles_visibility", "southpaw"}


def check_properties(stored: Comparison) -> None:
    for label, record, candidates in _owners(stored):
        found = record.properties
        for fault in _pointer_faults(stored, found):
            stored.findings.add(label, fault)
        # Data-blocks of different libraries can share a name.
        results = [
            (list(_faults(_expected(holders, found), found)), holders) for holders in candidates
        ]
        if results:
            faults, holders = min(results, key=lambda result: len(result[0]))
            stored.count("custom property", len(found))
            names = [holder.name for holder in holders]
            for fault, is_lacking in faults:
                codes = [Code.UNSUPPORTED_PROPERTY] if is_lacking else []
                stored.findings.add(label, fault, excuses_of(codes, names, ANY_KIND))


def _owners(stored: Comparison) -> Iterator[tuple[str, Record, list[list[Any]]]]:
    """Yields each record with all that it may stand for. A bone stands for its pose bone too."""
    file, scene = stored.file, stored.scope.scene
    if not stored.scope.is_prefab:
        yield scene.name, file.info, [[scene]]
    for records, blocks in (
        (file.collections, _by_name(bpy.data.collections)),
        (file.materials, _by_name(bpy.data.materials)),
        (file.lights, _by_name(bpy.data.lights)),
    ):
        for record in records:
            yield record.name, record, [[block] for block in blocks[record.name]]
    meshes = set()
    for node, source in zip(file.nodes, stored.objects, strict=True):
        if source and node.bone:
            if bone := source.pose.bones.get(node.name):
                yield f"{source.name}/{node.name}", node, [[bone.bone, bone]]
        elif source and node.name == source.name:
            has_record = source.type not in {"ARMATURE", "CURVE", "CURVES", "POINTCLOUD"}
            yield node.name, node, [[source] if has_record else [source.data, source]]
            if node.camera:
                yield node.name, node.camera, [[source.data]]
            if (mesh := node.mesh) and source.data and (mesh, source.data) not in meshes:
                meshes.add((mesh, source.data))
                yield mesh.name, mesh, [[source.data]]


def _by_name(blocks: Iterable[bpy.types.ID]) -> dict[str, list[Any]]:
    named = defaultdict(list)
    for block in blocks:
        named[block.name].append(block)
    return named


def _expected(holders: list[Any], found: Mapping[str, Any]) -> dict[str, Any]:
    """Returns the custom properties, and the values of those add-on settings that the file has."""
    expected = {}
    for holder in holders:
        settings = stored_settings(holder)
        for key in {*holder.keys(), *settings.keys() & found.keys()} - _BOOKKEEPING:
            if key in settings and getattr(holder.bl_rna.properties.get(key), "is_runtime", False):
                if key in found:
                    expected[key] = _plain(getattr(holder, key))
            # Blender 5 keeps an older file's value in both places, and changes only one of them.
            elif key not in holder or (key in settings and _plain(settings[key]) == found.get(key)):
                expected[key] = _plain(settings[key])
            else:
                expected[key] = _plain(holder[key])
    return expected


def _plain(value: Any) -> Any:
    if value is None or isinstance(value, bpy.types.ID):
        return getattr(value, "name", "")
    if isinstance(value, bpy.types.PropertyGroup):
        names = {*value.bl_rna.properties.keys()} - {"rna_type", "" if value.name else "name"}
        return {name: _plain(getattr(value, name)) for name in names}
    if hasattr(value, "to_dict"):
        return {key: _plain(member) for key, member in value.items()}
    members = sorted(value) if isinstance(value, set) else value
    return value if isinstance(value, int | float | str) else [_plain(member) for member in members]


def _pointer_faults(stored: Comparison, value: Any) -> Iterator[Fault]:
    if isinstance(value, dict | list):
        for member in value.values() if isinstance(value, dict) else value:
            yield from _pointer_faults(stored, member)
    elif (node := getattr(value, "node", None)) and node.name != value:
        yield Fault(f"a custom property that points at {value} leads to another node")


def _faults(expected: Mapping[str, Any], found: Mapping[str, Any]) -> Iterator[tuple[Fault, bool]]:
    """Yields each fault with whether it is that the file lacks the property."""
    for key in {**expected, **found}:
        if key not in found:
            yield Fault(f"the file lacks its custom property {key!r}"), True
        elif key not in expected:
            yield Fault(f"the file gives it a custom property {key!r}"), False
        else:
            # As text, 1, 1.0 and True differ, and a NaN equals itself.
            wanted, stored = (json.dumps(side[key], sort_keys=True) for side in (expected, found))
            if wanted != stored:
                detail = f"{stored:.40} for {wanted:.40}"
                yield Fault(f"its custom property {key!r} differs", detail=detail), False
