"""Builds the nodes with which a copy of a material or world emits the values that are baked."""

import math
from functools import cached_property
from typing import Any

import bpy
import numpy as np
from bpy.types import NodeSocket

from ....paw.enums import Channel
from ....snapshot.formulas import LUMINANCE, Constant, Formula, Leaf, Value, fold, pick
from ...colors import to_rec709_matrix
from .. import functions
from ..directions import TangentAngle
from ..sockets import OutputValue
from ..tree import Place
from .tree_copy import TreeCopy, Wire, feed

FRAME_UV = "Southpaw frame"
"""The UV map of the baked mesh on whose tangents directions are measured."""

_OPERATIONS: dict[object, str] = {np.add: "ADD", np.subtract: "SUBTRACT", np.multiply: "MULTIPLY"}


class BakeShader:
    def __init__(self, copy: TreeCopy, displacement: Place | None) -> None:
        self._copy, self.block = copy, copy.block
        self._wires: dict[Value, Wire] = {}
        # Cycles would first prepare an emitter as a light.
        if isinstance(self.block, bpy.types.World):
            self.block.cycles.sampling_method = "NONE"
            emitter, end = "Background", "OutputWorld"
        else:
            self.block.cycles.emission_sampling, self.block.displacement_method = "NONE", "BUMP"
            emitter, end = "Emission", "OutputMaterial"
        self._emitter = self.node(emitter)
        output = self.node(end, self._emitter.outputs[0], is_active_output=True)
        if displacement:
            feed(output.inputs["Displacement"], copy.lifted(displacement, "VECTOR"))

    def emit(self, wire: Wire) -> None:
        feed(self._emitter.inputs[0], wire)

    def wire(self, value: Value) -> Wire:
        """Builds the nodes that compute `value`, with colours in Rec. 709."""
        return fold(value, self._end, self._formula, self._wires)

    def node(self, kind: str, *inputs: Wire, **settings: object) -> Any:
        node = self._copy.root.nodes.new(f"ShaderNode{kind}")
        for name, setting in settings.items():
            setattr(node, name, setting)
        for socket, wire in zip(node.inputs, inputs, strict=False):
            feed(socket, wire)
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
            socket = self._copy.lifted(leaf.place, leaf.kind)
            if leaf.kind == "RGBA" and (matrix := to_rec709_matrix()) is not None:
                channels = (self.vector("DOT_PRODUCT", socket, (*row,)) for row in matrix.T)
                return self.joined(*channels)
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
            step = self.vector("SUBTRACT", second, first)
            return self.vector("MULTIPLY_ADD", step, factor, first)
        if function is functions.saturate:
            return self.saturated(wires[0])
        if function is functions.gamma:
            return self.node("Gamma", *wires).outputs[0]
        if function in (pick, functions.average):
            is_luminance = formula.settings == (Channel.LUMINANCE,)
            return self.vector("DOT_PRODUCT", wires[0], (*LUMINANCE,) if is_luminance else (1 / 3,))
        operation = _OPERATIONS.get(function) or str(formula.settings[0])
        return (self.number if formula.scalar else self.vector)(operation, *wires)
