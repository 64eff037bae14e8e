"""The value at each output of the nodes that compute colours, numbers and vectors."""

from typing import Any

import numpy as np

from ...paw.enums import Channel
from ...snapshot.formulas import ONE, ZERO, Attribute, Coordinate, Value, call, channel_of, join
from ..colors import rec709
from . import algebra as a
from . import functions as f
from . import sampling
from .reader import Handler, Node
from .sockets import constant

_TABLE = np.linspace(0, 1, 256).tolist()
"""Where ramps and curves are sampled, as finely as Cycles does."""


def _math(node: Node, output: Any) -> Value | None:
    operation = node.data.operation
    if operation == "NORMALIZE":
        return call(f.normalize, node[0], scalar=False)
    if operation not in f.MATH:
        return node.unsupported()
    result = a.math(operation, *(node[index] for index in node.enabled()))
    return a.saturate(result) if getattr(node.data, "use_clamp", False) else result


def _mix(node: Node, output: Any) -> Value | None:
    data = node.data
    legacy = data.type == "MIX_RGB"
    is_color = legacy or data.data_type == "RGBA"
    mode = data.blend_type if is_color else "MIX"
    control, first, second = node.enabled()
    factor = a.saturate(node[control]) if legacy or data.clamp_factor else node[control]
    if a.equals(factor, 0):
        result = node[first]
    elif mode == "MIX":
        result = node[second] if a.equals(factor, 1) else a.mix(node[first], node[second], factor)
    elif node.origin(second) and node.linked(second) is None:
        result = node[first]  # A layer that is lost should not tint what lies under it.
    elif mode == "MULTIPLY":
        result = a.product(node[first], a.mix(ONE, node[second], factor))
    else:
        result = call(f.blend, node[first], node[second], factor, settings=(mode,), scalar=False)
    clamped = data.use_clamp if legacy else is_color and data.clamp_result
    return a.saturate(result) if clamped else result


def _invert(node: Node, output: Any) -> Value:
    return a.mix(node[1], a.complement(node[1]), node[0])


def _separate(node: Node, output: Any) -> Value | None:
    mode = getattr(node.data, "mode", "RGB")
    if mode == "HSL":
        return node.unsupported()
    color = call(f.to_hsv, node[0], scalar=False) if mode == "HSV" else node[0]
    return channel_of(color, Channel(Channel.RED + node.data.outputs[:].index(output)))


def _combine(node: Node, output: Any) -> Value | None:
    mode = getattr(node.data, "mode", "RGB")
    if mode == "HSL":
        return node.unsupported()
    color = call(join, node[0], node[1], node[2], scalar=False)
    return call(f.from_hsv, color) if mode == "HSV" else color


def _hue_saturation(node: Node, output: Any) -> Value:
    color, changes = node["Color"], (node["Hue"], node["Saturation"], node["Value"])
    if changes[:2] == ((0.5,), ONE):
        changed = a.product(color, changes[2])
    else:
        changed = call(f.hue_saturation, color, *changes, scalar=False)
    return a.mix(color, changed, node[3])


def _gamma(node: Node, output: Any) -> Value:
    return node[0] if node[1] == ONE else call(f.gamma, node[0], node[1])


def _bright_contrast(node: Node, output: Any) -> Value:
    if node[1] == node[2] == ZERO:
        return node[0]
    return call(f.bright_contrast, node[0], node[1], node[2])


def _clamp(node: Node, output: Any) -> Value:
    if (node[1], node[2]) == (ZERO, ONE):
        return a.saturate(node[0])
    return call(f.clamp, node[0], node[1], node[2], settings=(node.data.clamp_type == "MINMAX",))


def _map_range(node: Node, output: Any) -> Value:
    kind = node.data.interpolation_type
    value, start, end, low, high, steps = [*(node[each] for each in node.enabled()), ONE][:6]
    collapses = node.data.data_type == "FLOAT" and not node.is_folded()
    result = call(f.map_range, value, start, end, low, high, steps, settings=(kind, collapses))
    return call(f.clamp, result, low, high, settings=(False,)) if node.data.clamp else result


def _ramp(node: Node, output: Any) -> Value:
    ramp, position, scalar = node.data.color_ramp, node[0], output.identifier == "Alpha"

    def part(color: Any) -> tuple[float, ...]:
        return color[3:] if scalar else rec709(color[:3])

    if isinstance(position, tuple):
        return part(ramp.evaluate(position[0]))
    if ramp.interpolation == "CONSTANT" and ramp.color_mode == "RGB":
        stops = tuple(each.position for each in ramp.elements)
        table = tuple(part(each.color) for each in ramp.elements)
        if len(table) == 2 and a.equals(table[0], 0) and a.equals(table[1], 1):
            return a.complement(a.math("LESS_THAN", position, stops[1:]))
        return call(f.steps, position, settings=(stops, table), scalar=scalar)
    table = tuple(part(ramp.evaluate(each)) for each in _TABLE)
    return call(f.look_up, position, settings=(table,), scalar=scalar)


def _curves(node: Node, output: Any) -> Value:
    mapping, scalar = node.data.mapping, node.data.type == "CURVE_FLOAT"
    mapping.initialize()
    curves = mapping.curves[:]
    inputs = _TABLE if scalar else [mapping.evaluate(curves[3], each) for each in _TABLE]
    table = tuple(tuple(mapping.evaluate(curve, each) for curve in curves[:3]) for each in inputs)
    function = f.extrapolate if mapping.extend == "EXTRAPOLATED" else f.look_up
    return a.mix(node[1], call(function, node[1], settings=(table,), scalar=scalar), node[0])


def _mapping(node: Node, output: Any) -> Value:
    lost = node.origin(0) and node.linked(0) is None
    vector = Coordinate() if lost else node[0]
    return a.mapping(node.data.vector_type, vector, node[1], node[2], node[3])


def _texture_coordinate(node: Node, output: Any) -> Value | None:
    if node.reader.kind == "world":
        known = output.name == "Generated" or (output.name == "Object" and not node.data.object)
    else:
        known = output.name == "UV"
    return Coordinate() if known else node.unsupported(f"{output.name} output")


def _attribute(node: Node, output: Any) -> Value | None:
    data = node.data
    if data.type == "VERTEX_COLOR":
        return Attribute(data.layer_name, output.name == "Alpha")
    if data.attribute_type != "GEOMETRY" or not data.attribute_name or output.identifier == "Fac":
        return node.unsupported()
    if output.name == "Vector":
        return Coordinate(data.attribute_name)
    return Attribute(data.attribute_name, output.name == "Alpha")


def _light_path(node: Node, output: Any) -> Value | None:
    """The file holds what the camera sees directly."""
    if output.name == "Ray Length":
        return node.unsupported("Ray Length output")
    return ONE if output.name == "Is Camera Ray" else ZERO


HANDLERS: dict[str, Handler] = {
    **dict.fromkeys(("VALUE", "RGB"), lambda node, output: constant(output)),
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
    "UVMAP": lambda node, output: Coordinate(node.data.uv_map),
    "VERTEX_COLOR": _attribute,
    "ATTRIBUTE": _attribute,
    "LIGHT_PATH": _light_path,
    "TEX_IMAGE": sampling.image,
    "TEX_ENVIRONMENT": sampling.environment,
}
"""By `Node.type`."""
