"""Reads one material or world, as it is on one object and on one frame."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

import bpy

from ...paw.model import Material
from ...report import Code
from ...snapshot.formulas import Constant
from ...snapshot.images import SnapshotImage
from .material import Factored, read_material
from .nodes import HANDLERS
from .object_inputs import ObjectInput
from .reader import Reader, Settings
from .tree import AnimatedPaths
from .world import read_world

Source = bpy.types.Material | bpy.types.World


@dataclass(frozen=True, eq=False)
class Reading:
    source: Source | None
    """None stands for the surface of faces without a material."""
    material: Material
    object_values: Mapping[ObjectInput, Constant] = field(default_factory=dict)
    animated_paths: AnimatedPaths | None = None
    losses: Mapping[Code, str] = field(default_factory=dict)
    """The texts of its warnings."""


def kind_of(source: Source | None) -> Literal["material", "world"]:
    return "world" if isinstance(source, bpy.types.World) else "material"


def read(
    source: Source,
    settings: Settings,
    images: list[SnapshotImage],
    object_values: Mapping[ObjectInput, Constant],
    animated_paths: AnimatedPaths | None,
) -> Reading:
    """Appends to `images` those that the textures index."""
    reader = Reader(settings, kind_of(source), HANDLERS, animated_paths, dict(object_values))
    try:
        if isinstance(source, bpy.types.World):
            factored = read_world(source, reader, images)
        else:
            factored = read_material(source, reader, images)
    except RecursionError:
        reader.lose(Code.UNSUPPORTED_SHADER, "its very long chain of nodes")
        factored = Factored(Material(source.name))
    return Reading(source, factored.material, reader.object_values, animated_paths, reader.texts())
