"""Finds all that a baked value depends on, which says who can share it and when it is stale."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from enum import Flag, auto
from typing import Any

import bpy
import numpy as np
from bpy.types import NodeSocket

from ....report import Code
from ....snapshot.formulas import Constant
from ..nodes import UNBAKEABLE, note_from_instancer
from ..object_inputs import ObjectInput
from ..reader import Node, Reader
from ..sampling import alpha_affects_color, image_source, reads_alpha
from ..tree import Place, Scope


class Need(Flag):
    NOTHING = 0
    UV = auto()
    MESH = auto()
    GENERATED = auto()
    """The coordinates that the vertices have before any modifier moves them."""
    EDGES = auto()
    """The edges in their own order, loose ones too. Islands get their random numbers from it."""
    SCALE = auto()
    ORIENTATION = auto()
    PLACE = auto()
    INSTANCE = auto()
    """Something that only a particle has."""
    VIEW = auto()


_DISPLACING = ("DISPLACEMENT", "VECTOR_DISPLACEMENT")
_ON_MESH = Need.MESH | Need.SCALE
_IN_WORLD = Need.MESH | Need.PLACE
_GENERATED = Need.MESH | Need.GENERATED
_NEEDS = {
    **dict.fromkeys(("FRESNEL", "LAYER_WEIGHT", "CAMERA", "LIGHT_FALLOFF"), Need.VIEW),
    **dict.fromkeys(("BUMP", "BEVEL", "WIREFRAME", "AMBIENT_OCCLUSION"), _ON_MESH),
    **dict.fromkeys(_DISPLACING, _ON_MESH),
    **dict.fromkeys(("NEW_GEOMETRY", "TEX_COORD", "VERTEX_COLOR", "ATTRIBUTE"), Need.MESH),
    **dict.fromkeys(("VECT_TRANSFORM", "TEX_ENVIRONMENT", "TEX_IES"), _IN_WORLD),
    "TANGENT": _GENERATED,
    "PARTICLE_INFO": Need.INSTANCE,
    "TEX_COORD Generated": _GENERATED,
    "TEX_COORD UV": Need.UV,
    **{f"TEX_COORD {name}": Need.MESH | Need.VIEW for name in ("Camera", "Window", "Reflection")},
    "NEW_GEOMETRY Position": _IN_WORLD,
    "NEW_GEOMETRY Random Per Island": Need.MESH | Need.EDGES,
    "NEW_GEOMETRY Pointiness": Need.MESH | Need.EDGES,
    "NEW_GEOMETRY Tangent": _GENERATED,
    "NEW_GEOMETRY Incoming": Need.MESH | Need.ORIENTATION | Need.VIEW,
    "NEW_GEOMETRY Backfacing": Need.VIEW,
    "LIGHT_PATH Ray Length": Need.VIEW,
}
"""A node's needs are looked up by its type and output, or else by its type alone."""

_TAKE_DIRECTIONS = ("BUMP", "BEVEL", "FRESNEL", "LAYER_WEIGHT", "AMBIENT_OCCLUSION", *_DISPLACING)
_OF_SCREEN = ("Camera", "Window", "View Vector")
"""Of all that depends on the view, these outputs and Vector Transform do so in the world too."""
_IGNORED_SETTINGS = ("rna_type", "select", "frame_current")
_COMMON_SETTINGS = frozenset(bpy.types.Node.bl_rna.properties.keys())


