"""Turns a recipe into images, with as few passes of Cycles as can carry it.

A pass gives three floats for each texel, and a float holds 24 bits exactly. So the shader rounds
its inputs to the bytes that their images will have, and one pass carries nine of those.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple, TypeVar

import numpy as np

from ....arrays import Array, Floats
from ....imaging import encode
from ....imaging.raster import from_srgb, quantized
from ....paw.material_inputs import INPUTS, Factor, Usage
from .coverage import nearest_covered
from .recipe import BakeRecipe
from .shader import BakeShader
from .tree_copy import Wire

Item = TypeVar("Item")

_FLAT = (128, 128, 255)
_HALF_UP = 0.52
"""Rounds to the nearest byte. A half, as in a flat normal, goes up despite rounding errors."""


class BakedInput(NamedTuple):
    factor: Factor
    file: bytes = b""
    """A PNG or EXR that multiplies the factor, unless the input is the same everywhere."""
    is_cutout: bool = False
    """Every texel is 0 or 1."""


class Passes:
    """Builds the nodes for each pass once, for any number of meshes."""

    def __init__(self, recipe: BakeRecipe, shader: BakeShader, exact: bool) -> None:
        """With `exact`, nothing is rounded to bytes."""
        self.recipe, self.shader = recipe, shader
        in_range = (name for name in recipe.values if INPUTS[name].bounded and not exact)
        as_bytes = [name for name in in_range if name not in recipe.factors]
        as_floats = [name for name in recipe.values if name not in as_bytes]
        self._packed = [
            (vectors, _packed(shader, recipe, vectors)) for vectors in _threes(_vectors(as_bytes))
        ]
        self._plain = [
            (names, shader.vector("MAXIMUM", _wire(shader, recipe, names), (0.0,)))
            for names in _vectors(as_floats)
        ]

    def bake(self, run: Callable[[], Floats]) -> dict[str, BakedInput]:
        """`run` has Cycles bake what the shader emits."""
        baked: dict[str, BakedInput] = {}
        for vectors, wire in self._packed:
            planes = self._emitted(wire, run).astype("<u4")[..., None].view(np.uint8)
            for position, names in enumerate(vectors):
                parts = _parted(names, planes[..., :3, position])
                baked |= {name: _from_bytes(name, texels) for name, texels in parts}
        for names, wire in self._plain:
            parts = _parted(names, self._emitted(wire, run)[..., :3])
            baked |= {name: _from_floats(name, texels) for name, texels in parts}
        return baked

    def _emitted(self, wire: Wire, run: Callable[[], Floats]) -> Floats:
        """Returns texels (height, width, 4) with no gaps, top row first."""
        self.shader.emit(wire)
        light = run()
        return light.reshape(-1, 4).take(nearest_covered(light[..., 3] > 0)[::-1], axis=0)


def _threes(items: list[Item]) -> list[list[Item]]:
    return [items[start : start + 3] for start in range(0, len(items), 3)]


def _vectors(names: list[str]) -> list[list[str]]:
    """A colour or a normal fills a vector, and three numbers share one."""
    numbers = [name for name in names if INPUTS[name].usage is Usage.NUMBER]
    return [*([name] for name in names if name not in numbers), *_threes(numbers)]


def _parted(names: list[str], vector: Array) -> Iterator[tuple[str, Array]]:
    for index, name in enumerate(names):
        yield name, vector[..., index : index + 1] if INPUTS[name].usage is Usage.NUMBER else vector


def _wire(shader: BakeShader, recipe: BakeRecipe, names: list[str]) -> Wire:
    wires, usage = [shader.wire(recipe.values[name]) for name in names], INPUTS[names[0]].usage
    if usage is Usage.NORMAL:
        return shader.vector("MULTIPLY_ADD", shader.in_tangent_space(wires[0]), (0.5,), (0.5,))
    if usage is Usage.COLOR:
        return wires[0]
    if "anisotropy_rotation" in names:
        index = names.index("anisotropy_rotation")
        wires[index] = shader.number("FRACT", wires[index])
    return shader.joined(*wires)


def _packed(shader: BakeShader, recipe: BakeRecipe, vectors: list[list[str]]) -> Wire:
    packed: Wire = (0.0,)
    for position, names in enumerate(vectors):
        wire: Wire = shader.saturated(_wire(shader, recipe, names))
        if INPUTS[names[0]].usage is Usage.COLOR:
            wire = _srgb(shader, wire)
        byte = shader.vector("FLOOR", shader.vector("MULTIPLY_ADD", wire, (255.0,), (_HALF_UP,)))
        packed = shader.vector("MULTIPLY_ADD", byte, (256.0**position,), packed)
    return packed


def _srgb(shader: BakeShader, linear: Wire) -> Wire:
    power = shader.node("Gamma", linear, (1 / 2.4,)).outputs[0]
    curve = shader.vector("MULTIPLY_ADD", power, (1.055,), (-0.055,))
    toe = shader.vector("MULTIPLY", linear, (12.92,))
    return shader.vector("MINIMUM", toe, shader.vector("MAXIMUM", curve, (0.04045,)))


def _from_bytes(name: str, texels: Array) -> BakedInput:
    row, first = INPUTS[name], texels[0, 0]
    if not _is_uniform(texels) or (row.strength and (*first,) not in (_FLAT, (255,))):
        is_cutout = name == "alpha" and not ((texels > 0) & (texels < 255)).any()
        return BakedInput(row.clamped((1.0,)), encode.png(texels), is_cutout)
    value = from_srgb(first / 255) if row.usage is Usage.COLOR else first / 255
    return BakedInput((1.0,) if row.strength else tuple(value.tolist()))


def _from_floats(name: str, texels: Floats) -> BakedInput:
    """The factor is the greatest value, and a 16-bit image holds each texel's share of that."""
    row = INPUTS[name]
    if _is_uniform(texels) and not row.strength:
        return BakedInput(tuple(texels[0, 0].tolist()))
    peak = 1.0 if row.strength else float(texels.max())
    shares = quantized(texels / np.float32(peak), row.usage is Usage.COLOR, np.uint16)
    return BakedInput((peak,) * len(row.default), encode.png(shares))


def _is_uniform(texels: Array) -> bool:
    """A few rows rule out most images."""
    return all((part == texels[0, 0]).all() for part in (texels[::16], texels))
