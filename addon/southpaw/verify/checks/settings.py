"""The shapes of empties, shadows, the range of lights, focus, and the attributes of instances."""

import math
from collections.abc import Iterator

import bpy
import numpy as np
from mathutils import Vector

from ...gather.versions import geometry_set
from ...options import matches
from ...paw.read.views import Node
from ...report import Code
from ..comparison import Comparison
from ..findings import Fault
from ..reference.space import array_of

_RAYS = {"shadow_only": "visible_camera", "no_shadow": "visible_shadow"}
_MEMBERS = {"FLOAT": ("value", 1), "FLOAT_VECTOR": ("vector", 3)}


def check_settings(stored: Comparison) -> None:
    for node, source in stored.object_nodes:
        evaluated = source.evaluated_get(stored.depsgraph)
        for name, found, wanted in _values(stored, node, evaluated):
            if not _are_equal(found, wanted):
                stored.report(
                    node.name, Fault(f"its {name} differs", detail=f"{found} for {wanted}")
                )
        for fault in _attribute_faults(stored, node, evaluated):
            stored.report(node.name, fault, [node.name], [Code.UNSUPPORTED_PROPERTY])


def _are_equal(found: object, wanted: object) -> bool:
    if isinstance(found, float) and isinstance(wanted, float):
        return math.isclose(found, wanted, rel_tol=1e-4, abs_tol=1e-8)
    return found == wanted


def _values(
    stored: Comparison, node: Node, source: bpy.types.Object
) -> Iterator[tuple[str, object, object]]:
    """Yields each name with the file's value and Blender's."""
    unit, data, is_empty = stored.scope.space.unit, source.data, source.type == "EMPTY"
    yield "shape", node.shape.name, source.empty_display_type if is_empty else "NONE"
    yield "size", node.size, source.empty_display_size * unit * is_empty
    for flag, name in _RAYS.items() if source.type != "LIGHT" else ():
        if not getattr(source, name):
            yield flag, getattr(node, flag), True
        elif getattr(node, flag) or _is_indirect(stored, flag, source):
            above = node.parent
            while above and not _instances(stored.objects[above.index], source):
                above = above.parent
            is_off = getattr(above, flag) if above else _is_indirect(stored, flag, source)
            yield flag, getattr(node, flag), is_off
    if node.light:
        is_limited = data.type != "SUN" and data.use_custom_distance
        yield "range", node.light.range, data.cutoff_distance * unit * is_limited
    if camera := node.camera:
        dof, distance = data.dof, data.dof.focus_distance
        if target := dof.focus_object:
            bone = target.pose and target.pose.bones.get(dof.focus_subtarget)
            point = target.matrix_world @ (bone.head if bone else Vector())
            distance = abs((source.matrix_world.normalized().inverted_safe() @ point).z)
        yield "depth of field", camera.depth_of_field, dof.use_dof
        yield "f-stop", camera.fstop, dof.aperture_fstop
        if not target or source.matrix_world.to_3x3().normalized().is_orthogonal_axis_vectors:
            yield "focus distance", camera.focus_distance, distance * unit


def _is_indirect(stored: Comparison, flag: str, source: bpy.types.Object) -> bool:
    """Tells whether the flag is the one that Indirect Only sets, and Cycles has that for it."""
    applies = flag == "shadow_only" and stored.scope.renderer == "CYCLES"
    is_in_layer = applies and not stored.scope.is_prefab
    return is_in_layer and source.original.indirect_only_get(view_layer=stored.scope.layer)


def _instances(instancer: bpy.types.Object | None, member: bpy.types.Object) -> bool:
    collection = instancer and instancer.instance_collection
    return bool(collection and member.name in collection.all_objects)


def _attribute_faults(stored: Comparison, node: Node, source: bpy.types.Object) -> Iterator[Fault]:
    """Each number on an outermost instance must be on the instance at that place in the file."""
    if not source.modifiers or (geometry := geometry_set(source)) is None:
        return
    space = stored.scope.space
    if source.is_instancer or not (cloud := geometry.instances_pointcloud()) or not cloud.points:
        return
    numbers = {
        attribute.name: array_of(attribute.data, *_MEMBERS[attribute.data_type])
        for attribute in cloud.attributes
        if attribute.data_type in _MEMBERS
        and attribute.name[0] != "."
        and attribute.name != "position"
        and matches(stored.options.attributes, attribute.name)
    }
    if not numbers:
        return
    places = array_of(cloud.attributes["instance_transform"].data, "value", 16)[:, 12:15]
    places = (places @ space.axes * np.float32(space.unit) + 0).astype(np.float32)
    _, firsts, counts = np.unique(places.view("V12"), return_index=True, return_counts=True)
    rows = {places[row].tobytes(): row for row in firsts[counts == 1][:: len(firsts) // 256 + 1]}
    for scatter in node.scatters:
        keys = scatter.instances[:, 3, :3].copy().view("V12").ravel().tolist()
        copies = [copy for copy, key in enumerate(keys) if key in rows]
        for name, wanted in numbers.items() if copies else ():
            found, expected = scatter.attribute(name), wanted[[rows[keys[copy]] for copy in copies]]
            if found is None or not np.array_equal(found[copies], expected, equal_nan=True):
                yield Fault(f"the attribute {name!r} of its instances differs")
