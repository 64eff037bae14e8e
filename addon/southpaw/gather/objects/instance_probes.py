"""Has Geometry Nodes convert what Blender before 4.5 does not show of an object's instances."""

from collections.abc import Iterable
from typing import Any

import bpy

from ..borrow.changes import Changes
from ..borrow.copies import Copies
from ..job import Job
from ..rna import data_of


def instances_as_vertices(changes: Changes, job: Job, owner: bpy.types.Object) -> bpy.types.ID:
    """Returns a mesh with a vertex for each outermost instance, which has its attributes."""
    steps = ("GeometryNodeInstancesToPoints", "GeometryNodePointsToVertices")
    return _converted(changes, job, owner, bpy.data.meshes.new("Southpaw"), steps)


def realized_curves(changes: Changes, job: Job, owner: bpy.types.Object) -> bpy.types.ID:
    """Returns all curves that the object's nodes make or instance, as hair curves."""
    steps = ("GeometryNodeDeleteGeometry", "GeometryNodeRealizeInstances")
    return _converted(changes, job, owner, bpy.data.hair_curves.new("Southpaw"), steps)


def _converted(
    changes: Changes,
    job: Job,
    owner: bpy.types.Object,
    data: bpy.types.Mesh | bpy.types.Curves,
    steps: Iterable[str],
) -> bpy.types.ID:
    copies = Copies(job, changes)
    holder = copies.keep(bpy.data.objects.new("Southpaw", copies.keep(data)))
    tree: Any = copies.keep(bpy.data.node_groups.new("Southpaw", "GeometryNodeTree"))
    tree.interface.new_socket("Geometry", in_out="OUTPUT", socket_type="NodeSocketGeometry")
    node = tree.nodes.new("GeometryNodeObjectInfo")
    node.inputs["Object"].default_value = owner
    for kind in (*steps, "NodeGroupOutput"):
        output = next(socket for socket in node.outputs if socket.type == "GEOMETRY")
        node = tree.nodes.new(kind)
        if kind == "GeometryNodeDeleteGeometry":
            node.domain = "EDGE"  # Only meshes have edges, and they need not be realized.
        tree.links.new(output, node.inputs[0])
    modifier: Any = holder.modifiers.new("Southpaw", "NODES")
    modifier.node_group = tree
    changes.link(job, [holder])
    return data_of(holder.evaluated_get(job.evaluate()), bpy.types.ID)
