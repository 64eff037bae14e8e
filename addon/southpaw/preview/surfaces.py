"""Binds a mesh's streams and a material's inputs to the slots of the preview's shaders."""

from functools import cache

import numpy as np

from ..arrays import Array, Floats
from ..paw.enums import AlphaMode, ColorSpace, Compression, Filter, Format, Mapping, Semantic, Wrap
from ..paw.material_inputs import INPUTS
from ..paw.read import draws
from ..paw.read.materials import Material, Texture
from ..paw.read.meshes import Stream
from . import images
from .frame import Attribute, Map, Surface
from .shaders import DECODED_ATTRIBUTES, MAP_SLOTS, SURFACE_BLOCK, UV_SETS

_ABSENT = [(0, 0, 0, 0), (0, 1, 0, 0), (0, 0, 0, 0), (1, 1, 1, 1), (1, 0, 0, 0)]
"""The position, normal, tangent, colour and weights of a mesh without them. The rest are zero."""

_CHANNELS = np.array([[0, 0, 0, 0], *np.identity(4), [0.2126, 0.7152, 0.0722, 0]])
"""The weights of a texel's parts, for each `Channel`."""


class Surfaces:
    """Gives the same object for the same data, so that a back end uploads it once."""

    def __init__(self, most_vertices: int) -> None:
        zeros = np.zeros(4 * max(most_vertices, 3), np.uint8)
        self._no_values = Attribute(zeros, Format.UNORM8X4, 4)
        self._no_joints = Attribute(zeros, Format.UINT8X4, 4)
        self._attribute = cache(lambda stream: Attribute(stream.data, stream.format, stream.stride))
        self._deltas = cache(self._sum_morphs)
        self._texels = cache(images.texels)

    def of(self, draw: draws.Draw, material: Material) -> Surface:
        """Returns a draw's vertices with one of its materials, as that is in the draw's pose."""
        mesh = draw.mesh
        textures = dict(list(material.maps.items())[:MAP_SLOTS])
        map_uvs = [mesh.stream(Semantic.UV, texture.uv_set) for texture in textures.values()]
        uvs = [*dict.fromkeys(map_uvs), *[None] * UV_SETS][:UV_SETS]
        streams = [
            mesh.stream(Semantic.POSITION),
            mesh.stream(Semantic.NORMAL),
            mesh.stream(Semantic.TANGENT, material.tangent_set),
            mesh.stream(Semantic.COLOR, material.color_set),
            *_skin_streams(draw, Semantic.WEIGHTS),
            *uvs,
        ]
        block = _material_block(draw, material)
        _set_decoding(block, streams)
        for slot, ((name, texture), uv) in enumerate(zip(textures.items(), map_uvs, strict=True)):
            transform = np.reshape(draw.pose.value(material, f"{name}_transform"), (3, 2))
            _set_sampling(
                block["maps"][slot], texture, transform, uvs.index(uv) if uv in uvs else 0
            )
            block["inputs"]["map"][list(INPUTS).index(name)] = slot + 1
        attributes = [self._attribute(stream) if stream else self._no_values for stream in streams]
        for joints in _skin_streams(draw, Semantic.JOINTS):
            attributes.append(self._attribute(joints) if joints else self._no_joints)
        maps = tuple(
            Map(self._texels(texture.image), texture.wrap, texture.filter == Filter.NEAREST)
            for texture in textures.values()
        )
        return Surface(attributes + self._deltas(draw), maps, block)

    def sky(self) -> Surface:
        """Returns the surface of the background, whose three corners the shaders place."""
        block = np.zeros((), SURFACE_BLOCK)
        block["is_sky"] = True
        unused = [self._no_values] * DECODED_ATTRIBUTES + [self._no_joints] * 2
        return Surface(unused + [self._no_values] * 2, (), block)

    def _sum_morphs(self, draw: draws.Draw) -> list[Attribute]:
        if not draw.weights.any():
            return [self._no_values] * 2
        zeros = np.zeros((draw.mesh.vertex_count, 3))
        sums = [draw.mesh.morphed(zeros, part, draw.weights) for part in ("positions", "normals")]
        return [Attribute(sum_.astype("f4").view("u1"), Format.FLOAT32X3, 12) for sum_ in sums]


def blends(draw: draws.Draw, material: Material) -> bool:
    """Whether what lies behind a material can show through it."""
    transmits = bool(draw.pose.value(material, "transmission") > 0)
    return material.alpha_mode == AlphaMode.BLEND or transmits


def _skin_streams(draw: draws.Draw, semantic: Semantic) -> list[Stream | None]:
    found = draw.mesh.streams_of(semantic) if draw.skinning is not None else []
    return [*found, None, None][:2]


def _material_block(draw: draws.Draw, material: Material) -> Array:
    block = np.zeros((), SURFACE_BLOCK)
    for factor, name in zip(block["inputs"]["factor"], INPUTS, strict=True):
        factor[:] = draw.pose.value(material, name)
    masked = material.alpha_mode == AlphaMode.MASK
    block["alpha_cutoff"] = material.alpha_cutoff if masked else -1e30
    block["blends_alpha"] = material.alpha_mode == AlphaMode.BLEND
    for flag in "unlit", "vertex_color", "vertex_alpha", "vertex_emission":
        block[flag] = getattr(material, flag)
    return block


def _set_decoding(block: Array, streams: list[Stream | None]) -> None:
    block["offset"][: len(_ABSENT)] = _ABSENT
    for slot, stream in enumerate(streams):
        if stream:
            block["scale"][slot], block["offset"][slot] = stream.scale, stream.offset
    _, normal, tangent, color = streams[:4]
    block["folded_normal"] = normal is not None and normal.mapping == Mapping.OCTAHEDRAL
    block["folded_tangent"] = tangent is not None and tangent.mapping == Mapping.OCTAHEDRAL
    block["srgb_color"] = color is not None and color.color_space == ColorSpace.SRGB


def _set_sampling(slot: Array, texture: Texture, transform: Floats, uv_set: int) -> None:
    slot["to_u"], slot["to_v"] = transform.T
    slot["uv_set"] = uv_set
    slot["border"] = texture.wrap == Wrap.BORDER
    slot["channel"] = _CHANNELS[texture.channel]
    slot["two_channels"] = texture.image.compression == Compression.BC5
