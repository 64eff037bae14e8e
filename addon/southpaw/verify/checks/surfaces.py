"""The UVs, colours and normals of a posed mesh."""

from collections.abc import Iterator

import numpy as np

from ...arrays import Floats, Ints, Mask, Matrices
from ...paw.read.draws import Draw
from ...paw.read.meshes import normalized
from ..findings import Fault
from ..matching.nearest import find
from ..matching.shapes import MATERIALS, NORMALS, POSITIONS, blender_shape, file_shape
from ..reference.drawn import Drawn
from ..reference.meshes import corner_vertices
from ..reference.scope import Scope
from ..reference.space import array_of

_LAYER_TOLERANCE = 1e-3
_NORMAL_TOLERANCE = np.radians(3)
_MEAN_NORMAL_TOLERANCE = np.radians(15)
_STRAIN = 2e-3
_MOST_TRIANGLES = 200_000


def surface_faults(
    drawn: Drawn, matrix: Matrices, draw: Draw, corners: Ints, scope: Scope
) -> Iterator[Fault]:
    """`corners` (t, 3) are Blender's face corners for the file's triangles."""
    expected = blender_shape(drawn, scope, draw.mesh)
    found = file_shape(draw.mesh, draw.materials)
    # Blender's triangles are others now, so its values are looked up by face corner.
    place_of_corner = np.zeros(len(drawn.data.loops), int)
    place_of_corner[expected.triangles.ravel()] = np.arange(expected.triangles.size)
    places = place_of_corner[corners]
    wanted = {
        name: attribute.values[attribute.rows.ravel()[places]]
        for name, attribute in expected.attributes.items()
    }
    for name in wanted.keys() - {POSITIONS, NORMALS, MATERIALS}:
        if name not in found.attributes:
            yield Fault(f"the file lacks its {name}")
            continue
        stored = found.attributes[name]
        tolerance = _LAYER_TOLERANCE * max(1, np.abs(wanted[name]).max()) + stored.error
        gaps = np.abs(wanted[name] - stored.at(slice(None)))
        if gaps.max() > tolerance:
            yield Fault(f"posed, it differs in its {name}", float(gaps.max()), "")
    if (posed := draw.normals()) is None or len(corners) > _MOST_TRIANGLES:
        return
    linear = matrix[:3, :3]
    normals = normalized(posed[0] @ linear.T)[found.triangles]  # Back in the object's own space.
    angles = np.arccos((normals * wanted[NORMALS]).sum(axis=2).clip(-1, 1))
    angles *= wanted[NORMALS].any(axis=2) * (np.linalg.cond(linear) < 1e3)
    unposed = (found.attributes[name].at(slice(None)) for name in (POSITIONS, NORMALS))
    strained = _is_strained(*unposed, wanted[POSITIONS], normals)
    wrong = (angles > _NORMAL_TOLERANCE) & ~_beside(drawn, corners, strained)
    if wrong.any():
        # Triangles that coincide when unposed can have been taken for each other.
        rows = np.concatenate([wanted[POSITIONS], normals], axis=2)[wrong]
        among = np.concatenate([wanted[POSITIONS], wanted[NORMALS]], axis=2).reshape(-1, 6)
        tolerance = np.repeat([1e-5 * np.abs(wanted[POSITIONS]).max(), _NORMAL_TOLERANCE], 3)
        wrong[wrong] = find(rows, among, tolerance) < 0
    if wrong.any():
        size = float(np.degrees(angles[wrong].max()))
        yield Fault("its posed normals are off", size, "degrees")
    elif _is_made_from_frames(drawn, draw) and (mean := angles.mean()) > _MEAN_NORMAL_TOLERANCE:
        yield Fault("its posed normals are off on average", float(np.degrees(mean)), "degrees")


def _is_made_from_frames(drawn: Drawn, draw: Draw) -> bool:
    keys = getattr(drawn.source.data, "shape_keys", None)
    return draw.skinning is None and len(draw.weights) > 0 and not keys


def _is_strained(points: Floats, normals: Floats, posed: Floats, posed_normals: Floats) -> Mask:
    """Whether each triangle changed its shape, or its angle to the file's normals.

    Blender works out normals anew and an engine turns them, which agrees only where it did not.
    """

    def cosines(corners: Floats, corner_normals: Floats) -> Floats:
        ahead = normalized(np.roll(corners, -1, axis=1) - corners)
        behind = np.roll(ahead, 1, axis=1)
        pairs = (ahead, behind), (ahead, corner_normals), (behind, corner_normals)
        pairs += ((normalized(np.cross(behind, ahead)), corner_normals),)
        return np.hstack([np.einsum("tck,tck->tc", *vectors) for vectors in pairs])

    before, after = cosines(points, normals), cosines(posed, posed_normals)
    is_sliver = np.abs(before[:, :3]).max(axis=1) > 0.9995
    return is_sliver | ~(np.abs(before - after).max(axis=1) <= _STRAIN)


def _beside(drawn: Drawn, corners: Ints, triangles: Mask) -> Mask:
    """Whether each corner (t, 3) shares a vertex with a face that has one of these triangles."""
    starts = array_of(drawn.data.polygons, "loop_start", 1, np.int32)[:, 0]
    faces = starts.searchsorted(corners[:, 0], side="right") - 1
    vertices = corner_vertices(drawn.data)[corners]
    return np.isin(vertices, vertices[np.isin(faces, faces[triangles])])
