"""Decides which images the file holds, and which of their channels each texture reads."""

from collections.abc import Hashable, Sequence
from dataclasses import replace

from ...paw.enums import AlphaMode, Channel, ColorSpace, Filter
from ...paw.model import Material, Texture
from ...snapshot.formulas import ONE, ZERO, Sample, Value, call, channel_of, join
from .recipes import Identities, Recipe

_PACKED = {"occlusion": Channel.RED, "roughness": Channel.GREEN, "metallic": Channel.BLUE}
_COLORS = ("base_color", "emission")


class SourcePlan:
    """Keeps each image as it is, once. Its uses decide only how it shrinks."""

    def __init__(self, given: Sequence[Recipe], limit: int) -> None:
        self._given, self._limit = given, limit
        self._identify = Identities().of
        self._indices: dict[Hashable, int] = {}
        self.recipes: list[Recipe] = []

    def environment(self, index: int) -> int:
        return self._add(self._given[index])

    def maps(self, material: Material) -> dict[str, Texture]:
        maps = {}
        for use, texture in material.maps.items():
            recipe, channel = self._given[texture.image], texture.channel
            cutoff = _cutoff(material) if use == "alpha" else None
            if cutoff is not None and channel != Channel.ALPHA and max(recipe.size) > self._limit:
                recipe, channel = self._scalar(texture), Channel.RED
            index = self._add(recipe)
            if use in ("normal", "alpha"):
                known = self.recipes[index]
                self.recipes[index] = replace(
                    known,
                    normal=known.normal or use == "normal",
                    opacity=known.opacity or channel == Channel.ALPHA,
                    cutoff=known.cutoff or cutoff,
                )
            maps[use] = replace(texture, image=index, channel=channel)
        return maps

    def _add(self, recipe: Recipe) -> int:
        index = self._indices.setdefault(recipe.key(self._identify), len(self.recipes))
        if index == len(self.recipes):
            self.recipes.append(recipe)
        return index

    def _value(self, texture: Texture) -> Value:
        recipe = self._given[texture.image]
        if texture.channel == Channel.ALPHA:
            assert isinstance(recipe.color, Sample)
            return replace(recipe.color, alpha=True)
        return channel_of(recipe.color, texture.channel)

    def _scalar(self, texture: Texture) -> Recipe:
        border = self._given[texture.image].border
        return Recipe(self._value(texture), None, ColorSpace.DATA, border=border)


class BlockPlan(SourcePlan):
    """Gives each use the image that compresses best, and packs what is sampled together."""

    def environment(self, index: int) -> int:
        return self._add(self._color(Texture(index)))

    def maps(self, material: Material) -> dict[str, Texture]:
        maps, cutoff = material.maps, _cutoff(material)
        planned: dict[str, tuple[Recipe, Channel]] = {}
        for use, texture in maps.items():
            if use in _COLORS:
                planned[use] = self._color(texture), Channel.RGB
            elif use == "normal":
                planned[use] = replace(self._scalar(texture), normal=True), Channel.RGB
            elif use == "alpha":
                planned[use] = replace(self._scalar(texture), cutoff=cutoff), Channel.RED
            else:
                planned[use] = self._packed(material, use)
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
        return {use: self._texture(maps[use], *planned[use]) for use in maps}

    def _texture(self, texture: Texture, recipe: Recipe, channel: Channel) -> Texture:
        sharp = texture.filter == Filter.NEAREST and any(side % 4 for side in recipe.size)
        return replace(texture, image=self._add(replace(recipe, nearest=sharp)), channel=channel)

    def _color(self, texture: Texture) -> Recipe:
        hdr = self._given[texture.image].hdr
        space = ColorSpace.LINEAR if hdr else ColorSpace.SRGB
        return replace(self._scalar(texture), color_space=space, hdr=hdr)

    def _packed(self, material: Material, use: str) -> tuple[Recipe, Channel]:
        maps, alone = material.maps, self._scalar(material.maps[use])
        shared = [each for each in _PACKED if self._together(maps[use], maps.get(each))]
        values = {each: self._value(maps[each]) for each in shared}
        if len({replace(alone, color=each).key(self._identify) for each in values.values()}) == 1:
            return alone, Channel.RED
        unused = {"occlusion": ONE, "roughness": ONE, "metallic": ZERO}
        color = call(join, *(unused | values).values(), scalar=False)
        return replace(alone, color=color), _PACKED[use]

    def _together(self, first: Texture | None, second: Texture | None) -> bool:
        """Whether one texel lookup can serve both."""
        if first is None or second is None:
            return False
        borders = {self._given[each.image].border for each in (first, second)}
        return (
            replace(first, image=second.image, channel=second.channel) == second
            and len(borders) == 1
        )


def _cutoff(material: Material) -> float | None:
    """The least texel of its alpha map that is drawn."""
    masked = material.alpha_mode == AlphaMode.MASK and material.alpha > 0
    return material.alpha_cutoff / material.alpha if masked else None
