"""Decides which images the file holds, and which of their channels each texture reads."""

from collections.abc import Hashable, Sequence
from dataclasses import replace
from operator import attrgetter

from ...paw.enums import AlphaMode, Channel, ColorSpace, Filter
from ...paw.material_inputs import INPUTS, Usage
from ...paw.model import Material, Texture
from ...snapshot.formulas import ONE, ZERO, Sample, Value, call, channel_of, join
from ...snapshot.image_source import ImageSource
from ...snapshot.images import ImageRecipe

_PACKED = {"occlusion": ONE, "roughness": ONE, "metallic": ZERO}
"""These share red, green and blue as in glTF. Each has the value that fills an unused channel."""
_EDGES = attrgetter("border", "gutter")


class SourcePacking:
    """Keeps each image as it is, once. Its uses decide only how it shrinks."""

    def __init__(self, given: Sequence[ImageRecipe], limit: int) -> None:
        self._given, self._limit = given, limit
        self._first_of_size: dict[int, ImageSource] = {}
        self._indices: dict[Hashable, int] = {}
        self.recipes: list[ImageRecipe] = []

    def material(self, material: Material) -> Material:
        """Returns the material with textures that index `recipes`."""
        if not material.textures:
            return material
        maps = self._maps(material)
        extra_maps = {
            label: replace(texture, image=self.whole(texture.image))
            for label, texture in material.extra_maps.items()
        }
        return replace(material, maps=maps, extra_maps=extra_maps)

    def whole(self, index: int) -> int:
        """Adds an image with all of its channels."""
        return self._add(self._given[index])

    def environment(self, index: int) -> int:
        return self.whole(index)

    def _maps(self, material: Material) -> dict[str, Texture]:
        maps = {}
        for name, texture in material.maps.items():
            recipe, channel = self._given[texture.image], texture.channel
            cutoff = _cutoff(material) if name == "alpha" else None
            if cutoff is not None and channel != Channel.ALPHA and max(recipe.size) > self._limit:
                recipe, channel = self._data(texture), Channel.RED
            index, is_normal = self._add(recipe), INPUTS[name].usage is Usage.NORMAL
            if is_normal or name == "alpha":
                known = self.recipes[index]
                self.recipes[index] = replace(
                    known,
                    normal=known.normal or is_normal,
                    opacity=known.opacity or channel == Channel.ALPHA,
                    cutoff=known.cutoff or cutoff,
                )
            maps[name] = replace(texture, image=index, channel=channel)
        return maps

    def _add(self, recipe: ImageRecipe) -> int:
        index = self._indices.setdefault(recipe.key(self._identify), len(self.recipes))
        if index == len(self.recipes):
            self.recipes.append(recipe)
        return index

    def _identify(self, source: ImageSource) -> Hashable:
        """Tells sources apart by content, which is read only if their files have equal sizes."""
        first = self._first_of_size.setdefault(source.file_size, source)
        same = source is first or source.digest == first.digest
        return source.file_size if same else source.digest

    def _value(self, texture: Texture) -> Value:
        recipe = self._given[texture.image]
        if texture.channel == Channel.ALPHA:
            assert isinstance(recipe.color, Sample)
            return replace(recipe.color, alpha=True)
        return channel_of(recipe.color, texture.channel)

    def _data(self, texture: Texture) -> ImageRecipe:
        """Makes an image of only what the texture reads, as linear numbers."""
        given, value = self._given[texture.image], self._value(texture)
        return replace(given, color=value, alpha=None, color_space=ColorSpace.DATA, hdr=False)


class BlockPacking(SourcePacking):
    """Gives each input the image that compresses best, and packs what is sampled together."""

    def environment(self, index: int) -> int:
        return self._add(self._color(Texture(index)))

    def whole(self, index: int) -> int:
        given = self._given[index]
        if given.hdr and not given.alpha:
            return self.environment(index)
        space = ColorSpace.DATA if given.color_space == ColorSpace.DATA else ColorSpace.SRGB
        return self._add(replace(given, color_space=space, hdr=False))

    def _maps(self, material: Material) -> dict[str, Texture]:
        maps, cutoff = material.maps, _cutoff(material)
        planned: dict[str, tuple[ImageRecipe, Channel]] = {}
        for name, texture in maps.items():
            usage = INPUTS[name].usage
            if usage is Usage.COLOR:
                planned[name] = self._color(texture), Channel.RGB
            elif usage is Usage.NORMAL:
                planned[name] = replace(self._data(texture), normal=True), Channel.RGB
            elif name in _PACKED:
                planned[name] = self._packed(material, name)
            else:
                masked = cutoff if name == "alpha" else None
                planned[name] = replace(self._data(texture), cutoff=masked), Channel.RED
        if self._together(maps.get("base_color"), maps.get("alpha")):
            both = replace(
                planned["base_color"][0],
                alpha=self._value(maps["alpha"]),
                color_space=ColorSpace.SRGB,
                hdr=False,
                opacity=True,
                cutoff=cutoff,
            )
            planned |= {"base_color": (both, Channel.RGB), "alpha": (both, Channel.ALPHA)}
        return {name: self._texture(maps[name], *planned[name]) for name in maps}

    def _texture(self, texture: Texture, recipe: ImageRecipe, channel: Channel) -> Texture:
        sharp = texture.filter == Filter.NEAREST and any(side % 4 for side in recipe.size)
        return replace(texture, image=self._add(replace(recipe, nearest=sharp)), channel=channel)

    def _color(self, texture: Texture) -> ImageRecipe:
        hdr = self._given[texture.image].hdr
        space = ColorSpace.LINEAR if hdr else ColorSpace.SRGB
        return replace(self._data(texture), color_space=space, hdr=hdr)

    def _packed(self, material: Material, name: str) -> tuple[ImageRecipe, Channel]:
        maps, alone = material.maps, self._data(material.maps[name])
        shared = (other for other in _PACKED if self._together(maps[name], maps.get(other)))
        values = {other: self._value(maps[other]) for other in shared}
        if len({replace(alone, color=value).key(self._identify) for value in values.values()}) == 1:
            return alone, Channel.RED
        color = call(join, *(_PACKED | values).values(), scalar=False)
        return replace(alone, color=color), Channel(Channel.RED + list(_PACKED).index(name))

    def _together(self, first: Texture | None, second: Texture | None) -> bool:
        """Returns whether one texel lookup can serve both."""
        if first is None or second is None:
            return False
        alike = replace(first, image=second.image, channel=second.channel) == second
        return alike and _EDGES(self._given[first.image]) == _EDGES(self._given[second.image])


def _cutoff(material: Material) -> float | None:
    """Returns the least texel of the alpha map that is drawn."""
    (alpha,) = material.factor("alpha")
    masked = material.alpha_mode == AlphaMode.MASK and alpha > 0
    return material.alpha_cutoff / alpha if masked else None
