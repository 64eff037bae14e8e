"""Splits a value into what the file holds: a factor, a colour attribute and one texture."""

import math
from dataclasses import dataclass, replace
from functools import reduce
from operator import attrgetter

import numpy as np

from ...arrays import Floats
from ...paw.enums import Channel, ColorSpace, Wrap
from ...paw.model import Texture
from ...report import Code
from ...snapshot.formulas import (
    ONE,
    ZERO,
    Attribute,
    Constant,
    Sample,
    Value,
    call,
    channel_of,
    evaluate,
    is_scalar,
    join,
    leaves,
    pick,
)
from ...snapshot.images import ComputedImage, SnapshotImage
from . import algebra as a
from .reader import Reader
from .sampling import as_tuples

_LIGHTS = ("emission", "environment")
_COLORS = ("base_color", *_LIGHTS)
_TINTS = {"base_color": False, "alpha": True}
"""The inputs that a colour attribute can multiply, and whether with its alpha."""
_WHOLE = ("normal", "environment")
"""The inputs that always read red, green and blue."""
_NEUTRAL = {
    "base_color": (0.8,),
    "metallic": ZERO,
    "roughness": (0.5,),
    "emission": ZERO,
    "environment": (0.05,),
}
"""What replaces a value that is wholly lost, where that is not 1."""
_LARGEST = float(np.finfo(np.float32).max)
_PLACE = attrgetter("uv_set", "transform", "wrap")
_BORDER = 2
"""Texels a side, which keeps a size a multiple of 4."""


@dataclass(frozen=True, slots=True)
class Split:
    """By use. Each has a factor, which its texture and its attribute multiply if it has them."""

    factors: dict[str, Constant]
    textures: dict[str, Texture]
    attributes: dict[str, str]


class Terms:
    """Collects the recipes of the images that the textures read."""

    def __init__(self) -> None:
        self.recipes: list[SnapshotImage] = []

    def split(self, values: dict[str, Value], reader: Reader) -> Split:
        """`values` are by use: a name in `schema.MAPS`, or "environment"."""
        split = Split({}, {}, {})
        for use, value in values.items():
            if isinstance(value, tuple) and math.hypot(*value) < _LARGEST:
                split.factors[use] = value
            else:
                split.factors[use] = self._factor(value, use, reader, split)
        return split

    def _factor(self, value: Value, use: str, reader: Reader, split: Split) -> Constant:
        """That of `value`. Its texture and its attribute go into `split`."""
        factor, attribute, rest = _separated(value, use)
        name = use.replace("_", " ")
        if not math.hypot(*factor) < _LARGEST:
            reader.lose(Code.INVALID_NUMBER, f"its {name}, which is not a finite number")
            return _NEUTRAL.get(use, ONE)
        if attribute is not None:
            split.attributes[use] = attribute
        if (kept := _one_layer(rest)) != rest:
            reader.lose(Code.PROCEDURAL_INPUT, f"all of the layers and attributes of its {name}")
        if not kept:
            return _NEUTRAL.get(use, ONE) if attribute is None else factor
        texels = reduce(a.product, kept)
        # What Blender clamps to the range from 0 to 1 is clamped after the factor.
        if use not in _LIGHTS and not (
            a.bounded(factor) and (_plain(texels) is not None or a.bounded(texels))
        ):
            factor, texels = ONE, a.product(texels, factor)
        split.textures[use] = self._texture(texels, use)
        return factor

    def _texture(self, texels: Value, use: str) -> Texture:
        sample, channel = _samples(texels)[0], _plain(texels)
        sampler = sample.sampler
        if channel is not None and (use not in _WHOLE or channel == Channel.RGB):
            recipe: SnapshotImage = sample.source
        else:
            space = ColorSpace.SRGB if use in _COLORS else ColorSpace.DATA
            hdr = use in _LIGHTS and not a.bounded(texels)
            if use == "normal" and is_scalar(texels):
                texels = call(join, texels, texels, texels, scalar=False)
            recipe = ComputedImage(texels, space, hdr)
            channel = Channel.RGB if use in (*_COLORS, "normal") else Channel.RED
            if sampler.wrap == Wrap.BORDER and evaluate(texels, _nothing).any():
                recipe = replace(recipe, border=_BORDER)
                sampler = _inside_border(sampler, recipe)
        self.recipes.append(recipe)
        return replace(sampler, image=len(self.recipes) - 1, channel=channel)


def _separated(value: Value, use: str) -> tuple[Constant, str | None, list[Value]]:
    """The constant, the colour attribute and the other factors of `value`."""
    if isinstance(value, tuple):
        return value, None, []
    if isinstance(value, Sample):
        return ONE, None, [value]
    factor: Value = ONE
    attribute, rest = None, []
    for each in a.factors(value):
        if isinstance(each, tuple) and use not in ("normal", "occlusion"):
            factor = a.product(factor, each)
        elif attribute is None and isinstance(each, Attribute) and _TINTS.get(use) == each.alpha:
            attribute = each.name
        else:
            rest.append(each)
    assert isinstance(factor, tuple)
    return factor, attribute, rest


def _nothing(sample: Sample) -> Floats:
    return np.zeros(1 if sample.alpha else 3, np.float32)


def _inside_border(sampler: Texture, recipe: ComputedImage) -> Texture:
    """For an image whose edge holds what lies outside it, where that is not zero."""
    size = np.array(recipe.size)
    transform = np.array(sampler.transform) * (1 - 2 * recipe.border / size)
    transform[2] += recipe.border / size
    return replace(sampler, wrap=Wrap.CLAMP, transform=as_tuples(transform))


def _samples(value: Value) -> list[Sample]:
    return [leaf for leaf in leaves(value) if isinstance(leaf, Sample)]


def _plain(value: Value) -> Channel | None:
    """The channel of an image that `value` is, if it is no more than that."""
    if isinstance(value, Sample):
        return Channel.ALPHA if value.alpha else Channel.RGB
    if a.is_call(value, pick) and isinstance(value.arguments[0], Sample):
        return Channel(value.settings[0])  # type: ignore[arg-type]
    return None


def _one_layer(factors: list[Value]) -> list[Value]:
    """Those `factors` that one image can hold, because all that they read lies in one place."""
    samples = [sample for each in factors for sample in _samples(each)]
    if not samples:
        return []
    place = _PLACE(samples[0].sampler)

    def fits(leaf: object) -> bool:
        return isinstance(leaf, Sample) and _PLACE(leaf.sampler) == place

    kept = [each for each in factors if all(map(fits, leaves(each)))]
    if kept:
        return kept
    return [channel_of(samples[0], Channel.LUMINANCE) if is_scalar(factors[0]) else samples[0]]
