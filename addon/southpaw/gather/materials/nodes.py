"""The value at each output of the nodes that compute colours, numbers and vectors."""

from collections.abc import Sequence

import numpy as np
from bpy.types import NodeSocket

from ...paw.enums import Channel
from ...report import Code
from ...snapshot.formulas import (
    ONE,
    ZERO,
    Attribute,
    Coordinate,
    Procedural,
    Value,
    call,
    channel_of,
    join,
    leaves,
)
from ..colors import rec709
from . import algebra, functions, sampling
from .object_inputs import ObjectInput
from .reader import Handler, NeedsBake, Node
from .sockets import constant

UNBAKEABLE = ("SHADERTORGB", "SCRIPT", "CUSTOM", "UNDEFINED", "MATERIAL_RAYCAST", "SQUEEZE")
"""These nodes need EEVEE's own code, a script, an add-on or the whole scene."""

_TABLE = np.linspace(0, 1, 256).tolist()
"""Ramps and curves are sampled here, as finely as Cycles does."""


def _math(node: Node, output: NodeSocket) -> Value | None:
    operation = node.data.operation
    if operation == "NORMALIZE":
        return call(functions.normalize, node[0], scalar=False)
    if operation not in functions.MATH:
        return node.needs_bake()
    result = algebra.math(operation, *(node[index] for index in node.enabled()))
    return algebra.saturate(result) if getattr(node.data, "use_clamp", False) else result


def _mix(node: Node, output: NodeSocket) -> Value | None:
    data = node.data
    legacy = data.type == "MIX_RGB"
    is_color = legacy or data.data_type == "RGBA"
    mode = data.blend_type if is_color else "MIX"
    control, first, second = node.enabled()
    factor = algebra.saturate(node[control]) if legacy or data.clamp_factor else node[control]
    if algebra.equals(factor, 0):
        result = node[first]
    elif mode == "MIX":
        result = (
            node[second]
            if algebra.equals(factor, 1)
            else algebra.mix(node[first], node[second], factor)
        )
    elif node.origin(second) and node.linked(second) is None:
        result = node[first]  # A layer that is lost should not tint what lies under it.
    elif mode == "MULTIPLY":
        result = algebra.product(node[first], algebra.mix(ONE, node[second], factor))
    else:
        result = call(
            functions.blend, node[first], node[second], factor, settings=(mode,), scalar=False
        )
    clamped = data.use_clamp if legacy else is_color and data.clamp_result
    return algebra.saturate(result) if clamped else result


def _invert(node: Node, output: NodeSocket) -> Value:
    return algebra.mix(node[1], algebra.complement(node[1]), node[0])


def _separate(node: Node, output: NodeSocket) -> Value | None:
    mode = getattr(node.data, "mode", "RGB")
    if mode == "HSL":
        return node.needs_bake()
    color = call(functions.to_hsv, node[0], scalar=False) if mode == "HSV" else node[0]
    return channel_of(color, Channel(Channel.RED + node.data.outputs[:].index(output)))


def _combine(node: Node, output: NodeSocket) -> Value | None:
    mode = getattr(node.data, "mode", "RGB")
    if mode == "HSL":
        return node.needs_bake()
    color = call(join, node[0], node[1], node[2], scalar=False)
    return call(functions.from_hsv, color) if mode == "HSV" else color


def _hue_saturation(node: Node, output: NodeSocket) -> Value:
    color, changes = node["Color"], (node["Hue"], node["Saturation"], node["Value"])
    if algebra.equals(changes[0], 0.5) and algebra.equals(changes[1], 1):
        changed = algebra.product(color, changes[2])
    else:
        changed = call(functions.hue_saturation, color, *changes, scalar=False)
    return algebra.mix(color, changed, node[3])


def _gamma(node: Node, output: NodeSocket) -> Value:
    return node[0] if algebra.equals(node[1], 1) else call(functions.gamma, node[0], node[1])


def _bright_contrast(node: Node, output: NodeSocket) -> Value:
    if algebra.equals(node[1], 0) and algebra.equals(node[2], 0):
        return node[0]
    return call(functions.bright_contrast, node[0], node[1], node[2])


def _clamp(node: Node, output: NodeSocket) -> Value:
    if algebra.equals(node[1], 0) and algebra.equals(node[2], 1):
        return algebra.saturate(node[0])
    return call(
        functions.clamp, node[0], node[1], node[2], settings=(node.data.clamp_type == "MINMAX",)
    )


def _map_range(node: Node, output: NodeSocket) -> Value | None:
    kind = node.data.interpolation_type
    value, start, end, low, high, steps = [*(node[index] for index in node.enabled()), ONE][:6]
    if algebra.same(start, end):  # Blender's answer depends on how it folds constants.
        return node.needs_bake("empty range")
    collapses = node.data.data_type == "FLOAT"
    result = call(
        functions.map_range, value, start, end, low, high, steps, settings=(kind, collapses)
    )
    return (
        call(functions.clamp, result, low, high, settings=(False,)) if node.data.clamp else result
    )


def _skip_if_procedural(value: Value) -> None:
    """Sampling a ramp or curve takes milliseconds, and Cycles will do it again."""
    if any(isinstance(leaf, Procedural) for leaf in leaves(value)):
        raise NeedsBake


