"""Blender's shader nodes on arrays (..., 1) or (..., 3). They compute factors and texels."""

from collections.abc import Callable

import numpy as np

from ...arrays import Array
from ...snapshot.formulas import join

Function = Callable[..., Array]


def lerp(a: Array, b: Array, factor: Array) -> Array:
    return a * (1 - factor) + b * factor


def saturate(value: Array) -> Array:
    return np.clip(value, 0, 1)


def divide(a: Array, b: Array) -> Array:
    return np.where(b != 0, a / b, 0)


def average(vector: Array) -> Array:
    return vector.mean(axis=-1, keepdims=True)


def _step(condition: Array, like: Array) -> Array:
    return condition.astype(like.dtype)


def _wrap(value: Array, high: Array, low: Array) -> Array:
    return np.where(high != low, value - (high - low) * np.floor((value - low) / (high - low)), low)


def _smooth_min(a: Array, b: Array, distance: Array) -> Array:
    near = divide(np.maximum(distance - abs(a - b), 0), distance)
    return np.minimum(a, b) - near**3 * distance / 6


MATH: dict[str, Function] = {
    "ADD": np.add,
    "SUBTRACT": np.subtract,
    "MULTIPLY": np.multiply,
    "SCALE": np.multiply,
    "DIVIDE": divide,
    "MULTIPLY_ADD": lambda a, b, c: a * b + c,
    "POWER": lambda a, b: np.where(b == 0, 1, np.nan_to_num(a**b, posinf=0, neginf=0)),
    "LOGARITHM": lambda a, b: np.where((a > 0) & (b > 0), divide(np.log(a), np.log(b)), 0),
    "SQRT": lambda a: np.sqrt(np.maximum(a, 0)),
    "INVERSE_SQRT": lambda a: np.where(a > 0, 1 / np.sqrt(a), 0),
    "ABSOLUTE": np.abs,
    "EXPONENT": np.exp,
    "MINIMUM": np.minimum,
    "MAXIMUM": np.maximum,
    "LESS_THAN": lambda a, b: _step(a < b, a),
    "GREATER_THAN": lambda a, b: _step(a > b, a),
    "SIGN": np.sign,
    "COMPARE": lambda a, b, c: _step(abs(a - b) <= np.maximum(c, 1e-5), a),
    "SMOOTH_MIN": _smooth_min,
    "SMOOTH_MAX": lambda a, b, c: -_smooth_min(-a, -b, c),
    "ROUND": lambda a: np.floor(a + 0.5),
    "FLOOR": np.floor,
    "CEIL": np.ceil,
    "TRUNC": np.trunc,
    "FRACT": lambda a: a - np.floor(a),
    "FRACTION": lambda a: a - np.floor(a),
    "MODULO": lambda a, b: np.where(b != 0, np.fmod(a, b), 0),
    "FLOORED_MODULO": lambda a, b: np.where(b != 0, np.mod(a, b), 0),
    "WRAP": _wrap,
    "SNAP": lambda a, b: np.floor(divide(a, b)) * b,
    "PINGPONG": lambda a, b: np.where(b != 0, abs(np.mod(a - b, 2 * b) - b), 0),
    "SINE": np.sin,
    "COSINE": np.cos,
    "TANGENT": np.tan,
    "ARCSINE": lambda a: np.arcsin(np.clip(a, -1, 1)),
    "ARCCOSINE": lambda a: np.arccos(np.clip(a, -1, 1)),
    "ARCTANGENT": np.arctan,
    "ARCTAN2": np.arctan2,
    "SINH": np.sinh,
    "COSH": np.cosh,
    "TANH": np.tanh,
    "RADIANS": np.radians,
    "DEGREES": np.degrees,
}
"""The operations of the Math node, and those of Vector Math that work on each component."""


def math(operation: str, *operands: Array) -> Array:
    return MATH[operation](*operands)


def _split(color: Array) -> list[Array]:
    return [color] * 3 if color.shape[-1] == 1 else [color[..., i : i + 1] for i in range(3)]


def to_hsv(color: Array) -> Array:
    red, green, blue = _split(color)
    value = np.maximum(np.maximum(red, green), blue)
    spread = value - np.minimum(np.minimum(red, green), blue)
    sixths = np.where(
        red == value,
        divide(green - blue, spread),
        np.where(green == value, 2 + divide(blue - red, spread), 4 + divide(red - green, spread)),
    )
    return join(np.mod(sixths / 6, 1), divide(spread, value), value)


def from_hsv(hsv: Array) -> Array:
    hue, saturation, value = _split(hsv)
    pure = saturate(abs(np.mod(hue * 6 + np.array([0, 4, 2], hsv.dtype), 6) - 3) - 1)
    return (1 + (pure - 1) * saturation) * value


def hue_saturation(color: Array, hue: Array, saturation: Array, value: Array) -> Array:
    old = _split(to_hsv(color))
    return from_hsv(join(old[0] + hue + 0.5, saturate(old[1] * saturation), old[2] * value))


def _with_hsv(taken: tuple[bool, ...], a: Array, b: Array) -> Array:
    """Gives `a` the `taken` ones of `b`'s hue, saturation and value."""
    return from_hsv(np.where(taken, to_hsv(b), to_hsv(a)))


def _colored(color: Array) -> Array:
    return to_hsv(color)[..., 1:2] != 0


def _dodge(a: Array, b: Array, factor: Array) -> Array:
    rest = 1 - factor * b
    return np.where(a == 0, 0, np.where(rest <= 0, 1, np.minimum(a / rest, 1)))


