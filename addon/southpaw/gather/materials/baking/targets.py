"""Decides how many bakes a scene needs, who shares each of them, and how large they are."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from ....arrays import Floats, Matrices, zeroed
from ..submeshes import Submesh
from ..uses import Use
from .dependencies import Need
from .layout import window
from .recipe import BakeRecipe

TEXELS_PER_METRE = 512
LEAST_SIZE = 32
BUDGET = 32
"""A scene's bakes have at most the texels of this many images of `bake_size`, or of 1024."""

_TEXELS_PER_TRIANGLE = 16
"""A small mesh with fine detail needs room for its islands."""
_COVERED_SHARE = 0.5
"""About this much of an image lies inside the islands of an unwrapped mesh."""


@dataclass(eq=False)
class Target:
    """One bake, with all the uses that it is right for."""

    recipe: BakeRecipe
    matrix: Matrices
    """The world matrix that it is baked with. A scatter is baked as its first instance."""
    shared_uv_set: str | None
    """The one UV set that the recipe depends on, if it needs nothing else of the meshes."""
    uses: list[Use] = field(default_factory=list)
    size: int = 1

    @property
    def needs(self) -> Need:
        return self.recipe.dependencies.needs

    @property
    def varies(self) -> bool:
        return self.recipe.dependencies.varies

    @property
    def on_mesh(self) -> bool:
        return self.varies and self.shared_uv_set is None

    @cached_property
    def shared_window(self) -> Floats:
        """The part of UV space that the meshes use."""
        submeshes = dict.fromkeys(use.submesh for use in self.uses)
        used = (submesh.uvs(self.shared_uv_set or "")[submesh.corners] for submesh in submeshes)
        ends = [end(uvs, axis=0) for uvs in used for end in (np.min, np.max)]
        return window(np.array(ends))


def find_targets(uses: Iterable[Use]) -> list[Target]:
    """Lists the targets of each recipe together."""
    targets: dict[BakeRecipe, dict[Hashable, Target]] = defaultdict(dict)
    for use in uses:
        for recipe in use.reading.recipes:
            needs, uv_set = recipe.dependencies.needs, _shared_uv_set(recipe, use.submesh)
            matrix = relevant_part(use.matrices[:1], needs)[0]
            is_shared = uv_set is not None or not recipe.dependencies.varies
            key = (None if is_shared else use.submesh, matrix.tobytes())
            targets[recipe].setdefault(key, Target(recipe, matrix, uv_set)).uses.append(use)
    return [target for of_recipe in targets.values() for target in of_recipe.values()]


def relevant_part(matrices: Matrices, needs: Need) -> Matrices:
    """Reduces world matrices to what a bake can tell apart, so that more objects share it."""
    result: Matrices = np.tile(np.identity(4), (len(matrices), 1, 1))
    matrices = np.nan_to_num(matrices, posinf=0, neginf=0)
    if Need.PLACE in needs:
        result = matrices
    elif Need.ORIENTATION in needs:
        result[:, :3, :3] = matrices[:, :3, :3]
    elif Need.SCALE in needs:
        _, lengths, axes = np.linalg.svd(matrices[:, :3, :3])
        stretch = axes.swapaxes(1, 2) * lengths[:, None] @ axes
        step = 2.0 ** np.round(np.log2(lengths[:, :1, None] + 1e-30) - 10)
        result[:, :3, :3] = np.round(stretch / step) * step
    result = result.astype(np.float32) + np.float32(0)
    result[np.linalg.det(result) == 0] = np.identity(4)  # Cycles skips an object of no size.
    return result


def _shared_uv_set(recipe: BakeRecipe, submesh: Submesh) -> str | None:
    needs, names = recipe.dependencies.needs, recipe.dependencies.uv_sets
    if Need.MESH in needs or len(names) != 1:
        return None
    [name] = names
    return name if submesh.has_uvs(name) else None


def choose_sizes(targets: Sequence[Target], unit: float, largest: int) -> None:
    """Sizes are powers of two. Over the budget, the sizes before `largest` applies are halved."""
    varying = [target for target in targets if target.varies]
    texels = np.array([_wanted_texels(target, unit) for target in varying])
    exponents = np.log2(np.sqrt(texels).clip(1, 1 << 20)).round()
    while True:
        sizes = np.minimum(np.maximum(2**exponents, LEAST_SIZE), largest)
        if (sizes**2).sum() <= BUDGET * max(largest, 1024) ** 2 or sizes.max() <= LEAST_SIZE:
            break
        exponents -= 1
    for target, size in zip(varying, sizes, strict=True):
        target.size = int(size)


def _wanted_texels(target: Target, unit: float) -> float:
    triangles = len(target.uses[0].submesh.triangles) if target.on_mesh else 0
    by_area = _image_area(target) * (unit * TEXELS_PER_METRE) ** 2
    return max(by_area, triangles * _TEXELS_PER_TRIANGLE, target.recipe.dependencies.texels)


def _image_area(target: Target) -> float:
    """Returns the surface that the whole image would span on the use that stretches it most."""
    matrices, areas = defaultdict(list), []
    for use in target.uses:
        matrices[use.submesh].append(use.matrices[:, :3, :3])
    for submesh, parts in matrices.items():
        share = _COVERED_SHARE
        if target.shared_uv_set is not None:
            low, high = target.shared_window
            uv_area = submesh.uv_areas(submesh.uvs(target.shared_uv_set)).sum()
            share = uv_area / (high - low).prod() or _COVERED_SHARE
        axes = zeroed(np.concatenate(parts)).swapaxes(1, 2)
        cofactors = np.cross(axes[:, [1, 2, 0]], axes[:, [2, 0, 1]])  # These transform areas.
        largest = cofactors[np.linalg.norm(cofactors, axis=(1, 2)).argmax()]
        areas.append(np.linalg.norm(submesh.area_vectors @ largest, axis=1).sum() / share)
    return max(areas)
