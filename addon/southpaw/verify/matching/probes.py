"""Rays at points on the file's meshes, with the look that the file gives those points."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import bpy
import numpy as np
from mathutils.bvhtree import BVHTree
from mathutils.geometry import intersect_ray_tri

from ...arrays import Floats, Mask, normalized
from ...paw.material_inputs import INPUTS, Usage
from ...paw.read.materials import Material
from ..comparison import Comparison, Pair
from ..reference.cycles import Rays
from ..reference.space import ROUNDING, Space, moved
from .images import Images
from .shading import Points, Shaded, shade_all

SHIFTS = np.array([[0, 0], [1, 0.4], [-0.4, -1]])
"""Each point is shaded with its lookups moved by so many texels."""


class Surface(NamedTuple):
    """One submesh of a mesh that both sides draw, with the material that Blender gives it."""

    pair: Pair
    submesh: int
    material: bpy.types.Material

    @property
    def record(self) -> Material:
        return self.pair.draw.materials[self.submesh]


@dataclass(frozen=True)
class Probe:
    """Points on one surface."""

    surface: Surface
    rays: Rays
    frames: Floats
    """(n, 3, 3): columns across each ray and against it, in which a swatch's normals are given."""
    clearance: Floats
    """(n,): how far before the surface each ray starts."""
    is_facing: Mask
    """Whether the normal is near enough to the triangle's for Cycles to leave it unbent."""
    has_one_normal: Mask
    shaded: list[Shaded]
    """The file's look for each of `SHIFTS`."""


def make_probes(
    stored: Comparison, surfaces: Iterable[Surface], images: Images, count: int
) -> list[Probe]:
    """Spreads `count` points over each surface that has an area."""
    placed, lookups = [], []
    for surface in surfaces:
        pair, record = surface.pair, surface.record
        if points := Points.spread(pair.draw.mesh, surface.submesh, pair.matrix, count):
            is_exact = not record.baked and stored.options.textures not in ("dds", "ktx2")
            placed.append((surface, points))
            lookups.append((record, points, SHIFTS * (0.25 if is_exact else 1)))
    return [
        _probe(surface, points, shaded, stored.scope.space)
        for (surface, points), shaded in zip(placed, shade_all(lookups, images), strict=True)
    ]


def _probe(surface: Surface, points: Points, shaded: list[Shaded], space: Space) -> Probe:
    mesh, matrix, to_blender = points.mesh, points.matrix, space.axes.T
    normals = mesh.normals
    assert normals is not None
    a, b, c = mesh.positions[points.corners.T]
    corners = moved(np.stack([a, b, c], axis=1), matrix) @ to_blender / space.unit
    places = np.einsum("nc,nck->nk", points.weights, corners) + space.origin
    smooth = points.turned(points.mixed(normals))
    outward = smooth @ to_blender
    sides = np.linalg.norm(corners - np.roll(corners, 1, axis=1), axis=2).min(axis=1)
    error = mesh.streams[0].error * np.abs(matrix[:3, :3]).max() / space.unit
    clearance = 1e-3 * sides + 4 * error + 2 * ROUNDING * np.abs(places).max(axis=1)
    extent = float(np.ptp(places, axis=0).max())
    rays = Rays(places + outward * clearance[:, None], -outward, extent / 1000)
    across = normalized(np.cross(outward, [0.36, 0.48, 0.8]))
    frames = np.stack([across, np.cross(outward, across), outward], axis=2)
    for inputs in (values.inputs for values in shaded):
        for name in (row.name for row in INPUTS.values() if row.usage is Usage.NORMAL):
            inputs[name] = np.einsum("ni,nij->nj", inputs[name] @ to_blender, frames)
    # Cycles shades a warped flat face by its triangles, and may interpolate after it transforms.
    face, turned = points.turned(np.cross(b - a, c - a)), points.turned(normals[points.corners])
    is_flat = np.ptp(turned, axis=1).max(axis=1) < 1e-3
    other = np.where(is_flat[:, None], face, np.einsum("nc,nck->nk", points.weights, turned))
    is_facing = (smooth * face).sum(axis=1) > 0.7
    has_one_normal = np.abs(normalized(other) - smooth).max(axis=1) < 0.03
    return Probe(surface, rays, frames, clearance, is_facing, has_one_normal, shaded)


def meets_several(probe: Probe, surfaces: Sequence[Surface], space: Space) -> Mask:
    """Tells for each ray whether it crosses more than one triangle of these surfaces."""
    origins, directions = space.places(probe.rays.origins), probe.rays.directions @ space.axes
    reaches = 3 * probe.clearance * space.unit
    crossings = np.zeros(len(origins), int)
    for pair, submesh, _ in surfaces:
        mesh, matrices = pair.draw.mesh, pair.drawn.matrices
        radii = np.abs(matrices[:, :3, :3]).sum(axis=(1, 2)) * np.abs(mesh.bounds).max()
        gaps = np.abs(matrices[:, 3, :3] - origins.mean(axis=0)).max(axis=1)
        triangles = mesh.triangles(submesh).tolist()
        for matrix in matrices[gaps <= radii + np.ptp(origins, axis=0).max() + reaches.max()]:
            points = moved(mesh.positions, matrix).tolist()
            tree = BVHTree.FromPolygons(points, triangles)
            for ray, origin in enumerate(origins.tolist()):
                for _, _, index, _ in tree.find_nearest_range(origin, reaches[ray]):
                    a, b, c = (points[vertex] for vertex in triangles[index])
                    crossings[ray] += bool(intersect_ray_tri(a, b, c, directions[ray], origin))
    return crossings > 1
