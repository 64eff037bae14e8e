"""The box that holds a mesh in any pose, and whether a camera can see such a box."""

import numpy as np

from ...arrays import Floats, Matrices
from ...space.targets import Target, find_target
from ...space.transform import moved_boxes
from .meshes import Mesh
from .views import Node

_ROUNDING = 5e-7
"""A box grows by this share of its coordinates, to leave room for the rounding of vertices."""


def posed_bounds(node: Node, world: Matrices, skinning: Matrices | None, weights: Floats) -> Floats:
    """Returns the box (2, 3) in the world of a node's mesh and scatters, or else its origin."""
    parts = [
        _moved(scatter.mesh.bounds[None], scatter.instances @ world)
        for scatter in node.scatters
        if scatter.mesh
    ]
    if mesh := node.mesh:
        # A skinned vertex is a weighted mean of where its joints take it, so it stays within the
        # bounds of the joints' boxes.
        matrices = world[None] if skinning is None else skinning[: mesh.joint_count]
        boxes = np.tile(mesh.bounds.astype(float), (len(matrices), 1, 1))
        stored = mesh.joint_boxes[: 0 if skinning is None else len(boxes)]
        boxes[: len(stored)] = stored
        used = ~(boxes[:, 0, 0] > boxes[:, 1, 0])
        parts.append(_moved(boxes[used] + _morph_reach(mesh, weights), matrices[used]))
    if not len(boxes := np.concatenate([np.empty((0, 2, 3)), *parts])):
        return world[[3, 3], :3]
    return np.array([boxes[:, 0].min(axis=0), boxes[:, 1].max(axis=0)])


def in_frustum(bounds: Floats, view_projection: Matrices, target: str | Target) -> bool:
    """Returns False if a box (2, 3) lies wholly outside one of the six planes of a frustum.

    `view_projection` is the view matrix times the target's projection, before any transpose.
    """
    x, y, z, w = np.asarray(view_projection, float).T
    near, far = find_target(target).depth_range
    planes = np.array([w + x, w - x, w + y, w - y, z - near * w, far * w - z])
    least, greatest = np.asarray(bounds, float)
    farthest = np.where(planes[:, :3] > 0, greatest, least)
    return not ((planes[:, :3] * farthest).sum(axis=1) + planes[:, 3] < 0).any()


def _moved(boxes: Floats, matrices: Matrices) -> Floats:
    sizes = np.abs(boxes).sum(axis=1, keepdims=True) @ np.abs(matrices[:, :3, :3])
    room = _ROUNDING * (sizes + np.abs(matrices[:, 3:, :3]))
    grown: Floats = moved_boxes(boxes, matrices) + room * [[-1], [1]]
    return grown


def _morph_reach(mesh: Mesh, weights: Floats) -> Floats:
    """Returns the least and greatest offset (2, 3) that the weighted morphs can give a vertex."""
    reach = np.zeros((2, 3))
    for morph, weight in zip(mesh.morphs, weights, strict=True):
        if weight:
            box = np.array([morph.least_offset, morph.greatest_offset])
            if (box[0] > box[1]).any():
                offsets = morph.positions
                box = np.array([offsets.min(axis=0, initial=0), offsets.max(axis=0, initial=0)])
            reach += np.sort(weight * box, axis=0)
    return reach
