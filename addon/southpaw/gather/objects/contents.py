"""What each object holds: a mesh, curves, a camera, a light or the shape of an empty."""

from collections.abc import Collection, Container
from typing import NamedTuple

import bpy

from ...arrays import Floats
from ...paw import model
from ...paw.enums import EmptyShape
from ...space.projection import Optics
from ..job import Job
from ..level.curves import Outline, read_outline
from ..level.names import is_only_collider
from ..meshes.deformed import read_deformed
from ..meshes.library import MeshLibrary, Use
from ..meshes.skins import Binding
from ..rna import data_of
from .cameras import read_camera_settings, read_optics
from .instance_sources import MESHED_TYPES
from .lights import Lights
from .losses import warn_of_losses
from .properties import read_properties

_WITHOUT_RECORD = {"ARMATURE", "CURVE", "CURVES", "POINTCLOUD"}
"""The data of these objects has no record in the file, so its properties go to their nodes."""


class Content(NamedTuple):
    """What all nodes of one object have in common."""

    properties: model.Properties
    use: Use | None = None
    binding: Binding | None = None
    weights: tuple[float, ...] = ()
    posed_bounds: Floats | None = None
    outline: Outline | None = None
    camera: Optics | None = None
    camera_settings: model.CameraSettings | None = None
    light: int | None = None
    shape: EmptyShape = EmptyShape.NONE
    size: float = 0.0


def read_contents(
    job: Job,
    objects: Collection[bpy.types.Object],
    drawn: Container[bpy.types.Object],
    scattering: Container[bpy.types.Object],
    library: MeshLibrary,
    lights: Lights,
) -> dict[bpy.types.Object, Content]:
    """Reads each object. Only one that is `drawn` gives a warning for what the file loses."""
    colliders = {owner for owner in objects if owner not in drawn and is_only_collider(owner)}
    deformed = read_deformed(job, [owner for owner in objects if owner not in colliders], library)
    depsgraph, unit = job.evaluate(), job.basis.unit
    library.forget_addresses()
    contents: dict[bpy.types.Object, Content] = {}
    outlines: dict[bpy.types.ID | None, Outline | None] = {}

    def outline_of(evaluated: bpy.types.Object, use: Use | None) -> Outline | None:
        # The loose vertices of an instancer only place its children.
        if evaluated.type == "MESH" and (
            (use and not use.has_loose_parts) or evaluated.is_instancer
        ):
            return None
        if (data := evaluated.data) not in outlines or evaluated.modifiers:
            outlines[data] = read_outline(evaluated, depsgraph, unit, has_faces=bool(use))
        return outlines[data]

    for number, owner in enumerate(objects):
        if number % 256 == 0:
            job.progress(0.1 + 0.1 * number / len(objects), "Reading objects")
        evaluated, kind = owner.evaluated_get(depsgraph), owner.type
        properties = read_properties(owner, job.warnings)
        if kind in _WITHOUT_RECORD:
            properties = {
                **read_properties(data_of(owner, bpy.types.ID), job.warnings),
                **properties,
            }
        if kind == "EMPTY":
            shape, size = EmptyShape[owner.empty_display_type], owner.empty_display_size * unit
            content = Content(properties, shape=shape, size=size)
        elif kind == "CAMERA":
            optics, settings = read_optics(job, evaluated), read_camera_settings(job, evaluated)
            content = Content(properties, camera=optics, camera_settings=settings)
        elif kind == "LIGHT":
            content = Content(properties, light=lights.index(evaluated))
        elif owner in colliders:
            content = Content(properties)
        elif found := deformed.get(owner):
            outline = outline_of(evaluated, found.use)
            content = Content(
                properties, found.use, found.binding, found.weights, found.bounds, outline
            )
        else:
            is_meshed = kind in MESHED_TYPES and not _is_bare_curve(evaluated)
            use = library.add(evaluated) if is_meshed else None
            content = Content(properties, use, outline=outline_of(evaluated, use))
        if owner in drawn:
            warn_of_losses(job, evaluated, owner in scattering)
        contents[owner] = content
    return contents


def _is_bare_curve(owner: bpy.types.Object) -> bool:
    """Returns whether nothing gives a curve a surface, so that it need not be made a mesh."""
    if owner.type != "CURVE" or owner.modifiers:
        return False
    curve = owner.data
    is_filled = curve.dimensions == "2D" and any(spline.use_cyclic_u for spline in curve.splines)
    return not (is_filled or curve.extrude or curve.bevel_depth or curve.bevel_object)
