"""The UVs, colours and normals of a posed mesh."""

from collections.abc import Iterator

import numpy as np

from ...arrays import Floats, Ints, Mask, Matrices, normalized
from ...paw.read.draws import Draw
from ..findings import Fault
from ..matching.nearest import find
from ..matching.shapes import MATERIALS, NORMALS, POSITIONS, blender_shape, file_shape
from ..reference.drawn import Drawn
from ..reference.meshes import corner_vertices
from ..reference.scope import Scope
from ..reference.space import array_of, moved

_LAYER_TOLERANCE = 1e-3
_NORMAL_TOLERANCE = np.radians(3)
_MEAN_NORMAL_TOLERANCE = np.radians(15)
_STRAIN = 2e-3
_MOST_TRIANGLES = 200_000
"""A larger mesh has its normals compared only unposed."""
_ALL = slice(None)


def surface_faults(
    drawn: Drawn, matrix: Matrices, draw: Draw, corners: Ints, scope: Scope, error: float
) -> Iterator[Fault]:
    """`corners` (t, 3) are Blender's face corners for the file's triangles.

    `error` is the metres by which the file's vertices may be out of place.
    """
    expected = blender_shape(drawn, scope, draw.mesh)
    found = file_shape(draw.mesh, draw.materials)
    # Blender's triangles are others now, so its values are looked up by face corner.
    place_of_corner = np.zeros(len(drawn.data.loops), int)
    place_of_corner[expected.triangles.ravel()] = np.arange(expected.triangles.size)
    wanted = {
        name: attribute.values[attribute.rows.ravel()[place_of_corner[corners]]]
        for name, attribute in expected.attributes.items()
    }
    inverse = np.linalg.pinv(matrix)
    posed = moved(draw.positions()[0], inverse)

    def unmatched(name: str, values: Floats, wrong: Mask, tolerance: float) -> Mask:
        """Corners that coincide, or that Blender has renumbered, can be taken for each other."""
        if wrong.any():
            rows = np.concatenate([posed[found.triangles], values], axis=2)[wrong]
            among = np.concatenate([wanted[POSITIONS], wanted[name]], axis=2)
            near = 1e-3 * np.abs(wanted[POSITIONS]).max() + error * np.abs(inverse[:3]).max()
            limits = np.repeat([near, tolerance], [3, values.shape[2]])
            wrong[wrong] = find(rows, among.reshape(-1, len(limits)), limits) < 0
        return wrong

    for name in [name for name in wanted if name not in (POSITIONS, NORMALS, MATERIALS)]:
        if (stored := found.attributes.get(name)) is None:
            yield Fault(f"the file lacks its {name}")
            continue
        tolerance = _LAYER_TOLERANCE * float(np.abs(wanted[name]).max(initial=1)) + stored.error
        gaps = np.abs(wanted[name] - stored.at(_ALL)).max(axis=2)
        wrong = unmatched(name, stored.at(_ALL), gaps > tolerance, tolerance)
        if wrong.any() and wrong.any(axis=1).mean() > expected.attributes[name].unsteady_share:
            yield Fault(f"posed, it differs in its {name}", float(gaps[wrong].max()), "")
    if len(corners) > _MOST_TRIANGLES or (in_world := draw.normals()) is None:
        return
    normals = normalized(in_world[0] @ matrix[:3, :3].T)[found.triangles]  # In the object's space.
    angles = np.arccos((normals * wanted[NORMALS]).sum(axis=2).clip(-1, 1))
    angles *= wanted[NORMALS].any(axis=2) * (np.linalg.cond(matrix[:3, :3]) < 1e3)
    if not (angles > _NORMAL_TOLERANCE).any():
        return
    before = _cosines(found.attributes[POSITIONS].at(_ALL), found.attributes[NORMALS].at(_ALL))
    # Blender works out normals anew and an engine turns them. That agrees only where the
    # triangles keep their shape and their angle to the normals.
    is_kept = np.abs(before - _cosines(wanted[POSITIONS], normals)).max(axis=1) <= _STRAIN
    is_sliver = np.abs(before[:, :3]).max(axis=1) > 0.9995
    is_rigid = ~_beside(drawn, corners, is_sliver | ~is_kept)

    def faults() -> Iterator[Fault]:
        if (largest := angles[is_rigid].max(initial=0)) > _NORMAL_TOLERANCE:
            yield Fault("its posed normals are off", float(np.degrees(largest)), "degrees")
        elif _is_made_from_frames(drawn, draw) and (mean := angles.mean()) > _MEAN_NORMAL_TOLERANCE:
            yield Fault("its posed normals are off on average", float(np.degrees(mean)), "degrees")

    if any(faults()):  # Only then is it worth finding the corners that do not count.
        is_off = angles > _NORMAL_TOLERANCE
        is_wrong = is_off & ~_has_no_normal(drawn, corners, wanted[POSITIONS])
        angles[is_off & ~unmatched(NORMALS, normals, is_wrong, _NORMAL_TOLERANCE)] = 0
        yield from faults()


def _has_no_normal(drawn: Drawn, corners: Ints, places: Floats) -> Mask:
    """Tells for each corner (t, 3) whether the faces around it cancel out or have no area.

    A smooth normal is then made of rounding errors, as on a mesh that is pressed flat.
    """
    ahead = normalized(np.roll(places, -1, axis=1) - places)
    behind = np.roll(ahead, 1, axis=1)
    angles = np.arccos(-(ahead * behind).sum(axis=2, keepdims=True).clip(-1, 1))
    vertices, sums = corner_vertices(drawn.data)[corners], np.zeros((len(drawn.data.vertices), 3))
    np.add.at(sums, vertices, angles * normalized(np.cross(behind, ahead)))
    is_smooth = drawn.data.normals_domain != "FACE"
    return (np.linalg.norm(sums, axis=1) < 1e-3)[vertices] & is_smooth


def _is_made_from_frames(drawn: Drawn, draw: Draw) -> bool:
    keys = getattr(drawn.source.data, "shape_keys", None)
    return draw.skinning is None and len(draw.weights) > 0 and not keys


def _cosines(corners: Floats, normals: Floats) -> Floats:
    """Gives (t, 12): each triangle's own three angles, and then its angles to the normals."""
    ahead = normalized(np.roll(corners, -1, axis=1) - corners)
    behind = np.roll(ahead, 1, axis=1)
    facing = normalized(np.cross(behind, ahead))
    pairs = (ahead, behind), (ahead, normals), (behind, normals), (facing, normals)
    return np.hstack([np.einsum("tck,tck->tc", *vectors) for vectors in pairs])


def _beside(drawn: Drawn, corners: Ints, triangles: Mask) -> Mask:
    """Whether each corner (t, 3) shares a vertex with a face that has one of these triangles."""
    starts = array_of(drawn.data.polygons, "loop_start", 1, np.int32)[:, 0]
    faces = starts.searchsorted(corners[:, 0], side="right") - 1
    vertices = corner_vertices(drawn.data)[corners]
    return np.isin(vertices, vertices[np.isin(faces, faces[triangles])])
