"""Works out the boxes that hold what each node draws, in the stored pose."""

import numpy as np

from ...arrays import Floats, Matrices
from ...space.transform import moved_boxes
from .. import model

CHUNK = 1 << 14
"""This many instances are worked on together, so that they stay in the processor's cache."""

_POINT = np.zeros((2, 3))


def node_bounds(document: model.Document) -> tuple[Floats, Floats]:
    """Returns each node's box (nodes, 2, 3) in the world, and the box (2, 3) of all that is drawn.

    The box of a node that has no mesh and scatters none is its origin.
    """
    nodes, world = document.nodes, document.transforms.world
    mesh_boxes = np.array([*(mesh.bounds for mesh in document.meshes), _POINT])
    boxes = mesh_boxes.take([-1 if node.mesh is None else node.mesh for node in nodes], axis=0)
    with_meshes = {index for index, node in enumerate(nodes) if node.mesh is not None}
    for index, placed in enumerate(nodes):
        if placed.posed_bounds is not None and (placed.mesh is not None or placed.prefab):
            boxes[index] = placed.posed_bounds
            with_meshes.add(index)
    boxes = moved_boxes(boxes, world)
    for scatter in document.scatters:
        if scatter.mesh is not None:
            mesh_box, node = document.meshes[scatter.mesh].bounds, scatter.node
            parts = [
                _box_of_copies(mesh_box, scatter.instances[start : start + CHUNK], world[node])
                for start in range(0, len(scatter.instances), CHUNK)
            ]
            boxes[node] = _union(np.array([*parts, boxes[node]] if node in with_meshes else parts))
            with_meshes.add(node)
    drawn = [index for index in with_meshes if not nodes[index].hidden]
    return boxes, _union(boxes.take(drawn, axis=0)) if drawn else _POINT


def _union(boxes: Floats) -> Floats:
    least, greatest = np.ascontiguousarray(boxes.transpose(1, 2, 0))
    return np.array([least.min(axis=1), greatest.max(axis=1)])


def _box_of_copies(box: Floats, instances: Matrices, world: Matrices) -> Floats:
    """Does as `moved_boxes` and then `_union`, in a few large products and not many small ones."""
    placed = world[:, :3].T.astype(np.float32) @ instances.transpose(1, 2, 0)
    placed = placed.reshape(4, -1)
    centres = ([*(box[1] + box[0]) / 2, 1] @ placed).reshape(3, -1)
    halves = ((box[1] - box[0]) / 2 @ np.abs(placed[:3])).reshape(3, -1)
    return np.array([(centres - halves).min(axis=1), (centres + halves).max(axis=1)])
