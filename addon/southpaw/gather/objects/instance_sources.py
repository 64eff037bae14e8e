"""What the instances of a scatter repeat, and where."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import bpy
import numpy as np

from ...arrays import Array, Matrices
from ..job import Job
from ..level.curves import Outline, evaluated_mesh, read_data, read_loose
from ..level.names import collider_name
from ..meshes.library import MeshLibrary, Use
from ..rna import data_of, original
from .lights import Lights
from .losses import UNSUPPORTED_TYPES, warn_of_geometry

MESHED_TYPES = {"MESH", "CURVE", "FONT", "SURFACE", "META"}
"""Objects of these types have a mesh on their own node."""


@dataclass(frozen=True, slots=True)
class Source:
    """What each instance of a batch is."""

    use: Use | None = None
    light: int | None = None
    solid: bpy.types.Object | None = None
    """The original object whose name or rigid body gives each instance colliders."""
    outline: Outline | None = None
    shadow_only: bool = False
    no_shadow: bool = False


@dataclass(frozen=True, slots=True)
class Batch:
    """The instances of one source."""

    matrices: Matrices
    attributes: Mapping[str, Array] = field(default_factory=dict)
    """Each has a row for every instance."""

    def taken(self, rows: Array) -> "Batch":
        """Returns the instances that a mask or indices choose."""
        return Batch(
            self.matrices[rows], {name: values[rows] for name, values in self.attributes.items()}
        )


def joined(batches: Sequence[Batch]) -> Batch:
    """Makes one batch of several. An attribute is 0 on those that lack it or have another type."""
    if len(batches) == 1:
        return batches[0]
    patterns = {name: values for batch in batches for name, values in batch.attributes.items()}
    attributes = {}
    for name, pattern in patterns.items():
        parts = [
            np.zeros((len(batch.matrices), pattern.shape[1]), pattern.dtype) for batch in batches
        ]
        for part, batch in zip(parts, batches, strict=True):
            if (values := batch.attributes.get(name)) is not None and values.shape == part.shape:
                part[:] = values
        attributes[name] = np.concatenate(parts)
    return Batch(np.concatenate([batch.matrices for batch in batches]), attributes)


class SourceReader:
    """Reads what instances repeat. It takes evaluated objects, of which `owner` scatters."""

    def __init__(self, job: Job, meshes: MeshLibrary, lights: Lights) -> None:
        self._job, self._meshes, self._lights = job, meshes, lights
        self.with_hidden_curves: set[bpy.types.Object] = set()
        """Blender lists the curves that these objects' nodes make as empty ones."""
        self.emitters: dict[bpy.types.Object, None] = {}
        """These objects have particles, and a rendered scatter repeats them."""

    def of_data(
        self, owner: bpy.types.Object, maker: bpy.types.Object, data: bpy.types.ID
    ) -> Source | None:
        """Reads a mesh, curves or a point cloud that the Geometry Nodes of `maker` made."""
        if isinstance(data, bpy.types.Mesh):
            use, outline = self._meshes.add(maker, data), read_loose(data)
        else:
            use, outline = None, read_data(data, self._job.basis.unit)
        return _source(owner, maker, use, outline)

    def of_object(self, owner: bpy.types.Object, instanced: bpy.types.Object) -> Source | None:
        """Reads what an instanced object draws by itself, without its own instances."""
        source, kind = original(instanced), instanced.type
        has_splines = source.type in {"CURVE", "FONT", "SURFACE"}
        if kind == "LIGHT":
            return Source(light=self._lights.index(instanced))
        if kind in UNSUPPORTED_TYPES and not owner.hide_render:
            warn_of_geometry(self._job.warnings, owner.name, UNSUPPORTED_TYPES[kind])
        if kind == "CURVE" and not has_splines:
            self.with_hidden_curves.add(original(owner))
        if kind in {"CURVES", "POINTCLOUD"}:
            # A curve or text object lists its splines beside its mesh, and a render skips them.
            is_drawn = kind == "POINTCLOUD" or not has_splines
            return (
                self.of_data(owner, owner, data_of(instanced, bpy.types.ID)) if is_drawn else None
            )
        is_other = source != original(owner)
        if (
            is_other
            and instanced.particle_systems
            and not (owner.hide_render or source.hide_render)
        ):
            self.emitters[source] = None
        name = collider_name(source) if is_other and kind in {"MESH", "EMPTY"} else None
        is_solid = name or (is_other and kind == "MESH" and source.rigid_body)
        emits = instanced.is_instancer or instanced.particle_systems
        is_unseen = is_other and emits and not source.show_instancer_for_render
        use = outline = None
        if kind == "MESH" and not is_unseen and (not name or name.is_drawn):
            if instanced.data.is_editmode:
                instanced = source.evaluated_get(self._job.depsgraph)
                use = self._meshes.add(instanced)
            else:
                use = self._meshes.add(instanced, data_of(instanced, bpy.types.Mesh))
            with evaluated_mesh(instanced) as mesh:
                outline = read_loose(mesh) if mesh and not emits else None
        return _source(owner, instanced, use, outline, source if is_solid else None)


def _source(
    owner: bpy.types.Object,
    instanced: bpy.types.Object,
    use: Use | None,
    outline: Outline | None,
    solid: bpy.types.Object | None = None,
) -> Source | None:
    """Adds the ray visibility of the instanced object. The owner's own is that of its node."""
    source = original(instanced)
    is_other = source != original(owner)
    flags = is_other and not source.visible_camera, is_other and not source.visible_shadow
    return Source(use, None, solid, outline, *flags) if use or solid or outline else None
