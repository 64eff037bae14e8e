"""Bakes a recipe on a mesh or for the world, unless the cache has the result."""

import io
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cached_property, partial

import bpy
import numpy as np

from ....arrays import Array, Floats, Matrices
from ....cache import Cache, digest
from ....imaging import encode
from ....paw.material_inputs import DIRECTIONS
from ...borrow.changes import Changes
from ...borrow.copies import Copies
from ...colors import rec709
from ...job import Job
from ..submeshes import Submesh
from .cycles import TARGET_UV, CyclesScene
from .layout import new_uvs, target_uvs, usable_uv_set
from .meshes import BakeMesh, grid
from .passes import BakedInput, bake_inputs
from .recipe import BakeRecipe
from .shader import BakeShader

_REVISION = 1
"""This is part of every cache key. Raise it with any change to what a bake gives."""

_MOST_FACES_IN_PARALLEL = 10_000
"""Past this many triangles Cycles sums tangents on several threads, in no fixed order."""

_SUN_SAMPLES = 16
"""A sky's sun is about as large as a texel, so one sample would miss it or overrate it."""


class Baker:
    def __init__(self, job: Job, changes: Changes) -> None:
        self._job, self._changes, self._cache = job, changes, Cache("bakes")
        changes.callback(self._cache.trim)

    def layout(self, submesh: Submesh, size: int) -> str | Floats:
        """Returns the name of one of the artist's UV sets that will do, or else new UVs."""

        def lay_out() -> dict[str, Array]:
            if (name := usable_uv_set(submesh, size)) is not None:
                return {"name": np.array(name)}
            return {"uvs": new_uvs(submesh, size, self._cycles.unwrap)}

        mesh = submesh.mesh
        layers = [part for layer in mesh.layers for part in (layer.name, layer.data)]
        key = (mesh.positions, mesh.corner_vertices, submesh.triangles, *layers, size)
        found = self._cached(key, lay_out)
        return found["uvs"] if "uvs" in found else str(found["name"])

    def material(
        self,
        source: bpy.types.Material,
        recipe: BakeRecipe,
        mesh: BakeMesh,
        size: int,
        matrix: Matrices,
        submesh: Submesh | None = None,
        surroundings: BakeMesh | None = None,
    ) -> dict[str, BakedInput]:
        """`submesh` has the faces of `mesh` that are baked, unless that is a square."""

        def bake(copies: Copies) -> dict[str, BakedInput]:
            shader = BakeShader(copies, source, recipe, self._references(recipe))
            shader.block.displacement_method, shader.block.cycles.emission_sampling = "BUMP", "NONE"
            target = mesh.uv_maps[TARGET_UV]
            target = target_uvs(submesh, target, size) if submesh else target
            placed = replace(mesh, uv_maps={**mesh.uv_maps, TARGET_UV: target})
            owner = self._object(copies, placed, matrix, shader.block)
            if surroundings:
                self._object(copies, surroundings, np.identity(4), None)
            triangles = len(mesh.corner_vertices) - 2 * len(mesh.face_starts)
            tangents = any(name in DIRECTIONS for name in recipe.values)
            serial = tangents and triangles > _MOST_FACES_IN_PARALLEL
            run = partial(self._cycles.bake, owner, (size, size), 1, serial)
            return bake_inputs(recipe, shader, run, exact=size == 1)

        key = (mesh.digest, size, matrix, surroundings and surroundings.digest)
        return self._baked(recipe, key, bake)

    def world(
        self, source: bpy.types.World, recipe: BakeRecipe, width: int
    ) -> dict[str, BakedInput]:
        """Bakes the light from each direction onto a sphere, as an Environment Texture maps it."""
        size = width, max(width // 2, 1)

        def bake(copies: Copies) -> dict[str, BakedInput]:
            shader = BakeShader(copies, source, recipe, self._references(recipe))
            shader.block.cycles.sampling_method = "NONE"
            shader.emit(shader.wire(recipe.values["emission"]))
            self._cycles.scene.world = shader.block
            holder = copies.keep(bpy.data.materials.new("Southpaw"))
            if holder.node_tree is None:
                holder.use_nodes = True
            owner = self._object(copies, _sphere(), np.identity(4), holder)
            has_sun = any(getattr(node, "sun_disc", False) for _, node in recipe.dependencies.nodes)
            light = self._cycles.bake(owner, size, _SUN_SAMPLES if has_sun else 1, False)
            light = np.maximum(light[::-1, :, :3], 0)
            if (light == light[0, 0]).all():
                return {"emission": BakedInput(tuple(light[0, 0].tolist()))}
            return {"emission": BakedInput((1.0, 1.0, 1.0), encode.exr(light))}

        return self._baked(recipe, size, bake)

    @cached_property
    def _cycles(self) -> CyclesScene:
        return CyclesScene(self._job, self._changes)

    def _object(
        self, copies: Copies, mesh: BakeMesh, matrix: Matrices, material: bpy.types.Material | None
    ) -> bpy.types.Object:
        owner = mesh.make_object(copies, matrix)
        owner.data.materials.append(material)
        self._cycles.scene.collection.objects.link(owner)
        return owner

    def _references(self, recipe: BakeRecipe) -> dict[bpy.types.Node, Matrices]:
        """Returns the matrix of the object that each Texture Coordinate node refers to."""
        return {
            node: np.array(node.object.evaluated_get(self._job.depsgraph).matrix_world)
            for _, node in recipe.dependencies.nodes
            if isinstance(node, bpy.types.ShaderNodeTexCoord) and node.object
        }

    def _baked(
        self,
        recipe: BakeRecipe,
        key: tuple[object, ...],
        bake: Callable[[Copies], Mapping[str, BakedInput]],
    ) -> dict[str, BakedInput]:
        def as_arrays() -> dict[str, Array]:
            with Changes() as changes:
                baked, arrays = bake(Copies(self._job, changes)), {}
            for name, (factor, file, is_cutout) in baked.items():
                arrays[f"{name} numbers"] = np.array([*factor, is_cutout], float)
                arrays[f"{name} file"] = np.frombuffer(file, np.uint8)
            return arrays

        found = self._cached((recipe.digest, *self._references(recipe).values(), *key), as_arrays)
        return {
            name: BakedInput(tuple(factor), found[f"{name} file"].tobytes(), bool(is_cutout))
            for name in recipe.values
            for *factor, is_cutout in [found[f"{name} numbers"].tolist()]
        }

    def _cached(
        self, parts: tuple[object, ...], compute: Callable[[], dict[str, Array]]
    ) -> Mapping[str, Array]:
        key = digest(_REVISION, bpy.app.version_string, rec709((1.0, 0.0, 0.0)), *parts)
        if (stored := self._cache.get(key)) is not None:
            return np.load(io.BytesIO(stored))
        arrays, file = compute(), io.BytesIO()
        np.savez(file, **arrays)
        self._cache.put(key, file.getvalue())
        return arrays


def _sphere() -> BakeMesh:
    """Its UVs are those of an equirectangular image, to within a hundredth of a degree."""
    uvs, corners, starts = grid(256, 128)
    around, up = (0.5 - uvs[:, 0]) * 2 * np.pi, (uvs[:, 1] - 0.5) * np.pi
    positions = np.stack([np.cos(around) * np.cos(up), np.sin(around) * np.cos(up), np.sin(up)], 1)
    return BakeMesh(positions, corners, starts, uv_maps={TARGET_UV: uvs[corners]})
