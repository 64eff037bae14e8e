"""A copy of a material or world, rewired to emit the values that are baked."""

import math
from collections.abc import Mapping
from functools import cached_property
from typing import Any

import bpy
import numpy as np
from bpy.types import NodeSocket, NodeTree

from ....arrays import Matrices
from ....paw.enums import Channel
from ....snapshot.formulas import LUMINANCE, Constant, Formula, Leaf, Value, fold, pick
from ...borrow.copies import Copies
from ...colors import to_rec709_matrix
from .. import functions, pixels
from ..directions import TangentAngle
from ..sockets import OutputValue
from ..tree import Place, Scope, group_output
from .dependencies import Dependencies
from .meshes import placed_object
from .recipe import BakeRecipe

Wire = NodeSocket | Constant
"""What an input of a new node gets: a link, or a typed value."""

FRAME_UV = "Southpaw frame"
"""The UV map of the baked mesh on whose tangents directions are measured."""

_SOCKET_TYPES = {"RGBA": "NodeSocketColor", "VECTOR": "NodeSocketVector"}
_OPERATIONS = {np.add: "ADD", np.subtract: "SUBTRACT", np.multiply: "MULTIPLY"}


class BakeShader:
    """Every node group on the way is copied too, so none of the user's is changed."""

    def __init__(
        self,
        copies: Copies,
        recipe: BakeRecipe,
        references: Mapping[bpy.types.Node, Matrices],
    ) -> None:
        """`references` has the matrix of the object that a Texture Coordinate node refers to."""
        self._copies, self.block = copies, copies.block(recipe.source)
        self.block.animation_data_clear()
        self._trees: dict[Scope, NodeTree] = {}
        self._wires: dict[Value, Wire] = {}
        self._root = self._tree(_top(recipe.scope))
        self._detach_from_scene(recipe.dependencies, references)
        is_world = isinstance(self.block, bpy.types.World)
        if is_world:  # Cycles would first prepare these as lights.
            self.block.cycles.sampling_method = "NONE"
        else:
            self.block.cycles.emission_sampling, self.block.displacement_method = "NONE", "BUMP"
        for node in self._root.nodes[:]:
            if node.type in ("OUTPUT_MATERIAL", "OUTPUT_WORLD"):
                self._root.nodes.remove(node)
        self._emitter = self.node("Background" if is_world else "Emission")
        output = self.node(
            "OutputWorld" if is_world else "OutputMaterial", self._emitter.outputs[0]
        )
        output.is_active_output = True
        if recipe.displacement:
            self._feed(output.inputs["Displacement"], self._lifted(recipe.displacement, "VECTOR"))

    def emit(self, wire: Wire) -> None:
        self._feed(self._emitter.inputs[0], wire)

    def wire(self, value: Value) -> Wire:
        """Builds the nodes that compute `value`, with colours in Rec. 709."""
        return fold(value, self._end, self._formula, self._wires)

    def node(self, kind: str, *inputs: Wire, **settings: object) -> Any:
        node = self._root.nodes.new(f"ShaderNode{kind}")
        for name, setting in settings.items():
            setattr(node, name, setting)
        for socket, wire in zip(node.inputs, inputs, strict=False):
            self._feed(socket, wire)
        return node

    def vector(self, operation: str, *inputs: Wire) -> NodeSocket:
        node = self.node("VectorMath", *inputs, operation=operation)
        return node.outputs["Value" if operation == "DOT_PRODUCT" else "Vector"]

    def number(self, operation: str, *inputs: Wire) -> NodeSocket:
        return self.node("Math", *inputs, operation=operation).outputs[0]

    def joined(self, *numbers: Wire) -> NodeSocket:
        return self.node("CombineXYZ", *numbers).outputs[0]

    def saturated(self, wire: Wire) -> NodeSocket:
        return self.vector("MINIMUM", self.vector("MAXIMUM", wire, (0.0,)), (1.0,))

    def in_tangent_space(self, normal: Wire) -> NodeSocket:
        """Inverts the Normal Map node, whose axes need not be at right angles, by Cramer's rule."""
        normal, tangent, bitangent, up = map(self._in_object_space, (normal, *self._frame))
        pairs = ((bitangent, up), (up, tangent), (tangent, bitangent))
        crossed = [self.vector("CROSS_PRODUCT", *pair) for pair in pairs]
        parts = self.joined(*(self.vector("DOT_PRODUCT", normal, axis) for axis in crossed))
        volume = self.vector("DOT_PRODUCT", up, crossed[2])
        # Where the UVs have no area there is no tangent, and the small z then makes it flat.
        return self.vector("NORMALIZE", self.vector("MULTIPLY_ADD", parts, volume, (0, 0, 1e-9)))

    @cached_property
    def _frame(self) -> list[NodeSocket]:
        axes = (np.identity(3) + 1) / 2
        nodes = (self.node("NormalMap", (1.0,), tuple(axis), uv_map=FRAME_UV) for axis in axes)
        return [node.outputs[0] for node in nodes]

    def _in_object_space(self, normal: Wire) -> NodeSocket:
        settings = {"vector_type": "NORMAL", "convert_from": "WORLD", "convert_to": "OBJECT"}
        return self.node("VectorTransform", normal, **settings).outputs[0]

    def _end(self, end: Constant | Leaf) -> Wire:
        if isinstance(end, tuple):
            return end
        if end not in self._wires:
            self._wires[end] = self._leaf(end)
        return self._wires[end]

    def _leaf(self, leaf: Leaf) -> NodeSocket:
        if isinstance(leaf, OutputValue):
            socket = self._lifted(leaf.place, leaf.kind)
            if leaf.kind == "RGBA" and (matrix := to_rec709_matrix()) is not None:
                return self.joined(
                    *(self.vector("DOT_PRODUCT", socket, (*row,)) for row in matrix.T)
                )
            return socket
        geometry = self.node("NewGeometry").outputs
        if not isinstance(leaf, TangentAngle):
            return geometry["Normal"]
        tangent = self.wire(leaf.tangent) if leaf.tangent else geometry["Tangent"]
        along = self.node("Tangent", direction_type="UV_MAP", uv_map=FRAME_UV).outputs[0]
        across = self.vector("CROSS_PRODUCT", geometry["Normal"], along)
        sides = (self.vector("DOT_PRODUCT", tangent, axis) for axis in (across, along))
        return self.number("DIVIDE", self.number("ARCTAN2", *sides), (math.tau,))

    def _formula(self, formula: Formula, wires: list[Wire]) -> Wire:
        """Knows the few functions that come from mixing shaders and converting between sockets."""
        function = formula.function
        if function is functions.lerp:
            first, second, factor = wires
            return self.vector(
                "MULTIPLY_ADD", self.vector("SUBTRACT", second, first), factor, first
            )
        if function is functions.saturate:
            return self.saturated(wires[0])
        if function in (pick, functions.average):
            is_luminance = formula.settings == (Channel.LUMINANCE,)
            return self.vector("DOT_PRODUCT", wires[0], (*LUMINANCE,) if is_luminance else (1 / 3,))
        operation = _OPERATIONS.get(function) or str(formula.settings[0])
        return (self.number if formula.scalar else self.vector)(operation, *wires)

    def _feed(self, socket: Any, wire: Wire) -> None:
        tree = socket.id_data
        if not isinstance(wire, tuple):
            tree.links.new(wire, socket)
        elif socket.type == "VALUE":
            socket.default_value = wire[0]
        else:
            socket.default_value[:3] = (wire * 3)[:3]

    def _tree(self, scope: Scope) -> NodeTree:
        if scope not in self._trees:
            tree = self.block.node_tree
            if scope.parent:
                tree = self._copies.block(scope.tree)
                self._tree(scope.parent).nodes[scope.path[-1]].node_tree = tree
            tree.animation_data_clear()
            self._trees[scope] = tree
        return self._trees[scope]

    def _copied(self, place: Place) -> NodeSocket:
        node = self._tree(place.scope).nodes[place.socket.node.name]
        return _with_identifier(node.outputs, place.socket.identifier)

    def _lifted(self, place: Place, kind: str) -> NodeSocket:
        """Brings an output out of the groups around it, through a new output of each."""
        socket, scope = self._copied(place), place.scope
        while scope.parent:
            tree, socket_type = self._tree(scope), _SOCKET_TYPES.get(kind, "NodeSocketFloat")
            added = tree.interface.new_socket("Baked", in_out="OUTPUT", socket_type=socket_type)
            end = group_output(tree) or tree.nodes.new("NodeGroupOutput")
            tree.links.new(socket, _with_identifier(end.inputs, added.identifier))
            group = self._tree(scope.parent).nodes[scope.path[-1]]
            socket, scope = _with_identifier(group.outputs, added.identifier), scope.parent
        return socket

    def _detach_from_scene(
        self, dependencies: Dependencies, references: Mapping[bpy.types.Node, Matrices]
    ) -> None:
        """Puts constants and stand-ins in the place of all that the nodes read of the scene."""
        for scope, node in dependencies.nodes:
            copied = self._tree(scope).nodes[node.name]
            if node in references:
                copied.object = placed_object(self._copies, None, references[node])
            if (
                (image := getattr(node, "image", None))
                and image.is_dirty
                and image.source == "FILE"
            ):
                copied.image = self._copies.keep(_painted_copy(image))
        for place, value in dependencies.replaced.items():
            tree, output = self._tree(place.scope), self._copied(place)
            for link in output.links:
                target = link.to_socket
                tree.links.remove(link)
                if value:
                    kind = {"RGBA": "RGB", "VECTOR": "CombineXYZ"}.get(output.type, "Value")
                    typed = tree.nodes.new(f"ShaderNode{kind}")
                    for socket, part in zip(typed.inputs, value, strict=False):
                        self._feed(socket, (part,))
                    if not typed.inputs:
                        self._feed(typed.outputs[0], value)
                    tree.links.new(typed.outputs[0], target)


def _painted_copy(image: bpy.types.Image) -> bpy.types.Image:
    """Cycles can read an image's file in the place of its unsaved pixels."""
    copy = bpy.data.images.new("Southpaw", *image.size, alpha=True, float_buffer=image.is_float)
    copy.colorspace_settings.name, copy.alpha_mode = (
        image.colorspace_settings.name,
        image.alpha_mode,
    )
    copy.pixels.foreach_set(pixels.rgba(image).ravel())
    return copy


def _top(scope: Scope) -> Scope:
    return _top(scope.parent) if scope.parent else scope


def _with_identifier(sockets: Any, identifier: str) -> NodeSocket:
    return next(socket for socket in sockets if socket.identifier == identifier)