def _burn(a: Array, b: Array, factor: Array) -> Array:
    rest = 1 - factor + factor * b
    return np.where(rest <= 0, 0, saturate(1 - (1 - a) / rest))


_TARGETS: dict[str, Function] = {
    "ADD": np.add,
    "SUBTRACT": np.subtract,
    "SCREEN": lambda a, b: 1 - (1 - a) * (1 - b),
    "DIVIDE": lambda a, b: np.where(b != 0, a / b, a),
    "DIFFERENCE": lambda a, b: abs(a - b),
    "DARKEN": np.minimum,
    "LIGHTEN": np.maximum,
    "OVERLAY": lambda a, b: np.where(a < 0.5, 2 * a * b, 1 - 2 * (1 - a) * (1 - b)),
    "SOFT_LIGHT": lambda a, b: (1 - a) * a * b + a * (1 - (1 - a) * (1 - b)),
    "LINEAR_LIGHT": lambda a, b: a + 2 * b - 1,
    "HUE": lambda a, b: np.where(_colored(b), _with_hsv((True, False, False), a, b), a),
    "COLOR": lambda a, b: np.where(_colored(b), _with_hsv((True, True, False), a, b), a),
    "SATURATION": lambda a, b: np.where(_colored(a), _with_hsv((False, True, False), a, b), a),
    "VALUE": lambda a, b: _with_hsv((False, False, True), a, b),
}
"""The Mix node's factor moves its first colour toward the result of one of these."""


def blend(mode: str, a: Array, b: Array, factor: Array) -> Array:
    """Computes every mode of the Mix node but Mix and Multiply."""
    if mode == "DODGE":
        return _dodge(a, b, factor)
    if mode == "BURN":
        return _burn(a, b, factor)
    if mode == "EXCLUSION":
        return np.maximum(lerp(a, a + b - 2 * a * b, factor), 0)
    return lerp(a, _TARGETS[mode](a, b), factor)


def gamma(color: Array, exponent: Array) -> Array:
    return np.where(exponent == 0, 1, np.where(color > 0, color**exponent, color))


def bright_contrast(color: Array, bright: Array, contrast: Array) -> Array:
    return np.maximum(color * (1 + contrast) + bright - contrast / 2, 0)


def clamp(ordered: bool, value: Array, low: Array, high: Array) -> Array:
    """Unless `ordered`, the bounds can come either way round."""
    if not ordered:
        low, high = np.minimum(low, high), np.maximum(low, high)
    return np.minimum(np.maximum(value, low), high)


def map_range(kind: str, collapses: bool, value: Array, *bounds: Array) -> Array:
    """If it `collapses`, an empty range gives 0 rather than `low`."""
    start, end, low, high, steps = bounds
    factor = divide(value - start, end - start)
    if kind == "STEPPED":
        factor = divide(np.floor(factor * (steps + 1)), steps)
    elif kind != "LINEAR":
        t = saturate(factor)
        factor = t * t * (3 - 2 * t) if kind == "SMOOTHSTEP" else t**3 * (t * (6 * t - 15) + 10)
    result = lerp(low, high, factor)
    return result * (start != end) if collapses else result


def look_up(table: tuple[tuple[float, ...], ...], value: Array) -> Array:
    """`table` has a column for each channel, sampled evenly from 0 to 1."""
    columns = np.array(table).T
    places = np.linspace(0, 1, len(table))
    inputs = _split(value)[: len(columns)]
    results = (np.interp(x, places, y) for x, y in zip(inputs, columns, strict=True))
    return join(*results).astype(value.dtype)


def extrapolate(table: tuple[tuple[float, ...], ...], value: Array) -> Array:
    """Does as `look_up`, and goes straight on beyond both ends."""
    rows = np.array(table, value.dtype)
    first, last = (rows[[1, -1]] - rows[[0, -2]]) * (len(table) - 1)
    return look_up(table, value) + np.minimum(value, 0) * first + np.maximum(value - 1, 0) * last


def steps(stops: tuple[float, ...], table: tuple[tuple[float, ...], ...], value: Array) -> Array:
    """Takes the row of `table` at the last of `stops` that `value` has reached."""
    index = np.maximum(np.searchsorted(stops, value[..., 0], side="right") - 1, 0)
    return np.array(table, value.dtype)[index]


def _rotated(vector: Array, angles: Array, inverse: bool) -> Array:
    if not np.count_nonzero(angles) and vector.shape[-1] == 3:
        return vector
    parts, turns = _split(vector), _split(-angles if inverse else angles)
    for axis in (2, 1, 0) if inverse else (0, 1, 2):
        first, second = (axis + 1) % 3, (axis + 2) % 3
        sine, cosine = np.sin(turns[axis]), np.cos(turns[axis])
        a, b = parts[first], parts[second]
        parts[first], parts[second] = a * cosine - b * sine, a * sine + b * cosine
    return join(*parts)


def mapping(kind: str, vector: Array, location: Array, rotation: Array, scale: Array) -> Array:
    if kind == "TEXTURE":
        return divide(_rotated(vector - location, rotation, True), scale)
    if kind == "NORMAL":
        return normalize(_rotated(divide(vector, scale), rotation, False))
    turned = _rotated(vector * scale, rotation, False)
    return turned + location if kind == "POINT" else turned


def normalize(vector: Array) -> Array:
    vector = join(*_split(vector))
    return divide(vector, np.linalg.norm(vector, axis=-1, keepdims=True))
