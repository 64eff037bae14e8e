"""Materials and worlds that are only typed numbers, which are read without following any link."""

import math
from array import array
from collections.abc import Mapping
from operator import itemgetter
from typing import Any

import bpy

from ...paw.enums import AlphaMode, MaterialFlag
from ...paw.material_inputs import INPUTS, Factor, Usage
from ...paw.model import Material
from ..colors import rec709
from ..versions import uses_nodes
from .tree import Renderer, Source, tree_of

_LAYERS = {row.layer for row in INPUTS.values() if row.layer}
_SWITCHES = ("Thin Wall", *(INPUTS[name].socket for name in _LAYERS))
_BASE_ROWS = [
    row
    for row in INPUTS.values()
    if row.socket and not (row.layer or row.name in _LAYERS or row.usage is Usage.NORMAL)
]
_LARGEST = 1e18
"""The product of two such numbers is still finite in single precision."""
_CULLING = (MaterialFlag(0), MaterialFlag.CULL_BACK_FACES)


def read_without_nodes(material: Source) -> Material:
    """Reads the settings under Viewport Display."""
    if isinstance(material, bpy.types.World):
        return _world(material, material.color[:], 1.0)
    color = material.diffuse_color[:]
    factors = {
        "base_color": color[:3],
        "alpha": color[3:],
        "metallic": (material.metallic,),
        "roughness": (material.roughness,),
        "specular": (2 * material.specular_intensity,),
    }
    return _from_factors(material, factors)


class PlainReader:
    """Reads what has no nodes, or only a Background or a Principled BSDF with no layers.

    For anything else it returns None.
    """

    def __init__(self, target: Renderer) -> None:
        self._target = target
        self._numbers = array("f")
        """The typed values of all inputs of the last node, which Blender gives in one call."""

    def read(self, source: Source) -> Material | None:
        if not uses_nodes(source):
            return read_without_nodes(source)
        if isinstance(source, bpy.types.Material):
            return self._principled(source)
        if (shader := self._lone_shader(source, "BACKGROUND")) is None:
            return None
        color, strength = shader.inputs[0].default_value[:3], shader.inputs[1].default_value
        return _world(source, color, strength) if math.hypot(*color, strength) < _LARGEST else None

    def _principled(self, material: bpy.types.Material) -> Material | None:
        if (shader := self._lone_shader(material, "BSDF_PRINCIPLED")) is None:
            return None
        if not self._numbers:
            self._lay_out(shader)
        shader.inputs.foreach_get("default_value", self._numbers)
        numbers = tuple(self._numbers)
        if any(self._switches(numbers)) or not math.hypot(*numbers) < _LARGEST:
            return None
        factors = {name: numbers[place] for name, place in self._places.items()}
        red, green, blue = factors["emission"]
        strength = numbers[self._strength]
        factors["emission"] = red * strength, green * strength, blue * strength
        factors["specular"] = (2 * factors["specular"][0],)
        return _from_factors(material, factors)

    def _lone_shader(self, source: Source, kind: str) -> Any:
        """Returns the node of this type, if it and the output that it feeds are the whole tree."""
        tree = tree_of(source)
        if tree.animation_data or len(tree.nodes) != 2 or len(tree.links) != 1:
            return None
        link, output = tree.links[0], tree.get_output_node(self._target)
        if link.is_muted or not output or link.to_socket != output.inputs[0]:
            return None
        shader = link.from_node
        return shader if shader and shader.type == kind and not shader.mute else None

    def _lay_out(self, shader: bpy.types.Node) -> None:
        starts = {}
        for socket in shader.inputs:
            starts[socket.name] = len(self._numbers)
            self._numbers.extend([0] * {"RGBA": 4, "VECTOR": 3}.get(socket.type, 1))
        self._places = {
            row.name: slice(starts[row.socket], starts[row.socket] + len(row.default))
            for row in _BASE_ROWS
            if row.socket in starts
        }
        self._switches = itemgetter(*(starts[name] for name in _SWITCHES if name in starts))
        self._strength = starts["Emission Strength"]


def _world(world: bpy.types.World, color: Factor, strength: float) -> Material:
    light = tuple([max(part * strength, 0.0) for part in rec709(color)])
    return Material(world.name, factors={"emission": light})


def _from_factors(material: bpy.types.Material, typed: Mapping[str, Factor]) -> Material:
    factors = {}
    for name, factor in typed.items():
        if factor != (row := INPUTS[name]).default:
            factors[name] = row.clamped(rec709(factor) if len(factor) == 3 else factor)
    alpha_mode = AlphaMode.BLEND if typed["alpha"][0] < 1 else AlphaMode.OPAQUE
    return Material(material.name, _CULLING[material.use_backface_culling], factors, alpha_mode)
