"""Shades points on the file's meshes, as the manual tells an engine to."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ...arrays import Floats, Ints, Mask, Matrices, normalized
from ...paw.enums import AlphaMode, ColorSpace, Filter, Semantic, Wrap
from ...paw.material_inputs import INPUTS, Usage
from ...paw.read.materials import Image, Material, Texture
from ...paw.read.meshes import Mesh
from ..reference.space import from_srgb
from .images import Images, channel_of

_VERTEX_FLAGS = {
    "base_color": "vertex_color",
    "alpha": "vertex_alpha",
    "emission": "vertex_emission",
}
_MOST_TRIANGLES = 20_000


@dataclass(frozen=True)
class Points:
    """Places on one submesh, which stands in the world at `matrix`."""

    mesh: Mesh
    matrix: Matrices
    corners: Ints
    """(n, 3): the vertices of each point's triangle."""
    weights: Floats
    """(n, 3): barycentric."""

    @staticmethod
    def spread(mesh: Mesh, submesh: int, matrix: Matrices, count: int) -> "Points | None":
        """Spreads points evenly by area, away from edges. Gives None if there is no area."""
        triangles = mesh.triangles(submesh)
        triangles = triangles[:: len(triangles) // _MOST_TRIANGLES + 1]
        a, b, c = mesh.positions[triangles.T]
        # Where triangles coincide, as on a leaf with two sides, a ray may meet either.
        centres = ((a.astype(float) + b + c) * np.sqrt([2, 3, 5])).sum(axis=1)
        _, groups, counts = np.unique(centres, return_inverse=True, return_counts=True)
        alone = counts[groups] == 1
        areas = (np.linalg.norm(np.cross(b - a, c - a), axis=1).astype(float) * alone).cumsum()
        if not areas[-1] > 0:
            return None
        chosen = areas.searchsorted((np.arange(count) + 0.5) / count * areas[-1])
        weights = np.random.default_rng(0).dirichlet([1, 1, 1], count) * 0.94 + 0.02
        return Points(mesh, matrix, triangles[chosen.clip(max=len(triangles) - 1)], weights)

    def mixed(self, values: Floats) -> Floats:
        """Interpolates values (vertices, k) to (n, k)."""
        return np.einsum("nc,nck->nk", self.weights, values[self.corners])

    def turned(self, normals: Floats) -> Floats:
        """Takes normals (n, 3) from the mesh into the world."""
        return normalized(normals @ np.linalg.pinv(self.matrix[:3, :3]).T)


@dataclass(frozen=True)
class Shaded:
    inputs: dict[str, Floats]
    """(n, 1 or 3) for each input of the material. Normals are in the world."""
    settled: Mask
    """False under a transparent texel of an opaque material, whose colour is undefined."""


def shade_all(
    surfaces: Sequence[tuple[Material, Points, Floats]], images: Images
) -> list[list[Shaded]]:
    """Shades each surface once for each of its shifts (s, 2), which move lookups by so many texels.

    Each image is decoded once, however many surfaces show it.
    """
    uses = defaultdict(list)
    for number, (material, _, _) in enumerate(surfaces):
        for name, texture in material.maps.items():
            uses[texture.image].append((number, name, texture))
    texels: list[dict[str, Floats]] = [{} for _ in surfaces]
    for image, lookups in uses.items():
        pixels = images.file_pixels(image)
        for number, name, texture in lookups:
            texels[number][name] = _sample(texture, pixels, *surfaces[number][1:])
    return [
        _shade(material, points, len(shifts), found)
        for (material, points, shifts), found in zip(surfaces, texels, strict=True)
    ]


def _shade(
    material: Material, points: Points, shifts: int, texels: Mapping[str, Floats]
) -> list[Shaded]:
    count, maps = len(points.corners), material.maps
    settled = np.ones(count, bool)
    inputs: dict[str, Floats] = {}
    for name, row in INPUTS.items():
        value = np.ones((shifts, count, 1)) * getattr(material, row.factor)
        texel = None
        if texture := maps.get(name):
            texel = channel_of(texels[name], texture.channel)
            settled &= (texels[name][..., 3] > 0.999).all(axis=0) | (row.usage is not Usage.COLOR)
        if row.usage is Usage.NORMAL:
            value = _normals(material, points, texel, value)
        elif texel is not None:
            value = value * texel
        if name in _VERTEX_FLAGS and getattr(material, _VERTEX_FLAGS[name]):
            colors = _colors(points, material.color_set)
            value = value * (colors[:, 3:] if name == "alpha" else colors[:, :3])
        inputs[name] = value
    if material.alpha_mode == AlphaMode.MASK:
        inputs["alpha"] = 1.0 * (inputs["alpha"] >= material.alpha_cutoff)
    elif material.alpha_mode == AlphaMode.OPAQUE:
        inputs["alpha"] = np.ones_like(inputs["alpha"])
    settled |= material.alpha_mode != AlphaMode.OPAQUE
    return [
        Shaded({name: values[shift] for name, values in inputs.items()}, settled)
        for shift in range(shifts)
    ]


def _colors(points: Points, color_set: str) -> Floats:
    if (stream := points.mesh.stream(Semantic.COLOR, color_set)) is None:
        return np.ones((len(points.corners), 4))
    colors = stream.values[points.corners]
    if stream.color_space == ColorSpace.SRGB:
        colors[..., :3] = from_srgb(colors[..., :3])
    return np.einsum("nc,nck->nk", points.weights, colors)


def _normals(material: Material, points: Points, texel: Floats | None, strength: Floats) -> Floats:
    assert points.mesh.normals is not None
    normals = normalized(points.mixed(points.mesh.normals))
    tangents = None if texel is None else points.mesh.tangents(material.tangent_set)
    if texel is None or tangents is None:
        return points.turned(normals) * np.ones_like(strength)
    along, sign = np.split(points.mixed(tangents), [3], axis=1)
    x, y, z = np.split((2 * texel - 1) * np.ones(3), 3, axis=2)
    across = np.cross(normals, along) * np.sign(sign)
    upward = 1 + (z - 1) * strength.clip(0, 1)
    return points.turned(strength * (x * along + y * across) + upward * normals)


def _sample(texture: Texture, pixels: Floats, points: Points, shifts: Floats) -> Floats:
    uvs = points.mesh.uvs(texture.uv_set)
    # Blender reads a UV map that a mesh lacks as zeros.
    uvs = np.tile([0.0, 1.0], (len(points.corners), 1)) if uvs is None else points.mixed(uvs)
    uvs = np.nan_to_num(uvs @ texture.transform[:2] + texture.transform[2])
    return look_up(texture.image, pixels, uvs, shifts, texture.filter, texture.wrap)


def look_up(
    image: Image, pixels: Floats, uvs: Floats, shifts: Floats, filtering: Filter, wrap: Wrap
) -> Floats:
    """Returns linear texels (shifts, n, 4) from the decoded `pixels` of an image."""
    pixels, size = pixels[::-1], np.array(pixels.shape[1::-1])
    places = uvs * size + shifts[:, None]
    places = np.floor(places) if filtering == Filter.NEAREST else places - 0.5
    texels = np.zeros((*places.shape[:2], 4))
    for corner in ((0, 0), (0, 1), (1, 0), (1, 1)):
        shares = np.where(corner, places % 1, 1 - places % 1).prod(axis=2)
        cells = np.floor(places).astype(int) + corner
        if wrap == Wrap.REPEAT:
            cells %= size
        elif wrap == Wrap.MIRROR:
            cells = np.minimum(cells % (2 * size), (-1 - cells) % (2 * size))
        elif wrap == Wrap.BORDER:
            shares *= ((cells >= 0) & (cells < size)).all(axis=2)
        cells = cells.clip(0, size - 1)
        texels += shares[..., None] * pixels[cells[..., 1], cells[..., 0]]
    if image.color_space == ColorSpace.SRGB:  # Cycles too filters first.
        texels[..., :3] = from_srgb(texels[..., :3])
    return texels
