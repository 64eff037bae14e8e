"""Each morph target, alone and at weight 1, where Blender's mesh and an engine's must agree."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import bpy
import numpy as np

from ...arrays import Floats, Ints, Mask
from ...paw.read.meshes import Mesh, normalized
from ...report import Code
from ..findings import Fault, Findings
from ..matching.nearest import find
from ..matching.shapes import corner_vertices, read_normals, read_positions
from ..reference.changes import Changes
from ..reference.space import ROUNDING, Space

_NORMAL_TOLERANCE = 0.005
_SLIVER = 1e-4
"""Of the mesh's size. In a thinner triangle, rounding can turn the normal by the tolerance."""


@dataclass(frozen=True)
class Match:
    """An object whose unposed mesh is this one of the file."""

    source: bpy.types.Object
    mesh: Mesh
    corners: Ints
    """(t, 3): Blender's face corner at each corner of the file's triangles."""
    corner_count: int


def relative_keys(owner: bpy.types.Object) -> list[bpy.types.ShapeKey]:
    keys = owner.data.shape_keys
    return keys.key_blocks[1:] if keys and keys.use_relative else []


def hold_keys(changes: Changes, owner: bpy.types.Object) -> None:
    """Mutes its shape keys, each at a value of 1 that no driver or slider changes."""
    if keys := relative_keys(owner):
        changes.set(owner, "show_only_shape_key", False)
        for curve in getattr(owner.data.shape_keys.animation_data, "drivers", ()):
            changes.set(curve, "mute", True)
    for key in keys:
        changes.keep(key, "value")
        changes.set(key, "slider_max", max(key.slider_max, 1))
        changes.set(key, "slider_min", min(key.slider_min, 0))
        changes.set(key, "mute", True)
        key.value = 1


def check_morphs(
    match: Match, evaluate: Callable[[], bpy.types.Depsgraph], space: Space, findings: Findings
) -> None:
    """Unmutes one key after another of those that `hold_keys` holds."""
    name, morphs = match.source.name, {each.name: each for each in match.mesh.morphs}
    for key in relative_keys(match.source):
        if key.name not in morphs:
            findings.add(name, Fault(f"the file lacks its morph {key.name!r}"))
            continue
        with Changes() as changes:
            changes.set(key, "mute", False)
            shaped = match.source.evaluated_get(evaluate()).data
            for fault in _faults(match, morphs[key.name], shaped, space):
                findings.add(name, fault, [(Code.APPROXIMATE_MORPH, name)])


def _faults(match: Match, morph: Any, shaped: Any, space: Space) -> Iterator[Fault]:
    if len(shaped.loops) != match.corner_count:
        yield Fault(f"its morph {morph.name!r} has other faces than in Blender")
        return
    assert match.mesh.normals is not None
    found = np.hstack([match.mesh.positions, match.mesh.normals], dtype=float)
    found[morph.vertices] += np.hstack([morph.positions, morph.normals])
    found[:, 3:] = normalized(found[:, 3:])
    found = found[match.mesh.triangles().ravel()]

    positions, vertices = read_positions(shaped, space), corner_vertices(shaped)
    expected = np.hstack([positions[vertices], read_normals(shaped, space)])
    wanted, triangles = expected[match.corners.ravel()], vertices[match.corners]
    rounding = ROUNDING * np.abs(positions).max() + match.mesh.streams[0].error
    tolerance = np.repeat([rounding + 1e-30, _NORMAL_TOLERANCE], 3)
    gaps = np.abs(found - wanted)
    if not len(wrong := np.flatnonzero(~(gaps <= tolerance).all(axis=1))):
        return
    # Triangles that coincide when unposed can have been taken for each other.
    wrong = wrong[find(found[wrong], expected, tolerance) < 0]
    if (lost := find(found[wrong, :3], positions, tolerance[:3]) < 0).any() or (
        find(wanted[gaps[:, :3].max(axis=1) > rounding, :3], found[:, :3], tolerance[:3]) < 0
    ).any():
        yield Fault(f"its morph {morph.name!r} is out of place", float(gaps[:, :3].max()))
    settled = wanted[:, 3:].any(axis=1) & ~_beside_slivers(positions, triangles).ravel()
    if len(turned := wrong[~lost & settled[wrong]]):
        size = float(gaps[turned, 3:].max())
        yield Fault(f"its morph {morph.name!r} differs in its normals", size, "")


def _beside_slivers(positions: Floats, triangles: Ints) -> Mask:
    """(t, 3): whether a sliver has a say in the normal of each corner."""
    a, b, c = positions[triangles.T]
    longest = np.linalg.norm([b - a, c - b, a - c], axis=2).max(axis=0)
    areas = np.linalg.norm(np.cross(b - a, c - a), axis=1)
    return np.isin(triangles, triangles[areas <= _SLIVER * np.abs(positions).max() * longest])
