"""Materials and the world, as factors and textures."""

from dataclasses import replace

import bpy

from ...paw.material_inputs import INPUTS
from ...paw.model import Material, World
from ...snapshot.formulas import Constant
from ...snapshot.images import SnapshotImage
from ..job import Job
from ..objects.properties import read_properties
from .images import Images
from .object_inputs import Instance, ObjectInput
from .reader import Settings
from .readings import Reading, Source, kind_of, read
from .world import as_world


class Shading:
    """Reads each material once, or once for each object that it looks different on.

    `Texture.image` and `World.environment` index `images`.
    """

    def __init__(self, job: Job) -> None:
        self._job = job
        target = "CYCLES" if job.scene.render.engine == "CYCLES" else "EEVEE"
        sources = Images(job.scene.frame_current, job.warnings)
        self._settings = Settings(sources, target, job.basis.unit, False)
        self._object_inputs: dict[bpy.types.Material, list[ObjectInput]] = {}
        self._indices: dict[tuple[object, ...], int] = {}
        self._readings: list[Reading] = []
        self._world: Reading | None = None
        self.materials: list[Material] = []
        self.images: list[SnapshotImage] = []

    def index(self, material: bpy.types.Material | None, owner: bpy.types.Object) -> int:
        """Returns the place in `materials` of an original material as an object shows it."""
        if (index := self._indices.get((material,))) is not None:
            return index
        if material is None:
            return self._add((None,), Reading(None, Material()))
        return self._variant(material, Instance(owner.original))

    def world(self) -> World:
        if (world := self._job.world) is None:
            return World()
        self._world = self._read(world, {})
        self._report(self._world)
        return as_world(self._world.material, self._job.basis)

    def indices(self, material: bpy.types.Material) -> list[int]:
        """Lists the places in `materials` of all that came from an original material."""
        return [index for index, found in enumerate(self._readings) if found.source == material]

    def values(self, index: int | None, played: Source) -> dict[str, Constant]:
        """Reads a material, or for None the world, again from a copy at any frame.

        The result has each input's factor by its name, and its texture's as `<name>_transform`.
        """
        first = self._world if index is None else self._readings[index]
        assert first
        again = read(played, self._settings, [], first.object_values, first.animated_paths)
        if index is None:
            return {"world_color": again.material.factor("emission")}
        maps = again.material.maps.items()
        transforms = {f"{name}_transform": sum(texture.transform, ()) for name, texture in maps}
        return {name: again.material.factor(name) for name in INPUTS} | transforms

    def _variant(self, material: bpy.types.Material, instance: Instance) -> int:
        if material not in self._object_inputs:
            reading = self._read(material, {})
            self._object_inputs[material] = list(reading.object_values)
            if not reading.object_values:
                return self._add((material,), reading)
        values = {name: instance.value(name, material) for name in self._object_inputs[material]}
        if (key := (material, *values.values())) not in self._indices:
            self._add(key, self._read(material, values))
        return self._indices[key]

    def _read(self, source: Source, object_values: dict[ObjectInput, Constant]) -> Reading:
        animated_paths = None if self._job.options.clips == "none" else {}
        return read(source, self._settings, self.images, object_values, animated_paths)

    def _add(self, key: tuple[object, ...], reading: Reading) -> int:
        self._report(reading)
        material, source = reading.material, reading.source
        if source and (properties := read_properties(source, self._job.warnings, "material")):
            material = replace(material, properties=properties)
        self._indices[key] = len(self.materials)
        self._readings.append(reading)
        self.materials.append(material)
        return self._indices[key]

    def _report(self, reading: Reading) -> None:
        for code, text in reading.losses.items():
            self._job.warnings.add(code, reading.material.name, text, kind_of(reading.source))
