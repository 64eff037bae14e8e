"""Adds an AOV to materials for their roughness and metallic, which Cycles has no passes for."""

from collections.abc import Iterable
from typing import Any, cast

import bpy

from ...gather.borrow.changes import Changes
from .cycles import OUTPUT
from .sockets import Input

_METALLIC = {"BSDF_PRINCIPLED": "Metallic", "BSDF_GLOSSY": 1.0, "BSDF_METALLIC": 1.0}
_UNREFLECTING = ("", "BSDF_TRANSPARENT", "EMISSION")


def add_outputs(changes: Changes, shaders: Iterable[Input]) -> None:
    """The AOV is the roughness, the metallic and 1, or black where a shader has no such values."""
    # Materials that share a group can share its shader, which needs only one output.
    for shader in {found.node: found for found in map(_reflecting, shaders)}.values():
        tree = shader.socket.id_data
        changes.keep(tree.nodes, "active")
        if values := _values(changes, tree, shader):
            output = _new(changes, tree, "ShaderNodeOutputAOV")
            tree.links.new(values, output.inputs["Color"])
            assert isinstance(output, bpy.types.ShaderNodeOutputAOV)
            output.aov_name = OUTPUT


def _sides(shader: Input) -> list[Input]:
    """Lists those of a Mix or Add Shader's two shaders that reflect light."""
    numbers = {"MIX_SHADER": (1, 2), "ADD_SHADER": (0, 1)}.get(shader.kind, ())
    return [shader[number] for number in numbers if shader[number].kind not in _UNREFLECTING]


def _reflecting(shader: Input) -> Input:
    while len(sides := _sides(shader)) == 1:
        shader = sides[0]
    return shader


def _values(
    changes: Changes, tree: bpy.types.NodeTree, shader: Input
) -> bpy.types.NodeSocket | None:
    node = shader.node
    if shader.socket.id_data != tree:
        return None  # Nothing leads out of a group but its own outputs.
    if shader.kind in _METALLIC:
        values, metallic = _new(changes, tree, "ShaderNodeCombineXYZ"), _METALLIC[shader.kind]
        sources = node.inputs["Roughness"], node.inputs.get(str(metallic), metallic), 1.0
        for socket, source in zip(values.inputs, sources, strict=True):
            _feed(tree, socket, source)
        return values.outputs[0]
    if not all(map(_is_opaque, _sides(shader))):
        return None  # Alpha would decide each side's share as well.
    sides = [_values(changes, tree, _reflecting(side)) for side in _sides(shader)]
    if shader.kind != "MIX_SHADER" or len(sides) < 2 or not all(sides):
        return None
    mix = _new(changes, tree, "ShaderNodeMixRGB")
    _feed(tree, mix.inputs[0], node.inputs[0])
    for socket, side in zip(mix.inputs[1:], sides, strict=True):
        tree.links.new(side, socket)
    return mix.outputs[0]


def _is_opaque(shader: Input) -> bool:
    if shader.kind == "BSDF_PRINCIPLED":
        alpha = shader["Alpha"].constant
        return alpha is not None and bool(alpha.min() >= 1)
    if shader.kind == "MIX_SHADER":
        return _is_opaque(shader[1]) and _is_opaque(shader[2])
    return shader.kind != "BSDF_TRANSPARENT"


def _feed(
    tree: bpy.types.NodeTree, socket: bpy.types.NodeSocket, source: bpy.types.NodeSocket | float
) -> None:
    """Gives a new input a number, or whatever another input gets."""
    number: Any = getattr(source, "default_value", source)
    cast(bpy.types.NodeSocketFloat, socket).default_value = number
    for link in getattr(source, "links", ()):
        if link.is_valid and not link.is_muted:
            tree.links.new(link.from_socket, socket)


def _new(changes: Changes, tree: bpy.types.NodeTree, kind: str) -> bpy.types.Node:
    node = tree.nodes.new(kind)
    changes.callback(tree.nodes.remove, node)
    return node
