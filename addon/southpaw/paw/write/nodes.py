"""Writes the nodes and what they hold: scatters, cameras, skins, physics and curves."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...arrays import Floats
from ...space.projection import view_matrix
from ...space.targets import TARGETS
from ...space.transform import decompose, determinants
from .. import model, schema
from ..enums import CameraKind, Fit
from .bounds import CHUNK, node_bounds
from .container import Extent, refuse_past
from .curves import write_curves
from .meshes import write_attributes
from .physics import write_bodies, write_colliders
from .records import RecordWriter

_OPTICS = ("lens", "sensor", "shift", "aspect")


def write_nodes(out: RecordWriter, document: model.Document) -> Floats:
    """Returns the bounds (2, 3) of all that is drawn."""
    nodes, transforms = document.nodes, document.transforms
    depths = _depths(nodes)
    refuse_past(schema.MAX_DEPTH, max(depths, default=0) + 1, "nodes in one chain of parents")
    parts = decompose(transforms.rest, transforms.signs)
    cameras, skins = _write_cameras(out, document), _SkinWriter(out)
    bounds, scene_bounds = node_bounds(document)
    owners: list[model.Node | model.Scatter] = [*nodes, *document.scatters]
    colliders = write_colliders(out, (owner.colliders for owner in owners))
    if document.curves:
        write_curves(out, document.curves)
    if document.points is not None:
        out.add_array("points", document.points)
    out.add(
        "nodes",
        nodes,
        body=write_bodies(out, [node.body for node in nodes]),
        colliders=[colliders[node.colliders] for node in nodes],
        depth=depths,
        mirrored=(determinants(transforms.world.astype(np.float32)) < 0).tolist(),
        sheared=parts.sheared.tolist(),
        skin=[skins.index(node.skin) if node.skin else None for node in nodes],
        camera=list(map(cameras.get, range(len(nodes)))),
        local=transforms.local,
        world=transforms.world,
        rest=transforms.rest,
        translation=parts.translation,
        rotation=parts.rotation,
        scale=parts.scale,
        bounds=bounds,
    )
    for scatter in document.scatters:
        _write_scatter(out, scatter, transforms, colliders[scatter.colliders])
    return scene_bounds


def _depths(nodes: Sequence[model.Node]) -> list[int]:
    depths: list[int] = []
    for node in nodes:
        depths.append(0 if node.parent is None else depths[node.parent] + 1)
    return depths


def _write_scatter(
    out: RecordWriter, scatter: model.Scatter, transforms: model.Transforms, colliders: Extent
) -> None:
    """Mirrored instances need the other front face, so they get a record of their own."""
    instances = scatter.instances
    starts = range(0, len(instances), CHUNK)
    flipped = np.concatenate([determinants(instances[at : at + CHUNK]) < 0 for at in starts])
    node_mirrored = bool(determinants(transforms.world[[scatter.node]])[0] < 0)
    for side in (False, True):
        if (chosen := flipped == side).any():
            rows = slice(None) if chosen.all() else chosen
            attributes = [replace(whole, data=whole.data[rows]) for whole in scatter.attributes]
            out.add_one(
                "scatters",
                scatter,
                mirrored=side != node_mirrored,
                instances=instances[rows],
                attributes=write_attributes(out, attributes),
                colliders=colliders,
            )


def _write_cameras(out: RecordWriter, document: model.Document) -> dict[int, int]:
    """Returns the index of each camera by the index of its node."""
    by_node = {index: node.camera for index, node in enumerate(document.nodes) if node.camera}
    if not by_node:
        return {}
    nodes, cameras = list(by_node), list(by_node.values())
    projections = {
        optics: optics.frustum().projections(TARGETS.values()) for optics in dict.fromkeys(cameras)
    }
    out.add(
        "cameras",
        [document.nodes[index].camera_settings or model.CameraSettings() for index in nodes],
        node=nodes,
        **{name: [getattr(optics, name) for optics in cameras] for name in _OPTICS},
        kind=[
            CameraKind.ORTHOGRAPHIC if optics.orthographic else CameraKind.PERSPECTIVE
            for optics in cameras
        ],
        fit=[Fit[optics.fit.upper()] for optics in cameras],
        clip_range=[(optics.near, optics.far) for optics in cameras],
        view=view_matrix(document.transforms.world.take(nodes, axis=0)),
        projections=[out.share("projections", projections[optics]) for optics in cameras],
    )
    return {node: index for index, node in enumerate(nodes)}


class _SkinWriter:
    """Writes each distinct skin once."""

    def __init__(self, out: RecordWriter) -> None:
        self._out = out
        self._indices: dict[tuple[object, ...], int] = {}

    def index(self, skin: model.Skin) -> int:
        binds = np.asarray(skin.inverse_binds, np.float32)
        key = (skin.armature, skin.floating, tuple(skin.joints), binds.tobytes())
        if key not in self._indices:
            joints = self._out.add("joints", skin.joints, node=skin.joints, inverse_bind=binds)
            self._indices[key] = self._out.add_one("skins", skin, joints=joints)
        return self._indices[key]
