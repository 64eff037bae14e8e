"""Keeps filtering from blending UDIM tiles that lie side by side in one image.

No transform can open a gap between two tiles, so faces on several tiles get a new UV set.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...arrays import Floats
from ...paw.enums import Filter, Wrap
from ...paw.model import Material, Texture
from ...snapshot.formulas import as_tuples
from ...snapshot.images import ImageRecipe
from ...space.basis import flip_v
from .submeshes import Submesh, unused_name

_GUTTERS_IN_A_TILE = 128
"""Images of different sizes then share a UV set, and a gutter survives down to this tile size."""


def with_gutters(
    material: Material, submeshes: Sequence[Submesh], images: list[ImageRecipe]
) -> Material:
    """Appends the padded images to `images`, and adds any new UV sets to `submeshes`."""
    names: dict[object, str] = {}
    meshes = [submesh.mesh for submesh in submeshes]

    def padded(texture: Texture) -> Texture:
        image = images[texture.image]
        if texture.filter == Filter.NEAREST or image.grid == (1, 1) or image.border:
            return texture
        transform = np.array(texture.transform) * image.grid
        places = {submesh: _places(submesh, texture.uv_set, transform) for submesh in submeshes}
        used = np.concatenate([places[submesh][1][submesh.corners] for submesh in submeshes])
        if np.isnan(used).any():  # A face lies across tiles, so the painting goes on across them.
            return texture
        tile_size = np.floor_divide(image.size, image.grid)
        across, down = np.maximum(tile_size // _GUTTERS_IN_A_TILE, 2).tolist()
        images.append(replace(image, gutter=(across, down)))
        share = (across, down) / tile_size
        whole = image.grid * (1 + 2 * share)
        texture = replace(texture, image=len(images) - 1, wrap=Wrap.CLAMP)
        if (used == used[0]).all():  # For a single tile, a transform will do.
            transform[2] += (2 * used[0] + 1) * share
            return replace(texture, transform=as_tuples(transform / whole))
        key = texture.uv_set, texture.transform, image.grid, *share
        taken = [name for submesh in submeshes for name in submesh.added]
        name = names.get(key) or unused_name("Tiles", meshes, taken)
        names[key] = name
        for submesh, (uvs, on_tiles) in places.items():
            submesh.added[name] = flip_v((uvs + (2 * on_tiles + 1) * share) / whole)
        return replace(texture, uv_set=name, transform=Texture(0).transform)

    return replace(
        material,
        maps={name: padded(texture) for name, texture in material.maps.items()},
        extra_maps={label: padded(texture) for label, texture in material.extra_maps.items()},
    )


def _places(submesh: Submesh, uv_set: str, transform: Floats) -> tuple[Floats, Floats]:
    """Returns each corner's place in tiles, and its face's tile or NaN if it leaves that."""
    uvs, faces = flip_v(submesh.uvs(uv_set)) @ transform[:2] + transform[2], submesh.corner_faces
    centres = np.add.reduceat(uvs, submesh.face_starts) / np.bincount(faces)[:, None]
    tiles = np.floor(centres)[faces]
    return uvs, np.where(abs(uvs - tiles - 0.5) <= 0.5 + 1 / _GUTTERS_IN_A_TILE, tiles, np.nan)
