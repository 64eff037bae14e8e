"""What the Object Info and Attribute nodes read of the object that a material is on."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import product
from typing import NamedTuple

import bpy
import numpy as np

from ...arrays import Array
from ...snapshot.formulas import ZERO, Constant
from ..colors import rec709

_MASK = 0xFFFFFFFF


class ObjectInput(NamedTuple):
    output: str
    """The identifier of the node's output."""
    source: str = ""
    """The type of an Attribute node, or nothing for Object Info."""
    attribute: str = ""

    @classmethod
    def of(cls, output: bpy.types.NodeSocket) -> "ObjectInput | None":
        node = output.node
        if isinstance(node, bpy.types.ShaderNodeAttribute) and node.attribute_type != "GEOMETRY":
            return cls(output.identifier, node.attribute_type, node.attribute_name)
        return cls(output.identifier) if node.type == "OBJECT_INFO" else None

    @property
    def width(self) -> int:
        return 3 if self.output in ("Location", "Color", "Vector") else 1

    @property
    def paths(self) -> tuple[str, ...]:
        """The data paths at which the value is looked for: a custom property comes first."""
        if self.source:
            return f'["{bpy.utils.escape_identifier(self.attribute)}"]', self.attribute
        return ("color",) if self.is_color else ()

    @property
    def is_color(self) -> bool:
        return not self.source and self.output in ("Color", "Alpha")

    @property
    def differs_between_instances(self) -> bool:
        return self.source == "INSTANCER" or self.output in ("Location", "Random")

    def output_of(self, attribute: Array) -> Constant:
        """Returns what an Attribute node makes of a single number, or of up to four."""
        numbers = (
            (attribute if attribute.ndim else attribute.repeat(3)).astype(float).ravel().tolist()
        )
        numbers += [0.0, 0.0, 0.0, 1.0][len(numbers) :]
        if self.width == 3:
            return tuple(numbers[:3])
        return (numbers[3] if self.output == "Alpha" else sum(numbers[:3]) / 3,)


ObjectValues = Mapping[ObjectInput, Constant]


def object_value(
    wanted: ObjectInput, owner: bpy.types.Object, material: bpy.types.Material
) -> Constant:
    if wanted.source:
        return attribute_value(wanted, [owner, owner.data]) or ZERO * wanted.width
    if wanted.is_color:
        return object_color(wanted, owner)
    if wanted.output == "Location":
        return owner.matrix_world.translation[:]
    if wanted.output == "Random":
        return random_number(_name_hash(owner.name))
    return (float((owner if wanted.output == "Object Index" else material).pass_index),)


def object_color(wanted: ObjectInput, owner: bpy.types.Object) -> Constant:
    return rec709(owner.color[:3]) if wanted.output == "Color" else owner.color[3:]


def random_number(identity: int) -> Constant:
    return ((identity & _MASK) / _MASK,)


def attribute_value(
    wanted: ObjectInput, holders: Sequence[bpy.types.bpy_struct | None]
) -> Constant | None:
    """Takes the value from the first of `holders` that has it."""
    for holder, path in product(filter(None, holders), wanted.paths):
        with suppress(ValueError, TypeError):
            found = np.array(holder.path_resolve(path), float)
            if found.size <= 4:
                return wanted.output_of(found)
    return None


def _name_hash(name: str) -> int:
    """Cycles' random number for an object is Bob Jenkins' lookup3 of a hash of its name."""
    number = 0
    for byte in name.encode():
        number = (number * 37 + byte) & _MASK
    start = 0xDEADBEEF + (2 << 2) + 13
    target, other, last = start, (start + number) & _MASK, start
    for turn in (14, 11, 25, 16, 4, 14, 24):
        rotated = (last << turn | last >> (32 - turn)) & _MASK
        target, other, last = other, last, ((target ^ last) - rotated) & _MASK
    return last
