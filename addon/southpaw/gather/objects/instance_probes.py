"""Has Geometry Nodes work out what Blender's list of an object's instances does not show."""

from collections.abc import Iterator, Sequence
from typing import Any

import bpy

from ..borrow.changes import Changes
from ..borrow.copies import Copies
from ..job import Job
from ..rna import data_of

_LEVELS = 5
_SAMPLES = (0.25, 0.5, 0.75)


def modifier_nodes(owner: bpy.types.Object) -> Iterator[Any]:
    """Yields the nodes of an object's modifiers, and of the groups within them."""
    trees = [getattr(modifier, "node_group", None) for modifier in owner.modifiers]
    for tree in filter(None, trees):  # The list grows by the groups that are found.
        for node in tree.nodes:
            if node.type == "GROUP" and node.node_tree not in trees:
                trees.append(node.node_tree)
            yield node


def instances_as_vertices(changes: Changes, job: Job, owner: bpy.types.Object) -> bpy.types.Mesh:
    """Returns a mesh with a vertex for each outermost instance, which has its attributes."""
    probe = _Probe(changes, job)
    points = probe.node("GeometryNodeInstancesToPoints", probe.geometry)
    probe.finish(probe.node("GeometryNodePointsToVertices", points))
    return data_of(probe.run([owner], bpy.data.meshes.new("Southpaw"))[0], bpy.types.Mesh)


def realized_curves(changes: Changes, job: Job, owner: bpy.types.Object) -> bpy.types.Curves:
    """Returns all curves that the object's nodes make or instance, as hair curves."""
    probe = _Probe(changes, job)
    # Only meshes have edges, and they need not be realized.
    without_meshes = probe.node("GeometryNodeDeleteGeometry", probe.geometry, domain="EDGE")
    probe.finish(probe.node("GeometryNodeRealizeInstances", without_meshes))
    return data_of(probe.run([owner], bpy.data.hair_curves.new("Southpaw"))[0], bpy.types.Curves)


def estimated_counts(job: Job, owners: Sequence[bpy.types.Object]) -> list[float]:
    """Follows a few of each object's instances inward, and returns the least product of counts."""
    with Changes() as changes:
        probe = _Probe(changes, job)
        products = [_product_of_counts(probe, share) for share in _SAMPLES]
        place = probe.node("ShaderNodeCombineXYZ", *products)
        probe.finish(probe.node("GeometryNodeMeshLine", 1, None, place))
        holders = probe.run(owners, bpy.data.meshes.new("Southpaw"))
        return [min(data_of(holder, bpy.types.Mesh).vertices[0].co) for holder in holders]


def _product_of_counts(probe: "_Probe", share: float) -> Any:
    geometry, product = probe.geometry, 1.0
    for _ in range(_LEVELS):
        size = probe.node("GeometryNodeAttributeDomainSize", geometry, component="INSTANCES")
        count = probe.math("MAXIMUM", size.node.outputs["Instance Count"], 1)
        chosen = probe.math("FLOOR", probe.math("MULTIPLY", count, share))
        is_chosen = probe.math("COMPARE", probe.node("GeometryNodeInputIndex"), chosen, 0.5)
        one = probe.node("GeometryNodeSeparateGeometry", geometry, is_chosen, domain="INSTANCE")
        geometry = probe.node("GeometryNodeRealizeInstances", one, True, False, 1)
        product = probe.math("MULTIPLY", product, count)
    return product


class _Probe:
    """Builds a node tree that reads the `geometry` of any object, until `changes` ends."""

    def __init__(self, changes: Changes, job: Job) -> None:
        self._changes, self._job, self._copies = changes, job, Copies(job, changes)
        self._tree: Any = self._copies.keep(
            bpy.data.node_groups.new("Southpaw", "GeometryNodeTree")
        )
        new_socket: Any = self._tree.interface.new_socket
        self._input = new_socket("Object", socket_type="NodeSocketObject")
        new_socket("Geometry", in_out="OUTPUT", socket_type="NodeSocketGeometry")
        info = self.node("GeometryNodeObjectInfo", self.node("NodeGroupInput"))
        self.geometry = info.node.outputs["Geometry"]

    def node(self, kind: str, *inputs: object, **settings: str) -> Any:
        """Adds a node that takes these sockets or values in order. Returns its first output."""
        node = self._tree.nodes.new(kind)
        for name, value in settings.items():
            setattr(node, name, value)
        for socket, given in zip(node.inputs, inputs, strict=False):
            if isinstance(given, bpy.types.NodeSocket):
                self._tree.links.new(given, socket)
            elif given is not None:
                socket.default_value = given
        return next(iter(node.outputs), None)

    def math(self, operation: str, *inputs: object) -> Any:
        """Adds a Math node."""
        return self.node("ShaderNodeMath", *inputs, operation=operation)

    def finish(self, geometry: bpy.types.NodeSocket) -> None:
        """Makes a socket the tree's result."""
        self.node("NodeGroupOutput", geometry)

    def run(
        self, owners: Sequence[bpy.types.Object], data: bpy.types.Mesh | bpy.types.Curves
    ) -> list[bpy.types.Object]:
        """Returns for each owner an evaluated object with the result, given empty data for that."""
        self._copies.keep(data)
        holders = [self._copies.keep(bpy.data.objects.new("Southpaw", data)) for _ in owners]
        for holder, owner in zip(holders, owners, strict=True):
            self._input.default_value = owner  # A modifier starts with its tree's defaults.
            modifier: Any = holder.modifiers.new("Southpaw", "NODES")
            modifier.node_group = self._tree
        self._changes.link(self._job, holders)
        depsgraph = self._job.evaluate()
        return [holder.evaluated_get(depsgraph) for holder in holders]
