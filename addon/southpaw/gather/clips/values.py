"""Finds the animated values that are not those of nodes.

To add a kind of value track, yield a `ValueSource` for it from `value_sources`.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import bpy

from ...paw.enums import ValueOwner
from ...paw.schema.clips import MAX_VALUE_WIDTH
from ...report import Code, SubjectKind
from ...snapshot.signals import AnimatedValue
from ..job import Job
from ..materials import Shading
from .curves.keys import Keys
from .drivers import QUOTED_KEY, Address, drivers, path_exists
from .nodes import AnimatedNodes
from .plans import ClipPlan

_CUSTOM_PROPERTY = re.compile(rf"(?:(?:pose\.)?bones{QUOTED_KEY})?{QUOTED_KEY}")

Numbers = Sequence[float]


@dataclass(frozen=True, eq=False)
class ValueSource:
    """Some values that are read together from one data-block."""

    block: bpy.types.ID
    values: Sequence[AnimatedValue]
    read: Callable[[bpy.types.ID], Sequence[Numbers]]
    """It takes the evaluated data-block, and returns the numbers of each value."""
    path: str = ""
    """The one path that changes them. Without it, any change to the data-block may."""

    def changes_in(self, plan: ClipPlan) -> bool:
        """Tells whether a clip that changes the data-block may change these values too."""
        if not self.path or any(curve.data_path == self.path for curve in drivers(self.block)):
            return True
        stored = dict(enumerate(self.values[0].stored))
        for use in (use for use in plan.uses if use.owner == self.block):
            for index, curve in use.curves.paths.get(self.path, {}).items():
                keys = Keys([curve])
                if not (use.unmixed and keys.level[0] and keys.values[0] == stored.get(index)):
                    return True
        return False


def value_sources(
    nodes: AnimatedNodes,
    shading: Shading,
    shaded: Iterable[bpy.types.ID],
    addresses: Iterable[Address],
) -> Iterator[ValueSource]:
    """`shaded` is the result of `shaded_blocks`, and `addresses` has all that is animated."""
    for block in shaded:
        if isinstance(block, bpy.types.Material):
            yield from (
                _shading_source(nodes.job, shading, block, index)
                for index in shading.indices(block)
            )
        elif isinstance(block, bpy.types.World):
            yield _shading_source(nodes.job, shading, block, None)
    for block, path in addresses:
        if source := _custom_property_source(nodes, shading, block, path):
            yield source


def shaded_blocks(
    job: Job, shading: Shading, animated: Mapping[bpy.types.ID, bpy.types.ID]
) -> list[bpy.types.ID]:
    """Returns the exported materials, and the world, that animation can reach."""
    groups = (block for block, owner in animated.items() if block == owner)
    has_animated_groups = any(isinstance(block, bpy.types.ShaderNodeTree) for block in groups)
    owners = set(animated.values())
    blocks = (block for block in (job.world, *bpy.data.materials) if block)
    reached = (block for block in blocks if has_animated_groups or block in owners)
    return [
        block for block in reached if isinstance(block, bpy.types.World) or shading.indices(block)
    ]


def _shading_source(
    job: Job, shading: Shading, block: bpy.types.Material | bpy.types.World, index: int | None
) -> ValueSource:
    """Reads a material's factors and texture transforms, or without an index the world's colour."""
    stored = shading.values(index, block)
    frozen = stored.pop("frozen", None)
    owner_kind = ValueOwner.SCENE if index is None else ValueOwner.MATERIAL

    def read(evaluated: bpy.types.ID) -> list[Numbers]:
        assert isinstance(evaluated, bpy.types.Material | bpy.types.World)
        found = shading.values(index, evaluated)
        if found.get("frozen") != frozen:
            text = (
                "part of its animation ends up in an image, which stays as on the current frame. "
                "Animate a factor that multiplies the image, or a Mapping node, instead."
            )
            kind: SubjectKind = "world" if index is None else "material"
            job.warnings.add(Code.UNSUPPORTED_ANIMATION, block.name, text, kind)
        return [found.get(name, numbers) for name, numbers in stored.items()]

    values = [
        AnimatedValue(
            name, owner_kind, index or 0, False, tuple(numbers), name.endswith("_transform")
        )
        for name, numbers in stored.items()
    ]
    return ValueSource(block, values, read)


def _custom_property_source(
    nodes: AnimatedNodes, shading: Shading, block: bpy.types.ID, path: str
) -> ValueSource | None:
    if not (match := _CUSTOM_PROPERTY.fullmatch(path)):
        return None
    bone, name = (bpy.utils.unescape_identifier(text or "") for text in match.groups())
    if not 0 < len(stored := _numbers(block, path)) <= MAX_VALUE_WIDTH:
        return None
    values = [
        AnimatedValue(name, kind, owner, True, stored)
        for kind, owner in _owners(nodes, shading, block, bone)
    ]
    if not values:
        return None
    return ValueSource(
        block, values, lambda evaluated: [_numbers(evaluated, path)] * len(values), path
    )


def _numbers(block: bpy.types.ID, path: str) -> tuple[float, ...]:
    """Returns a property's numbers, and none if it is gone or holds anything else."""
    value = block.path_resolve(path) if path_exists(block, path) else None
    members = value[:] if isinstance(value, bpy.types.bpy_prop_array) else [value]
    numbers = tuple(float(member) for member in members if isinstance(member, int | float))
    return numbers if len(numbers) == len(members) else ()


def _owners(
    nodes: AnimatedNodes, shading: Shading, block: bpy.types.ID, bone: str
) -> list[tuple[ValueOwner, int]]:
    """Returns the records that hold the custom properties of a data-block, or of its bone."""
    if isinstance(block, bpy.types.Scene):
        return [(ValueOwner.SCENE, 0)] if block == nodes.job.scene and not nodes.job.prefab else []
    if isinstance(block, bpy.types.Material):
        return [(ValueOwner.MATERIAL, index) for index in shading.indices(block)]
    found = []
    for node in nodes.using.get(block, ()):
        placement, record = nodes.placements[node], nodes.records[node]
        if placement.joint != (bone, None):
            continue
        if bone or not isinstance(block, bpy.types.Mesh | bpy.types.Light | bpy.types.Camera):
            found.append((ValueOwner.NODE, node))
        elif record.light is not None:
            found.append((ValueOwner.LIGHT, record.light))
        elif record.camera:
            found.append((ValueOwner.CAMERA, sum(bool(own.camera) for own in nodes.records[:node])))
        elif record.mesh is not None and isinstance(block, bpy.types.Mesh):
            found.append((ValueOwner.MESH, record.mesh))
    return list(dict.fromkeys(found))
