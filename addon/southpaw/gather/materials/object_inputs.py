"""What the Object Info and Attribute nodes read of the object that a material is on."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

import bpy
import numpy as np

from ...arrays import Matrices
from ...snapshot.formulas import Constant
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
        return {"Color": ("color",), "Alpha": ("color",), "Location": ("location",)}.get(
            self.output, ()
        )

    @property
    def differs_between_instances(self) -> bool:
        return self.source == "INSTANCER" or self.output in ("Location", "Random")


@dataclass(frozen=True, slots=True)
class Instance:
    """An object, in its own place or in one where a collection instance repeats it."""

    owner: bpy.types.Object
    matrix: Matrices | None = None
    """The world matrix as Blender has it, if that is not the object's own."""
    random: int | None = None
    """The `random_id` of a repeated object."""
    instancers: Sequence[bpy.types.Object] = ()
    """The objects whose collections repeat it, innermost first."""

    @property
    def world(self) -> Matrices:
        return np.array(self.owner.matrix_world) if self.matrix is None else self.matrix

    def value(self, wanted: ObjectInput, material: bpy.types.Material) -> Constant:
        if wanted.source:
            holders = self.instancers if wanted.source == "INSTANCER" else ()
            return attribute_value(wanted, [*holders, self.owner, self.owner.data])
        match wanted.output:
            case "Location":
                return tuple(self.world[:3, 3].tolist())
            case "Color":
                return rec709(self.owner.color[:3])
            case "Alpha":
                return (self.owner.color[3],)
            case "Random":
                number = _name_hash(self.owner.name) if self.random is None else self.random
                return ((number & _MASK) / _MASK,)
            case "Object Index":
                return (float(self.owner.pass_index),)
        return (float(material.pass_index),)


def attribute_value(
    wanted: ObjectInput, holders: Sequence[bpy.types.bpy_struct | None]
) -> Constant:
    """Takes the value from the first of `holders` that has it."""
    numbers = [0.0] * 4
    for holder, path in ((holder, path) for holder in holders if holder for path in wanted.paths):
        with suppress(ValueError, TypeError):
            found = np.array(holder.path_resolve(path), float)
            if found.size <= 4:
                numbers = (found if found.ndim else found.repeat(3)).ravel().tolist()
                numbers += [0.0, 0.0, 0.0, 1.0][len(numbers) :]
                break
    if wanted.width == 3:
        return tuple(numbers[:3])
    return (numbers[3] if wanted.output == "Alpha" else sum(numbers[:3]) / 3,)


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
