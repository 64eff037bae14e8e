"""Each morph target, alone and at weight 1, where Blender's mesh and an engine's must agree."""

from collections.abc import Callable, Iterable, Iterator
from itertools import zip_longest

import bpy
import numpy as np

from ...arrays import Floats, Ints, Mask, normalized
from ...gather.borrow.changes import Changes
from ...paw.read.meshes import Morph
from ...report import Code
from ..comparison import Comparison
from ..findings import Fault
from ..matching.nearest import find
from ..reference.meshes import corner_vertices, read_normals, read_positions
from ..reference.space import ROUNDING, Space
from ..reference.unposed import relative_keys
from .deformed import Match

_NORMAL_TOLERANCE = 0.005
_SLIVER = 1e-4
"""A share of the mesh's size. In a thinner triangle, rounding turns the normal by the tolerance."""


def check_morphs(
    stored: Comparison, matches: Iterable[Match], evaluate: Callable[[], object]
) -> None:
    """Unmutes one key after another of those that `unpose` holds.

    Meshes without modifiers cannot affect each other, so they take their turns together.
    """
    distinct = {match.mesh: match for match in matches if relative_keys(match.source)}.values()
    plain = {match.source.data: match for match in distinct if not _has_modifiers(match.source)}
    alone = [[match] for match in distinct if plain.get(match.source.data) is not match]
    for group in (list(plain.values()), *alone):
        for keys in zip_longest(*(relative_keys(match.source) for match in group)):
            with Changes() as changes:
                for key in filter(None, keys):
                    changes.set(key, "mute", False)
                evaluate()
                for match, key in zip(group, keys, strict=True):
                    if key:
                        _check_key(stored, match, key)


def _has_modifiers(source: bpy.types.Object) -> bool:
    return any(modifier.show_render for modifier in source.modifiers)


def _check_key(stored: Comparison, match: Match, key: bpy.types.ShapeKey) -> None:
    name = match.source.name
    morph = next((morph for morph in match.mesh.morphs if morph.name == key.name), None)
    if morph is None:
        stored.report(name, Fault(f"the file lacks its morph {key.name!r}"))
        return
    shaped = match.source.evaluated_get(stored.depsgraph).data
    if not isinstance(shaped, bpy.types.Mesh):
        return  # The keys of a curve or a lattice are compared through the clips.
    for fault in _faults(match, morph, key.value, shaped, stored.scope.space):
        stored.report(name, fault, [name], [Code.APPROXIMATE_MORPH])


def _faults(
    match: Match, morph: Morph, weight: float, shaped: bpy.types.Mesh, space: Space
) -> Iterator[Fault]:
    if len(shaped.loops) != match.counts[1]:
        yield Fault(f"its morph {morph.name!r} has other faces than in Blender")
        return
    normals = match.mesh.normals
    assert normals is not None
    found = np.concatenate([match.mesh.positions, normals], axis=1)
    found[morph.vertices] += weight * np.hstack([morph.positions, morph.normals])
    found[morph.vertices, 3:] = normalized(found[morph.vertices, 3:])
    found = found.take(match.mesh.triangles().ravel(), axis=0)

    positions, vertices = read_positions(shaped, space), corner_vertices(shaped)
    expected = np.hstack([positions.take(vertices, axis=0), read_normals(shaped, space)])
    wanted = expected.take(match.corners.ravel(), axis=0)
    rounding = ROUNDING * np.abs(positions).max() + match.mesh.streams[0].error
    tolerance = np.repeat([rounding + 1e-30, _NORMAL_TOLERANCE], 3).astype(np.float32)
    gaps = np.abs(found - wanted)
    if (within := gaps <= tolerance).all():
        return
    # Triangles that coincide when unposed can have been taken for each other.
    wrong = np.flatnonzero(~within.all(axis=1))
    wrong = wrong[find(found[wrong], expected, tolerance) < 0]
    lost = find(found[wrong, :3], positions, tolerance[:3]) < 0
    missed = find(wanted[~within[:, :3].all(axis=1), :3], found[:, :3], tolerance[:3]) < 0
    if lost.any() or missed.any():
        yield Fault(f"its morph {morph.name!r} is out of place", float(gaps[:, :3].max()))
    slivers = _beside_slivers(positions, vertices[match.corners]).ravel()
    turned = wrong[~lost & (wanted[:, 3:].any(axis=1) & ~slivers)[wrong]]
    if weight == 1 and not match.depends_on_pose and len(turned):
        size = float(gaps[turned, 3:].max())
        yield Fault(f"its morph {morph.name!r} differs in its normals", size, "")


def _beside_slivers(positions: Floats, triangles: Ints) -> Mask:
    """Whether a sliver has a say in the normal of each corner (t, 3)."""
    a, b, c = positions[triangles.T]
    longest = np.linalg.norm([b - a, c - b, a - c], axis=2).max(axis=0)
    areas = np.linalg.norm(np.cross(b - a, c - a), axis=1)
    return np.isin(triangles, triangles[areas <= _SLIVER * np.abs(positions).max() * longest])
