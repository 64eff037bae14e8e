"""Splits a value into what the file holds: a factor, a colour attribute and one texture."""

import math
from dataclasses import dataclass, field, replace
from operator import attrgetter

import numpy as np

from ...arrays import Floats
from ...paw.enums import Channel, ColorSpace, MaterialFlag, Wrap
from ...paw.material_inputs import Factor, MaterialInput, Usage
from ...paw.model import Texture
from ...report import Code
from ...snapshot.formulas import (
    ONE,
    Animated,
    Attribute,
    Constant,
    Leaf,
    Sample,
    Value,
    as_tuples,
    call,
    channel_of,
    evaluate,
    is_scalar,
    join,
    leaves,
    pick,
    samples,
)
from ...snapshot.images import ImageRecipe
from . import algebra
from .reader import Reader

TINT_FLAGS = {
    "base_color": MaterialFlag.VERTEX_COLOR,
    "alpha": MaterialFlag.VERTEX_ALPHA,
    "emission": MaterialFlag.VERTEX_EMISSION,
}
"""The inputs that the material's colour attribute can multiply."""

_LARGEST = float(np.finfo(np.float32).max)
_PLACEMENT = attrgetter("uv_set", "transform", "wrap")
_BORDER = 2
"""Texels a side, which keeps a size a multiple of 4."""


@dataclass(slots=True)
class Factoring:
    """Collects the inputs of one material, by their names."""

    reader: Reader
    images: list[ImageRecipe]
    """The list to which the images of the textures are appended."""
    factors: dict[str, Factor] = field(default_factory=dict)
    maps: dict[str, Texture] = field(default_factory=dict)
    tints: dict[str, str] = field(default_factory=dict)
    """The name of the colour attribute, for each input that it multiplies."""
    to_bake: list[str] = field(default_factory=list)
    tangent_set: str | None = None
    """The UV set that directions are measured on, if any of those that are not baked says so."""

    def add(self, row: MaterialInput, value: Value) -> None:
        factor, attribute, rest = self._split(row, value)
        if not math.hypot(*factor) < _LARGEST:
            self.reader.lose(Code.INVALID_NUMBER, f"its infinite or undefined {_spoken(row)}")
            return
        if rest and (kept := _one_layer(rest, row)) != rest:
            if self.reader.settings.bakes:
                self.to_bake.append(row.name)
                return
            self.reader.lose(Code.PROCEDURAL_INPUT, f"a layer or attribute of its {_spoken(row)}")
            if not (rest := kept) and not attribute:
                return
        if attribute:
            self.tints[row.name] = attribute.name
        if rest:
            texels = algebra.product_of(rest)
            # Blender clamps a number to the range from 0 to 1 after the factor, but no colour.
            may_exceed_one = row.usage is Usage.COLOR or type(factor) is Animated
            in_range = may_exceed_one or algebra.bounded(tuple(factor))
            if row.bounded and not (in_range and (_channel(texels) or algebra.bounded(texels))):
                factor, texels = ONE, algebra.product(texels, factor)
            self.maps[row.name] = self.texture(texels, row.usage, row.bounded)
        self.factors[row.name] = row.clamped(factor)

    def texture(self, texels: Value, usage: Usage, bounded: bool) -> Texture:
        """Adds the image that holds `texels`, which is one of Blender's if that will do."""
        sample, channel = samples(texels)[0], next(iter(_channel(texels)), None)
        sampler = sample.sampler
        needs_rgb = usage is Usage.NORMAL or self.reader.kind == "world"
        if channel is not None and (channel == Channel.RGB or not needs_rgb):
            image = ImageRecipe.of(sample.source)
        else:
            if usage is Usage.NORMAL and is_scalar(texels):
                texels = call(join, texels, texels, texels, scalar=False)
            space = ColorSpace.SRGB if usage is Usage.COLOR else ColorSpace.DATA
            image = ImageRecipe(texels, None, space, not bounded and not algebra.bounded(texels))
            channel = Channel.RED if usage is Usage.NUMBER else Channel.RGB
            if sampler.wrap == Wrap.BORDER and evaluate(texels, _nothing).any():
                image = replace(image, border=_BORDER)
                sampler = _inside_border(sampler, image)
        self.images.append(image)
        return replace(sampler, image=len(self.images) - 1, channel=channel)

    def _split(
        self, row: MaterialInput, value: Value
    ) -> tuple[Constant, Attribute | None, list[Value]]:
        """Returns the factor, the colour attribute and the other values whose product it is."""
        factor: Value = ONE
        attribute, rest = None, []
        for part in algebra.factors(value):
            if isinstance(part, tuple) and (part is value or not row.strength):
                factor = algebra.product(factor, part)
            elif attribute is None and isinstance(part, Attribute) and self._tints(row, part):
                attribute = part
            else:
                rest.append(part)
        assert isinstance(factor, tuple)
        return factor, attribute, rest

    def _tints(self, row: MaterialInput, attribute: Attribute) -> bool:
        """A material has one colour attribute, whose alpha can multiply only the alpha."""
        fits = row.name in TINT_FLAGS and attribute.alpha == (row.name == "alpha")
        return fits and all(name == attribute.name for name in self.tints.values())


def _spoken(row: MaterialInput) -> str:
    return row.name.replace("_", " ")


def _nothing(sample: Leaf) -> Floats:
    return np.zeros(1 if is_scalar(sample) else 3, np.float32)


def _inside_border(sampler: Texture, image: ImageRecipe) -> Texture:
    """The image's edge holds what lies outside it, since that is not zero."""
    size = np.array(image.size)
    transform = np.array(sampler.transform) * (1 - 2 * image.border / size)
    transform[2] += image.border / size
    return replace(sampler, wrap=Wrap.CLAMP, transform=as_tuples(transform))


def _channel(value: Value) -> list[Channel]:
    """Lists the one channel of an image that `value` is, or nothing if it is more than that."""
    if isinstance(value, Sample):
        return [Channel.ALPHA if value.alpha else Channel.RGB]
    if algebra.is_call(value, pick) and isinstance(value.arguments[0], Sample):
        return [setting for setting in value.settings if isinstance(setting, Channel)]
    return []


def _one_layer(parts: list[Value], row: MaterialInput) -> list[Value]:
    """Keeps the `parts` that one image can hold, because all that they read lies in one place."""
    read = [sample for part in parts for sample in samples(part)]
    if not read:
        return []
    placement = _PLACEMENT(read[0].sampler)

    def fits(part: Value) -> bool:
        # Compression clamps a map of single numbers to the range from 0 to 1.
        in_range = row.bounded or row.usage is Usage.COLOR or algebra.bounded(part)
        return in_range and all(
            isinstance(leaf, Sample) and _PLACEMENT(leaf.sampler) == placement
            for leaf in leaves(part)
        )

    first = channel_of(read[0], Channel.LUMINANCE) if is_scalar(parts[0]) else read[0]
    return list(filter(fits, parts)) or [first]
