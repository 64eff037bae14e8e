"""Custom properties on the frames of a clip."""

from collections.abc import Iterator, Set

import bpy
import numpy as np

from ...paw.read.records import Record
from ...report import Code
from ..comparison import Comparison
from ..findings import ANY_KIND, Fault, excuses_of

VALUE_TOLERANCE = 2e-3
"""The share by which a value whose keys were reduced may be off."""

_Holder = bpy.types.ID | bpy.types.PoseBone


def check_animated_properties(comparison: Comparison) -> None:
    if comparison.clip is None:
        return
    tracked = {key.owner for key in comparison.pose.values if key.custom}
    for record, holder in _owners(comparison, tracked):
        is_animated = holder.id_data.animation_data or record in tracked
        for key, stored in record.properties.items() if is_animated else ():
            if holder.get(key) is None or not _is_numeric(stored):
                continue
            wanted = np.array(holder[key], float)
            gap = float(np.abs(comparison.pose.value(record, key, custom=True) - wanted).max())
            if gap > VALUE_TOLERANCE * max(1, np.abs(wanted).max(), np.abs(stored).max()):
                names = dict.fromkeys([holder.id_data.name, getattr(record, "name", holder.name)])
                excuses = excuses_of([Code.UNSUPPORTED_ANIMATION], names, ANY_KIND)
                fault = Fault(f"its custom property {key!r} is off", gap, "")
                comparison.add("/".join(names), fault, excuses)


def _is_numeric(value: object) -> bool:
    members = value if isinstance(value, list) else [value]
    return bool(members) and all(isinstance(member, int | float) for member in members)


def _owners(comparison: Comparison, tracked: Set[Record]) -> Iterator[tuple[Record, _Holder]]:
    """Yields the records that either side has touched, each with what Blender has evaluated."""
    file, depsgraph = comparison.file, comparison.depsgraph
    if not comparison.scope.is_prefab:
        yield file.info, comparison.scope.scene.evaluated_get(depsgraph)
    nodes = file.tables["nodes"]
    # A render need not evaluate the properties of an object that is hidden or only instanced.
    holders = np.flatnonzero((nodes["properties"]["count"] > 0) & (comparison.pose.visible >= 0.5))
    in_scene = {drawn.source for drawn in comparison.drawn if drawn.owner == drawn.source}
    for index in holders.tolist():
        node, source = file.nodes[index], comparison.objects[index]
        if source and source in in_scene and (source in comparison.updated or node in tracked):
            evaluated = source.evaluated_get(depsgraph)
            if holder := evaluated.pose.bones.get(node.name) if node.bone else evaluated:
                yield node, holder
    for kind, records in ((bpy.types.Material, file.materials), (bpy.types.Light, file.lights)):
        named = {block.name: block for block in comparison.updated if isinstance(block, kind)}
        for record in records if named else ():
            if record.name in named:
                yield record, named[record.name].evaluated_get(depsgraph)
