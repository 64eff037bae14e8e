"""Materials and the world, as factors and textures."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeVar

import bpy

from ...paw.model import Material, World
from ...report import Code, SubjectKind
from ..job import Job
from ..objects.properties import read_properties
from .images import Images
from .material import read_material
from .nodes import HANDLERS
from .reader import Reader
from .terms import Terms
from .world import read_world

T = TypeVar("T", Material, World)


class Shading:
    """Reads each material once. `Texture.image` and `World.environment` index `images`."""

    def __init__(self, job: Job) -> None:
        self._job = job
        self._target = "CYCLES" if job.scene.render.engine == "CYCLES" else "EEVEE"
        self._sources = Images(int(job.frame // 1), job.warnings)
        self._terms = Terms()
        self._indices: dict[bpy.types.Material | None, int] = {}
        self.materials: list[Material] = []
        self.images = self._terms.recipes

    def index(self, material: bpy.types.Material | None) -> int:
        """The place in `materials` of an original material, or of the default one for None."""
        if (index := self._indices.get(material)) is None:
            index = self._indices[material] = len(self.materials)
            self.materials.append(self._material(material) if material else Material())
        return index

    def world(self) -> World:
        if (world := self._job.scene.world) is None:
            return World()
        return self._read(read_world, world, "world", self._job.basis) or World()

    def _material(self, material: bpy.types.Material) -> Material:
        read = self._read(read_material, material, "material") or Material(material.name)
        properties = read_properties(material, self._job.warnings, "material")
        return replace(read, properties=properties) if properties else read

    def _read(self, read: Callable[..., T], owner: Any, kind: SubjectKind, *more: Any) -> T | None:
        warnings = self._job.warnings
        reader = Reader(HANDLERS, self._sources, kind, self._target)
        try:
            result = read(owner, reader, self._terms, *more)
        except RecursionError:
            text = "its chain of nodes is too long to export. Bake it to an image."
            warnings.add(Code.UNSUPPORTED_SHADER, owner.name, text, kind)
            return None
        reader.report(owner, warnings)
        return result