@dataclass(slots=True)
class Dependencies:
    needs: Need = Need.NOTHING
    uv_sets: set[str] = field(default_factory=set)
    attributes: set[str] = field(default_factory=set)
    """An empty name, here and in `uv_sets`, stands for the mesh's default."""
    spaces: set[bpy.types.Object | None] = field(default_factory=set)
    """The objects in whose space it reads places. None stands for the world."""
    reach: float = 0.0
    """How far Ambient Occlusion looks for other objects."""
    texels: int = 0
    """The texels of the largest image that is read."""
    replaced: dict[Place, Constant | None] = field(default_factory=dict)
    """The outputs that get a constant for the bake, or that are unplugged for it."""
    straight_colors: dict[Place, None] = field(default_factory=dict)
    """The Color outputs of the images whose Alpha the material reads, if not in this bake."""
    nodes: dict[tuple[Scope, bpy.types.Node], None] = field(default_factory=dict)
    description: list[object] = field(default_factory=list)
    """Two trees with equal descriptions compute the same."""

    @property
    def varies(self) -> bool:
        """Whether the result can differ from one point of a surface to another."""
        return bool(self.needs & (Need.UV | Need.MESH))

    def add(self, reader: Reader, root: Place, is_direction: bool) -> None:
        """Adds an output and all that feeds it. This is a loop, since chains can be very long."""
        waiting, seen = [(root, is_direction)], set()
        while waiting:
            if (step := waiting.pop()) in seen:
                continue
            seen.add(step)
            place, as_direction = step
            (output, scope), data = place, place.node
            self.description.append((scope.path, data.name, output.identifier, output.type))
            combines = as_direction and _combines_directions(data, scope)
            if behind := scope.behind(data, output):
                self.nodes[scope, data] = None
                inputs, scope = [behind[0]] if behind[0] else [], behind[1]
            elif self._add_output(Node(reader, data, scope), output, as_direction and not combines):
                inputs = [socket for socket in data.inputs[:] if socket.enabled]
            else:
                continue
            for socket in inputs:
                typed = _plain(getattr(socket, "default_value", None))
                link = scope.links.get(socket)
                source = link and (link.from_node.name, link.from_socket.identifier)
                self.description.append((socket.type, socket.hide_value, typed, source))
                if link:
                    takes = socket.name == "Normal" and data.type in _TAKE_DIRECTIONS
                    takes |= combines and socket.type != "VALUE"
                    feeding = Place(link.from_socket, scope)
                    waiting.append((feeding, as_direction if behind else takes))

    def _add_output(self, node: Node, output: NodeSocket, as_direction: bool) -> bool:
        """Returns whether the node stays in the tree that is baked."""
        data, kind, place = node.data, node.data.type, Place(output, node.scope)
        self.nodes[node.scope, data] = None
        if wanted := ObjectInput.of(output):
            self.replaced[place] = node.reader.object_value(wanted)
            self.description.append(self.replaced[place])
            return False
        if kind in UNBAKEABLE:
            node.lose(Code.UNSUPPORTED_SHADER)
        if kind in UNBAKEABLE or (hasattr(data, "image") and not self._add_image(node)):
            self.replaced[place] = None
            return False
        typed = _plain(getattr(output, "default_value", None))
        self.description.append((data.bl_idname, typed, list(_settings(data, _COMMON_SETTINGS))))
        needs = _NEEDS.get(f"{kind} {output.name}") or _NEEDS.get(kind, Need.NOTHING)
        needs |= self._add_coordinates(node, output)
        # A direction turns with the object, and so does the tangent frame that it is measured in.
        if as_direction != _gives_direction(data, output):
            needs |= Need.MESH | Need.ORIENTATION
        is_of_screen = output.name in _OF_SCREEN or kind == "VECT_TRANSFORM"
        if Need.VIEW in needs and (node.reader.kind != "world" or is_of_screen):
            node.lose(Code.PROCEDURAL_INPUT)
        if Need.PLACE in needs:
            self.spaces.add(getattr(data, "object", None))
        self.needs |= needs
        return True

    def _add_coordinates(self, node: Node, output: NodeSocket) -> Need:
        """Notes the layers that a node reads, and returns what else its settings make it need."""
        data, kind, needs = node.data, node.data.type, Need.NOTHING
        note_from_instancer(node, output)
        implicit = kind.startswith("TEX_") and "Vector" in node.inputs and not node.origin("Vector")
        is_uv = kind == "UVMAP" or getattr(data, "space", "") == "TANGENT"
        is_uv |= getattr(data, "direction_type", "") == "UV_MAP"
        is_uv |= (kind, output.name) == ("TEX_COORD", "UV")
        if is_uv or (implicit and kind == "TEX_IMAGE"):
            self.uv_sets.add(getattr(data, "uv_map", ""))
            needs = Need.UV
        elif implicit and kind != "TEX_WHITE_NOISE":
            needs = _GENERATED
        elif kind in ("VERTEX_COLOR", "ATTRIBUTE"):
            self.attributes.add(data.layer_name if kind == "VERTEX_COLOR" else data.attribute_name)
        elif kind == "NORMAL_MAP":
            needs = Need.MESH | Need.ORIENTATION if "WORLD" in data.space else Need.MESH
        elif kind == "TEX_COORD" and output.name == "Object" and data.object:
            needs = _IN_WORLD
        elif kind == "VECT_TRANSFORM" and "CAMERA" in (data.convert_from, data.convert_to):
            needs = Need.VIEW
        elif kind == "AMBIENT_OCCLUSION" and not data.only_local:
            distance = node["Distance"]
            fixed = isinstance(distance, tuple) and distance[0]
            self.reach, needs = max(self.reach, fixed or math.inf), _IN_WORLD
        return needs | Need.MESH if getattr(data, "projection", "") == "BOX" else needs

    def _add_image(self, node: Node) -> bool:
        found = image_source(node)
        if found:
            self.description.append((found.digest, found.first_tile, node.data.image.alpha_mode))
            self.texels = max(self.texels, found.header.width * found.header.height)
            has_alpha = "Alpha" in node.data.outputs
            if has_alpha and alpha_affects_color(node, found) and reads_alpha(node):
                self.straight_colors[Place(node.data.outputs["Color"], node.scope)] = None
                self.description.append("straight")
        return found is not None


def _gives_direction(node: bpy.types.Node, output: NodeSocket) -> bool:
    if node.type == "NEW_GEOMETRY":
        return output.name in ("Normal", "True Normal", "Tangent")
    if node.type == "VECTOR_DISPLACEMENT":
        return getattr(node, "space", "") != "WORLD"
    return node.type in ("NORMAL_MAP", "BUMP", "BEVEL", "TANGENT", "DISPLACEMENT")


def _combines_directions(node: bpy.types.Node, scope: Scope) -> bool:
    """Returns whether a node's result turns with its inputs, as a mix of two normal maps does."""
    operation = getattr(node, "operation" if node.type == "VECT_MATH" else "blend_type", "")
    vectors = [socket for socket in node.inputs if socket.enabled and socket.type != "VALUE"]
    is_linear = operation in ("MIX", "ADD", "SUBTRACT", "SCALE", "NORMALIZE")
    return is_linear and bool(vectors) and all(socket in scope.links for socket in vectors)


def _settings(struct: Any, skipped: Iterable[str] = ()) -> Iterator[object]:
    """Yields the values of a node's own properties, with those of its ramp, curves or mapping."""
    for described in struct.bl_rna.properties:
        name = described.identifier
        if name in skipped or name in _IGNORED_SETTINGS or described.is_runtime:
            continue
        value = getattr(struct, name)
        if described.type == "COLLECTION":
            yield [list(_settings(member)) for member in value]
        elif described.type != "POINTER":
            yield _plain(value)
        elif value and not isinstance(value, bpy.types.ID | bpy.types.Node):
            yield list(_settings(value))


def _plain(value: object) -> object:
    return value if isinstance(value, float | int | str | None) else np.array(value).tolist()
