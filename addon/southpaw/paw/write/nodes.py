"""Writes the nodes and what hangs on them: scatters, cameras and skins."""

from collections.abc import Sequence
from itertools import takewhile

import numpy as np

from ...arrays import Floats, Matrices
from ...space.projection import view_matrix
from ...space.targets import TARGETS
from ...space.transform import decompose, determinants, moved_boxes
from .. import enums as e
from .. import model, schema
from ..fields import NONE
from .container import NOTHING, FileBuilder, optional, refuse_past
from .properties import write_properties

_NODE = schema.TABLES["nodes"].dtype
_LINKS = np.empty(0, _NODE)[list(takewhile("local".__ne__, _NODE.names or ()))].dtype
"""A node with only the fields before its matrices."""
_POINT = np.zeros((2, 3))
_CHUNK = 1 << 14


def write_nodes(out: FileBuilder, document: model.Document) -> Floats:
    """Returns the bounds (2, 3) of all that is drawn."""
    nodes, transforms = document.nodes, document.transforms
    depths = _depths(nodes)
    refuse_past(schema.MAX_DEPTH, max(depths, default=0) + 1, "nodes in one chain of parents")
    parts = decompose(transforms.rest, transforms.signs)
    mirrored = (determinants(transforms.world.astype(np.float32)) < 0).tolist()
    sheared = parts.sheared.tolist()

    cameras = _write_cameras(out, document)
    skins: dict[tuple[object, ...], int] = {}
    links = [
        (
            *(out.text(node.name), optional(node.parent), depths[index]),
            e.NodeFlag.MIRRORED * mirrored[index]
            + e.NodeFlag.HIDDEN * node.hidden
            + e.NodeFlag.BONE * node.bone
            + e.NodeFlag.SHEARED * sheared[index],
            *(optional(node.mesh), out.share_indices("slots", node.materials)),
            _write_skin(out, node.skin, skins) if node.skin else NONE,
            out.add_array("weights", np.array(node.weights, "<f4")) if node.weights else NOTHING,
            cameras.get(index, NONE),
            *(optional(node.light), out.share_indices("memberships", node.collections)),
            write_properties(out, node.properties),
        )
        for index, node in enumerate(nodes)
    ]
    boxes, drawn = _mesh_boxes(document)
    for scatter in document.scatters:
        if (box := _write_scatter(out, scatter, document)) is not None:
            both = np.stack([boxes[scatter.node] if scatter.node in drawn else box, box])
            boxes[scatter.node] = _union(both)
            drawn.add(scatter.node)
    records = np.array(links, _LINKS).view(_NODE)
    records["local"], records["world"] = transforms.local, transforms.world
    records["rest"], records["translation"] = transforms.rest, parts.translation
    records["rotation"], records["scale"], records["bounds"] = parts.rotation, parts.scale, boxes
    out.add_array("nodes", records)
    shown = [index for index in drawn if not nodes[index].hidden]
    return _union(boxes.take(shown, axis=0)) if shown else _POINT


def _depths(nodes: Sequence[model.Node]) -> list[int]:
    depths: list[int] = []
    for node in nodes:
        depths.append(0 if node.parent is None else depths[node.parent] + 1)
    return depths


def _mesh_boxes(document: model.Document) -> tuple[Floats, set[int]]:
    """(nodes, 2, 3) in the world, and which nodes have a mesh. Any other's box is its origin."""
    local = {
        index: document.meshes[node.mesh].bounds if node.posed_bounds is None else node.posed_bounds
        for index, node in enumerate(document.nodes)
        if node.mesh is not None
    }
    boxes = np.array([local.get(index, _POINT) for index in range(len(document.nodes))])
    return moved_boxes(boxes.reshape(-1, 2, 3), document.transforms.world), set(local)


def _union(boxes: Floats) -> Floats:
    least, greatest = np.ascontiguousarray(boxes.transpose(1, 2, 0))
    return np.array([least.min(axis=1), greatest.max(axis=1)])


def _write_scatter(
    out: FileBuilder, scatter: model.Scatter, document: model.Document
) -> Floats | None:
    """Returns the bounds of its meshes in the world."""
    world, instances = document.transforms.world[scatter.node], scatter.instances
    chunks = [instances[start : start + _CHUNK] for start in range(0, len(instances), _CHUNK)]
    flipped = np.concatenate([determinants(chunk) < 0 for chunk in chunks])
    node_mirrored = bool(determinants(world[None])[0] < 0)
    for side in (False, True):
        if not (chosen := flipped == side).any():
            continue
        record = (
            *(scatter.node, e.ScatterFlag.MIRRORED * (side != node_mirrored)),
            *(optional(scatter.mesh), out.share_indices("slots", scatter.materials)),
            optional(scatter.light),
            out.share("instances", instances if chosen.all() else instances[chosen]),
        )
        out.add("scatters", [record])
    if scatter.mesh is None:
        return None
    box = document.meshes[scatter.mesh].bounds
    return _union(np.array([_box_of_copies(box, chunk, world) for chunk in chunks]))


def _box_of_copies(box: Floats, instances: Matrices, world: Matrices) -> Floats:
    """As `moved_boxes` and then `_union`, in a few large products instead of many small ones."""
    placed = world[:, :3].T.astype(np.float32) @ instances.transpose(1, 2, 0)
    placed = placed.reshape(4, -1)
    centres = ([*(box[1] + box[0]) / 2, 1] @ placed).reshape(3, -1)
    halves = ((box[1] - box[0]) / 2 @ np.abs(placed[:3])).reshape(3, -1)
    return np.array([(centres - halves).min(axis=1), (centres + halves).max(axis=1)])


def _write_cameras(out: FileBuilder, document: model.Document) -> dict[int, int]:
    """Returns the number of each node's camera."""
    cameras = {index: node.camera for index, node in enumerate(document.nodes) if node.camera}
    if not cameras:
        return {}
    views = view_matrix(document.transforms.world.take(list(cameras), axis=0))
    projections = {
        optics: out.share("projections", optics.frustum().projections(TARGETS.values()))
        for optics in dict.fromkeys(cameras.values())
    }
    rows = [
        (
            node,
            e.CameraKind.ORTHOGRAPHIC if optics.orthographic else e.CameraKind.PERSPECTIVE,
            *(e.Fit[optics.fit.upper()], optics.lens, optics.sensor, optics.shift, optics.aspect),
            *((optics.near, optics.far), view, projections[optics]),
        )
        for (node, optics), view in zip(cameras.items(), views, strict=True)
    ]
    out.add("cameras", rows)
    return {node: number for number, node in enumerate(cameras)}


def _write_skin(out: FileBuilder, skin: model.Skin, written: dict[tuple[object, ...], int]) -> int:
    joints = np.empty(len(skin.joints), schema.TABLES["joints"].dtype)
    joints["node"], joints["inverse_bind"] = skin.joints, skin.inverse_binds
    key = (skin.armature, skin.floating, joints.tobytes())
    if key not in written:
        flags = e.SkinFlag.FLOATING * skin.floating
        written[key], _ = out.add(
            "skins", [(skin.armature, flags, out.add_array("joints", joints))]
        )
    return written[key]
