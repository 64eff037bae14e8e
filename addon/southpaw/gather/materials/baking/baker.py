"""Bakes a recipe on a mesh or for the world, unless the cache has the result."""

import marshal
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property, partial
from typing import TypeVar

import bpy
import numpy as np

from ....arrays import Floats, Matrices
from ....cache import Cache, digest
from ....errors import Error
from ....imaging import encode
from ....paw.material_inputs import DIRECTIONS
from ....report import Code
from ...borrow.changes import Changes
from ...borrow.copies import Copies
from ...colors import rec709
from ...job import Job
from ..submeshes import Submesh
from .cycles import TARGET_UV, CyclesScene
from .layout import new_uvs, target_uvs, usable_uv_set
from .meshes import BakeMesh
from .passes import BakedInput, Passes
from .recipe import BakeRecipe
from .shader import BakeShader
from .sky import bake_sky
from .tree_copy import TreeCopy

Layout = str | tuple[bytes, int]
StoredInputs = dict[str, tuple[tuple[float, ...], bytes, bool]]
Result = TypeVar("Result", Layout, StoredInputs)
"""The cache holds only Python's plain types, which `marshal` can store."""
BakedInputs = dict[str, BakedInput]

_REVISION = 3
"""This is part of every cache key. Raise it with any change to what a bake gives."""

_MOST_TRIANGLES_IN_PARALLEL = 10_000
"""Past this, Cycles sums tangents on several threads in no fixed order, which changes bytes."""


class Baker:
    """Call it for one recipe after another, since it keeps only the last recipe's shader."""

    def __init__(self, job: Job, changes: Changes) -> None:
        if not hasattr(job.scene, "cycles"):
            raise Error("Baking needs the Cycles add-on. Enable it, or set Bake to None.")
        self._job, self._cache = job, Cache("bakes")
        changes.callback(self._cache.trim)
        self._scene_changes = changes.enter_context(Changes())
        self._shader_changes = changes.enter_context(Changes())
        self._passes: Passes | None = None
        self._step: tuple[float, str] | None = None

    def start(self, share: float, name: str) -> None:
        """Names the next step of the progress, which is reported unless the cache has it all."""
        self._step = share, f"Baking {name}"

    def layout(self, submesh: Submesh, size: int) -> str | Floats:
        """Returns the name of one of the artist's UV sets that will do, or else new UVs."""

        def lay_out() -> Layout:
            if (name := usable_uv_set(submesh, size)) is not None:
                return name
            uvs, margin = new_uvs(submesh, size, self._cycles.unwrap)
            return uvs.tobytes(), margin

        mesh = submesh.mesh
        layers = [part for layer in mesh.layers for part in (layer.name, layer.data)]
        key = (mesh.positions, mesh.corner_vertices, submesh.triangles, *layers, size)
        if isinstance(found := self._cached(key, lay_out), str):
            return found
        uvs, margin = found
        if not margin:
            text = (
                f"its mesh has more loose parts than a bake of {size} by {size} texels keeps "
                "apart, so their colours blend. Raise Bake Size."
            )
            self._job.warnings.add(Code.UNSUPPORTED_SHADER, mesh.owner, text)
        return np.frombuffer(uvs, np.float32).reshape(-1, 2)

    def material(
        self,
        recipe: BakeRecipe,
        mesh: BakeMesh,
        size: int,
        matrix: Matrices,
        submesh: Submesh | None = None,
        surroundings: BakeMesh | None = None,
    ) -> BakedInputs:
        """`submesh` has the faces of `mesh` that are baked, unless that is a square."""

        def bake(copies: Copies) -> BakedInputs:
            if not self._passes or self._passes.recipe is not recipe:
                self._shader_changes.close()
                self._passes = Passes(
                    recipe, self._shader(recipe), exact=not recipe.dependencies.varies
                )
            target = mesh.uv_maps[TARGET_UV]
            target = target_uvs(submesh, target, size) if submesh else target
            placed = replace(mesh, uv_maps={**mesh.uv_maps, TARGET_UV: target})
            material = self._passes.shader.block
            assert isinstance(material, bpy.types.Material)
            owner = self._object(copies, placed, matrix, material)
            if surroundings:
                self._object(copies, surroundings, np.identity(4), None)
            triangles = len(mesh.corner_vertices) - 2 * len(mesh.face_starts)
            has_tangents = any(name in DIRECTIONS for name in recipe.values)
            serial = has_tangents and triangles > _MOST_TRIANGLES_IN_PARALLEL
            return self._passes.bake(partial(self._cycles.bake, owner, (size, size), serial))

        key = (mesh.digest, size, matrix, surroundings and surroundings.digest)
        return self._baked(recipe, key, bake)

    def world(self, recipe: BakeRecipe, width: int) -> BakedInputs:
        """Bakes the environment image, or finds that the world has one colour."""

        def bake(copies: Copies) -> BakedInputs:
            shader = self._shader(recipe)
            shader.emit(shader.wire(recipe.values["emission"]))
            assert isinstance(shader.block, bpy.types.World)
            self._cycles.scene.world = shader.block
            holder = copies.keep(bpy.data.materials.new("Southpaw"))
            if holder.node_tree is None:
                holder.use_nodes = True

            def bake_sphere(sphere: BakeMesh, size: tuple[int, int]) -> Floats:
                with Changes() as changes:
                    owner = self._object(Copies(self._job, changes), sphere, np.identity(4), holder)
                    return self._cycles.bake(owner, size)

            light = bake_sky(bake_sphere, (node for _, node in recipe.dependencies.nodes), width)
            if (light == light[0, 0]).all():
                return {"emission": BakedInput(tuple(light[0, 0].tolist()))}
            return {"emission": BakedInput((1.0, 1.0, 1.0), encode.exr(light))}

        return self._baked(recipe, (width,), bake)

    @cached_property
    def _cycles(self) -> CyclesScene:
        return CyclesScene(self._job, self._scene_changes)

    def _shader(self, recipe: BakeRecipe) -> BakeShader:
        copy = TreeCopy(Copies(self._job, self._shader_changes), recipe, self._references(recipe))
        return BakeShader(copy, recipe.displacement)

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
        self, recipe: BakeRecipe, key: tuple[object, ...], bake: Callable[[Copies], BakedInputs]
    ) -> BakedInputs:
        def compute() -> StoredInputs:
            with Changes() as changes:
                return {name: baked[:] for name, baked in bake(Copies(self._job, changes)).items()}

        found = self._cached((recipe.digest, *self._references(recipe).values(), *key), compute)
        return {name: BakedInput(*baked) for name, baked in found.items()}

    def _cached(self, parts: tuple[object, ...], compute: Callable[[], Result]) -> Result:
        key = digest(
            _REVISION, marshal.version, bpy.app.version_string, rec709((1.0, 0.0, 0.0)), *parts
        )
        if (stored := self._cache.get(key)) is None:
            if step := self._step:
                self._step = None
                self._job.progress(*step)
            self._cache.put(key, stored := marshal.dumps(compute()))
        return marshal.loads(stored)
