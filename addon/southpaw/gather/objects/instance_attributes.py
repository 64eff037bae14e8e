"""The attributes of instances that the `attributes` option names."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import bpy
import numpy as np

from ...arrays import Array
from ...options import matches
from ...report import Code
from ..borrow.changes import Changes
from ..buffers import read_values
from ..job import Job
from ..meshes.attributes import read_chosen
from ..versions import HAS_GEOMETRY_SETS, geometry_set
from .instance_probes import instances_as_vertices, modifier_nodes


@dataclass(frozen=True, slots=True)
class OuterAttributes:
    """The attributes of an object's outermost instances."""

    values: Mapping[str, Array]
    rows: Mapping[int, int] | None = None
    """The row of each instance by its ID, if that is not its index."""


def chosen_attributes(
    job: Job, owner: str, attributes: Any, domain: str = "POINT"
) -> dict[str, Array]:
    """Returns the values (n, components) by name. The transforms are no attribute for an engine."""
    found = read_chosen(job, owner, attributes)
    return {
        name: values for name, on, values in found if on == domain and name != "instance_transform"
    }


def outer_attributes(job: Job, owner: bpy.types.Object) -> OuterAttributes:
    """Reads an original object's instances, or the vertices or faces that repeat its children."""
    evaluated = owner.evaluated_get(job.evaluate())
    if domain := {"VERTS": "POINT", "FACES": "FACE"}.get(owner.instance_type):
        attributes = getattr(evaluated.data, "attributes", {})
        return OuterAttributes(chosen_attributes(job, owner.name, attributes, domain))
    has_nodes = any(modifier.type == "NODES" for modifier in owner.modifiers)
    is_named = (matches(job.options.attributes, name) for name in _names(owner))
    if owner.is_instancer or not has_nodes or not (HAS_GEOMETRY_SETS or any(is_named)):
        return OuterAttributes({})
    with Changes() as changes:
        if HAS_GEOMETRY_SETS:
            geometry = geometry_set(evaluated)  # It owns the points.
            points = None if geometry is None else geometry.instances_pointcloud()
        else:
            points = instances_as_vertices(changes, job, owner)
        attributes = points.attributes if points else {}
        rows = None
        if "id" in attributes:
            ids = read_values(attributes["id"], "value", np.int32).tolist()
            rows = {identity: row for row, identity in reversed(list(enumerate(ids)))}
        return OuterAttributes(chosen_attributes(job, owner.name, attributes), rows)


def warn_of_inner_attributes(job: Job, owner: bpy.types.Object, outer: OuterAttributes) -> None:
    """Warns of the attributes of nested instances, to which Blender's list does not lead."""
    for node in modifier_nodes(owner):
        if node.type == "STORE_NAMED_ATTRIBUTE" and node.domain == "INSTANCE":
            name = node.inputs["Name"].default_value
            if name and name not in outer.values and matches(job.options.attributes, name):
                text = f"the attribute {name!r} is left out. Store it on the outermost instances."
                job.warnings.add(Code.UNSUPPORTED_PROPERTY, owner.name, text)


def _names(owner: bpy.types.Object) -> Iterator[str]:
    """Yields whatever could name an attribute of its instances, as asking Blender 4.2 is slow."""
    for data in (*bpy.data.meshes, *bpy.data.pointclouds, *bpy.data.hair_curves):
        yield from data.attributes.keys()
    for other in bpy.data.objects:
        yield from other.vertex_groups.keys()
    for node in (node for tree in bpy.data.node_groups for node in tree.nodes):
        yield getattr(node, "string", "")
        yield from (
            socket.default_value
            for socket in node.inputs
            if isinstance(socket, bpy.types.NodeSocketString)
        )
    for modifier in (modifier for modifier in owner.modifiers if modifier.type == "NODES"):
        yield from (value for value in modifier.values() if isinstance(value, str))
