"""Bakes all that the meshes and the world of a scene need."""

from collections import defaultdict
from collections.abc import Sequence

import bpy
import numpy as np

from ....arrays import Floats
from ....paw.model import Texture
from ....snapshot.formulas import as_tuples
from ....snapshot.images import ImageRecipe
from ...borrow.changes import Changes
from ...job import Job
from ..readings import Reading
from ..submeshes import Submesh, unused_name
from ..uses import Use
from .baker import Baker
from .dependencies import Need
from .inputs import Surroundings, mesh_for_bake, undeformed_positions, uv_square
from .layout import fitted, window
from .targets import Target, choose_sizes, find_targets
from .textures import Baked, sampler_for, with_baked

_UNIT_SQUARE = np.array([[0.0, 0.0], [1.0, 1.0]])


def bake_world(job: Job, reading: Reading, images: list[ImageRecipe]) -> Reading:
    """Appends the environment image to `images`."""
    [recipe] = reading.recipes
    with Changes() as changes:
        baker = Baker(job, changes)
        baker.start(0.2, reading.material.name)
        inputs = baker.world(recipe, _largest_size(job))
    unturned = Texture(0, transform=as_tuples(np.identity(3)))
    return with_baked(reading, Baked(recipe, inputs, unturned), images)


def bake_uses(job: Job, uses: Sequence[Use], drawn: Sequence[Use]) -> dict[Use, list[Baked]]:
    """Adds to the submeshes any UV set that they need. `drawn` has a use of each visible node."""
    results, targets = defaultdict(list), find_targets(uses)
    choose_sizes(targets, job.basis.unit, _largest_size(job))
    with Changes() as changes:
        baker = Baker(job, changes)
        on_meshes = _MeshBakes(job, baker, [target for target in targets if target.on_mesh], drawn)
        for number, target in enumerate(targets):
            baker.start(0.2 + 0.2 * number / len(targets), target.recipe.source.name)
            baked = on_meshes.bake(target) if target.on_mesh else _bake_on_square(baker, target)
            for use in target.uses:
                results[use].append(baked)
    return results


def _largest_size(job: Job) -> int:
    return min(job.options.bake_size, job.options.max_texture_size or job.options.bake_size)


def _bake_on_square(baker: Baker, target: Target) -> Baked:
    uv_set = target.shared_uv_set or ""
    box = target.shared_window if target.varies else _UNIT_SQUARE
    inputs = baker.material(target.recipe, uv_square(uv_set, box), target.size, target.matrix)
    return Baked(target.recipe, inputs, sampler_for(uv_set, box))


class _MeshBakes:
    """Holds what the bakes on meshes share. All bakes on one submesh have one layout."""

    def __init__(self, job: Job, baker: Baker, targets: list[Target], drawn: Sequence[Use]) -> None:
        self._baker = baker
        self._layouts: dict[Submesh, str | Floats] = {}
        largest_first = sorted(targets, key=lambda target: -target.size)
        self._least_sizes = {target.uses[0].submesh: target.size for target in largest_first}
        generated = (target for target in targets if Need.GENERATED in target.needs)
        self._undeformed = undeformed_positions(job, [_modified(target) for target in generated])
        occluded = any(target.recipe.dependencies.reach for target in targets)
        self._surroundings = Surroundings(drawn if occluded else ())

    def bake(self, target: Target) -> Baked:
        use, recipe, reach = target.uses[0], target.recipe, target.recipe.dependencies.reach
        submesh, mesh = use.submesh, use.submesh.mesh
        if submesh not in self._layouts:
            self._layouts[submesh] = self._baker.layout(submesh, self._least_sizes[submesh])
        if isinstance(layout := self._layouts[submesh], str):
            uv_set, uvs = layout, submesh.uvs(layout)
            box = window(uvs[submesh.corners])
        else:
            uv_set, uvs, box = unused_name("Bake", [mesh]), layout, _UNIT_SQUARE
        frame = uvs if recipe.tangent_set is None else submesh.uvs(recipe.tangent_set)
        undeformed = self._undeformed.get(_modified(target))
        if undeformed is not None and undeformed.shape != mesh.positions.shape:
            undeformed = None  # Blender too then falls back on the final positions.
        shown = mesh_for_bake(submesh, recipe.dependencies, frame, fitted(uvs, box), undeformed)
        others = self._surroundings.near(mesh, target.matrix, reach) if reach else None
        inputs = self._baker.material(recipe, shown, target.size, target.matrix, submesh, others)
        # An angle needs the tangents of its UV set, even if it is the same everywhere.
        is_read = "anisotropy_rotation" in inputs or any(baked.file for baked in inputs.values())
        if is_read and not isinstance(layout, str):
            submesh.added[uv_set] = uvs
        return Baked(recipe, inputs, sampler_for(uv_set, box))


def _modified(target: Target) -> bpy.types.Object:
    """Returns the object whose modifiers made the mesh, which for a scatter is not its node's."""
    use = target.uses[0]
    return (bpy.data.objects.get(use.submesh.mesh.owner) if use.scatters else None) or use.owner