def _ramp(node: Node, output: NodeSocket) -> Value:
    ramp, position, scalar = node.data.color_ramp, node[0], output.identifier == "Alpha"

    def part(color: Sequence[float]) -> tuple[float, ...]:
        return (color[3],) if scalar else rec709(tuple(color[:3]))

    if isinstance(position, tuple):
        return type(position)(part(ramp.evaluate(position[0])))
    _skip_if_procedural(position)
    if ramp.interpolation == "CONSTANT" and ramp.color_mode == "RGB":
        stops = tuple(stop.position for stop in ramp.elements)
        table = tuple(part(stop.color) for stop in ramp.elements)
        if len(table) == 2 and algebra.equals(table[0], 0) and algebra.equals(table[1], 1):
            return algebra.complement(algebra.math("LESS_THAN", position, stops[1:]))
        return call(functions.steps, position, settings=(stops, table), scalar=scalar)
    table = tuple(part(ramp.evaluate(x)) for x in _TABLE)
    return call(functions.look_up, position, settings=(table,), scalar=scalar)


def _curves(node: Node, output: NodeSocket) -> Value:
    mapping, scalar = node.data.mapping, node.data.type == "CURVE_FLOAT"
    _skip_if_procedural(node[1])
    mapping.initialize()
    curves = mapping.curves[:]
    inputs = _TABLE if scalar else [mapping.evaluate(curves[3], x) for x in _TABLE]
    table = tuple(tuple(mapping.evaluate(curve, x) for curve in curves[:3]) for x in inputs)
    function = functions.extrapolate if mapping.extend == "EXTRAPOLATED" else functions.look_up
    return algebra.mix(node[1], call(function, node[1], settings=(table,), scalar=scalar), node[0])


def _mapping(node: Node, output: NodeSocket) -> Value:
    lost = node.origin(0) and node.linked(0) is None
    vector = Coordinate() if lost else node[0]
    return algebra.mapping(node.data.vector_type, vector, node[1], node[2], node[3])


def note_from_instancer(node: Node, output: NodeSocket) -> None:
    """With that setting Cycles gives each instance one point of its instancer. EEVEE ignores it."""
    is_set = getattr(node.data, "from_instancer", False) and output.name in ("UV", "Generated")
    if is_set and node.reader.settings.target == "CYCLES" and node.reader.kind != "world":
        node.lose(Code.UNSUPPORTED_SHADER, "From Instancer setting")


def _uv_map(node: Node, output: NodeSocket) -> Value:
    note_from_instancer(node, output)
    return Coordinate(node.data.uv_map)


def _texture_coordinate(node: Node, output: NodeSocket) -> Value | None:
    note_from_instancer(node, output)
    if node.reader.kind == "world":
        known = output.name == "Generated" or (output.name == "Object" and not node.data.object)
    else:
        known = output.name == "UV"
    return Coordinate() if known else node.needs_bake(f"{output.name} output")


def _attribute(node: Node, output: NodeSocket) -> Value | None:
    data = node.data
    if data.type == "VERTEX_COLOR":
        return Attribute(data.layer_name, output.name == "Alpha")
    if data.attribute_type != "GEOMETRY":
        return _object_info(node, output)
    if not data.attribute_name or output.identifier == "Fac" or node.reader.kind == "world":
        return node.needs_bake()
    if output.name == "Vector":
        return Coordinate(data.attribute_name)
    return Attribute(data.attribute_name, output.name == "Alpha")


def _object_info(node: Node, output: NodeSocket) -> Value | None:
    wanted = ObjectInput.of(output)
    return wanted and node.reader.object_value(wanted)


def _geometry(node: Node, output: NodeSocket) -> Value | None:
    if output.name != "Backfacing":
        return node.needs_bake()
    node.reader.reads_backfacing = True
    return node.reader.backfacing


def _unbakeable(node: Node, output: NodeSocket) -> None:
    node.lose(Code.UNSUPPORTED_SHADER)


def _light_path(node: Node, output: NodeSocket) -> Value | None:
    """The file holds what the camera sees directly."""
    if output.name == "Ray Length":
        return node.needs_bake("Ray Length output")
    return ONE if output.name == "Is Camera Ray" else ZERO


HANDLERS: dict[str, Handler] = {
    **dict.fromkeys(("VALUE", "RGB"), lambda node, output: constant(output, node.scope)),
    "MATH": _math,
    "VECT_MATH": _math,
    "MIX": _mix,
    "MIX_RGB": _mix,
    "INVERT": _invert,
    "RGBTOBW": lambda node, output: channel_of(node[0], Channel.LUMINANCE),
    **dict.fromkeys(("SEPARATE_COLOR", "SEPRGB", "SEPXYZ"), _separate),
    **dict.fromkeys(("COMBINE_COLOR", "COMBRGB", "COMBXYZ"), _combine),
    "HUE_SAT": _hue_saturation,
    "GAMMA": _gamma,
    "BRIGHTCONTRAST": _bright_contrast,
    "CLAMP": _clamp,
    "MAP_RANGE": _map_range,
    "VALTORGB": _ramp,
    "CURVE_RGB": _curves,
    "CURVE_FLOAT": _curves,
    "MAPPING": _mapping,
    "TEX_COORD": _texture_coordinate,
    "UVMAP": _uv_map,
    "VERTEX_COLOR": _attribute,
    "ATTRIBUTE": _attribute,
    "OBJECT_INFO": _object_info,
    **dict.fromkeys(UNBAKEABLE, _unbakeable),
    "NEW_GEOMETRY": _geometry,
    "LIGHT_PATH": _light_path,
    "TEX_IMAGE": sampling.image,
    "TEX_ENVIRONMENT": sampling.environment,
}
"""This has the handler for each `Node.type`. Any other node needs a bake."""
