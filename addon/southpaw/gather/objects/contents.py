"""What each object shows: a mesh, a camera or a light."""

from collections.abc import Collection, Container
from dataclasses import dataclass

import bpy

from ...arrays import Floats
from ...paw.model import Properties
from ...space.projection import Optics
from ..job import Job
from ..meshes.deformed import Deformed, read_deformed
from ..meshes.library import MeshLibrary, Use
from ..meshes.skins import Binding
from .cameras import read_optics
from .lights import Lights
from .losses import KINDS, keeps_its_kind, warn_of_geometry, warn_of_particle_hair
from .properties import read_properties
from .scatters import MESHED_TYPES, may_scatter


@dataclass(frozen=True, slots=True)
class Content:
    properties: Properties
    use: Use | None = None
    camera: Optics | None = None
    light: int | None = None
    binding: Binding | None = None
    weights: tuple[float, ...] = ()
    posed_bounds: Floats | None = None


def read_contents(
    job: Job,
    objects: Collection[bpy.types.Object],
    drawn: Container[bpy.types.Object],
    scattering: Container[bpy.types.Object],
    library: MeshLibrary,
    lights: Lights,
) -> dict[bpy.types.Object, Content]:
    """Only what is `drawn` gives a warning when it is lost."""
    deformed: dict[bpy.types.Object, Deformed] = read_deformed(job, objects, library)
    depsgraph = job.evaluate()
    library.forget_addresses()
    contents = {}
    for number, owner in enumerate(objects):
        if number % 256 == 0:
            job.progress(0.1 + 0.1 * number / len(objects), "Reading objects")
        evaluated, kind = owner.evaluated_get(depsgraph), owner.type
        properties = read_properties(owner, job.warnings)
        if found := deformed.get(owner):
            content = Content(
                properties,
                found.use,
                binding=found.binding,
                weights=found.weights,
                posed_bounds=found.bounds,
            )
        elif kind in MESHED_TYPES:
            content = Content(properties, library.add(evaluated))
        elif kind == "CAMERA":
            content = Content(properties, camera=read_optics(job, evaluated))
        elif kind == "LIGHT":
            content = Content(properties, light=lights.index(evaluated))
        else:
            content = Content(properties)
        if owner in drawn:
            _warn_of_losses(job, evaluated, bool(content.use) or owner in scattering)
        contents[owner] = content
    return contents


def _warn_of_losses(job: Job, owner: bpy.types.Object, has_triangles: bool) -> None:
    if owner.particle_systems:
        warn_of_particle_hair(job.warnings, owner)
    if owner.type in KINDS and (not has_triangles or keeps_its_kind(owner)):
        warn_of_geometry(job.warnings, owner.name, KINDS[owner.type])
    if has_triangles:
        return
    if owner.type == "CURVE" and owner.data.splines and not may_scatter(owner):
        warn_of_geometry(job.warnings, owner.name, "a curve without a surface")
    elif owner.type == "MESH" and owner.data.vertices and not owner.is_instancer:
        warn_of_geometry(job.warnings, owner.name, "loose edges and points")
