"""Materials and the world, as factors and textures."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

import bpy

from ...paw.model import Material, World
from ...report import Code
from ...snapshot.formulas import Constant
from ...snapshot.images import ImageRecipe
from ...snapshot.scene import Snapshot
from ..borrow.animation import animated_properties
from ..job import CopiesDiffer, Job
from ..objects.placements import Placement
from ..objects.properties import read_properties
from .object_inputs import ObjectInput, ObjectValues, object_value
from .plain import PlainReader
from .readings import Reading, as_world, kind_of
from .tree import Source, renderer

if TYPE_CHECKING:
    from .node_trees import TreeReader


class Shading:
    """Reads each material once, or once for each object that it looks different on.

    `Texture.image` and `World.environment` index `images`.
    """

    def __init__(self, job: Job) -> None:
        self._job, self._plain = job, PlainReader(renderer(job.scene))
        self._object_inputs: dict[bpy.types.Material, list[ObjectInput]] = {}
        self._indices: dict[tuple[object, ...], int] = {}
        self._world: Reading | None = None
        self.readings: list[Reading] = []
        self.images: list[ImageRecipe] = []

    @property
    def materials(self) -> list[Material]:
        return [reading.material for reading in self.readings]

    def index(self, material: bpy.types.Material | None, owner: bpy.types.Object) -> int:
        """Returns the place in `readings` of an original material as an object shows it."""
        if (index := self._indices.get((material,))) is not None:
            return index
        if material is None:
            return self._add((None,), Reading(None, Material()))
        if material not in self._object_inputs:
            reading = self._read(material, {})
            if not reading.object_values:
                return self._add((material,), reading)
            self._object_inputs[material] = list(reading.object_values)
        values = {
            name: object_value(name, owner, material) for name in self._object_inputs[material]
        }
        return self._variant(material, owner, values)

    def world(self) -> World:
        if (world := self._job.world) is None:
            return World()
        self._world = self._read(world, {})
        self._report(self._world)
        if self._world.recipes:
            from .baking.scene import bake_world  # Importing it takes as long as a small export.

            self._world = bake_world(self._job, self._world, self.images)
        return as_world(self._world.material, self._job.basis)

    def finish(self, snapshot: Snapshot, placements: Sequence[Placement]) -> Snapshot:
        """Bakes what needs it. That can add UV sets and materials, and renumbers the materials."""
        special = any(reading.recipes or reading.object_values for reading in self.readings)
        if not special and all(image.grid == (1, 1) for image in self.images):
            return snapshot
        from .finishing import finish_materials
        from .prefabs import copies_differ
        from .uses import SceneUses

        if self._job.prefab and copies_differ(self._job.prefab, self.readings):
            raise CopiesDiffer

        uses = SceneUses(self._job, snapshot, placements, self.readings, self._variant)
        snapshot, self.readings = finish_materials(self._job, snapshot, uses)
        return snapshot

    def indices(self, material: bpy.types.Material) -> list[int]:
        """Lists the places in `readings` of all that came from an original material."""
        return [index for index, found in enumerate(self.readings) if found.source == material]

    def values(self, index: int | None, played: Source) -> dict[str, Constant]:
        """Reads a material, or for None the world, again from a copy at any frame."""
        first = self._world if index is None else self.readings[index]
        assert first
        values = self._trees.read_again(first, played)
        if index is None:
            return {"world_color": values["emission"], "frozen": values["frozen"]}
        return values

    def _variant(self, material: Source, owner: bpy.types.Object, values: ObjectValues) -> int:
        """Reads a material with the values that it takes from `owner`."""
        self._warn_if_animated(material, owner.original or owner, values)
        if (key := (material, *values.values())) not in self._indices:
            self._add(key, self._read(material, values))
        return self._indices[key]

    def _warn_if_animated(
        self, material: Source, owner: bpy.types.Object, read: Iterable[ObjectInput]
    ) -> None:
        paths = {path for wanted in read for path in wanted.paths}
        if self._job.options.clips != "none" and (moving := paths & animated_properties(owner)):
            text = (
                f"material {material.name!r} reads its animated {' and '.join(sorted(moving))}, "
                "but keeps the value of the current frame. Animate the material instead."
            )
            self._job.warnings.add(Code.UNSUPPORTED_ANIMATION, owner.name, text)

    def _read(self, source: Source, object_values: ObjectValues) -> Reading:
        if plain := self._plain.read(source):
            return Reading(source, plain)
        is_still = self._job.options.clips == "none"
        return self._trees.read(source, self.images, object_values, None if is_still else {})

    @cached_property
    def _trees(self) -> "TreeReader":
        from .node_trees import TreeReader  # A scene of plain materials need not import it.

        return TreeReader(self._job)

    def _add(self, key: tuple[object, ...], reading: Reading) -> int:
        self._report(reading)
        source, warnings = reading.source, self._job.warnings
        if source and (properties := read_properties(source, warnings, "material")):
            reading = replace(reading, material=replace(reading.material, properties=properties))
        self._indices[key] = len(self.readings)
        self.readings.append(reading)
        return self._indices[key]

    def _report(self, reading: Reading) -> None:
        for code, text in reading.losses.items():
            self._job.warnings.add(code, reading.material.name, text, kind_of(reading.source))
