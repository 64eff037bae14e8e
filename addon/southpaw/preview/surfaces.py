"""Binds a mesh's streams and a material's textures to the slots of the preview's shaders."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from ..arrays import Array, Floats
from ..paw import enums as e
from ..paw.read.materials import Material, Texture
from ..paw.read.meshes import Mesh, Stream
from ..paw.read.scene import Scene
from ..paw.schema.materials import FIXED_MAPS as MAPS
from . import images
from .frame import CONSTANTS, DECODED, UV_SETS, Attribute, Map, Texels

_ABSENT = [(0, 0, 0, 0), (0, 1, 0, 0), (0, 0, 0, 0), (1, 1, 1, 1), (1, 0, 0, 0)]
"""The position, normal, tangent, colour and weights of a mesh without them; the rest are zero."""

_COLOR = 3
_CHANNELS = np.array([[0, 0, 0, 0], *np.identity(4), [0.2126, 0.7152, 0.0722, 0]])
"""For each `Channel`."""

_WHITE = Map(Texels("rgba8unorm", [images.level(np.full((1, 1, 4), 255, np.uint8))]))


@dataclass(frozen=True)
class Surface:
    attributes: list[Attribute]
    maps: tuple[Map, ...]
    constants: Array
    """Without what belongs to the frame."""


class Surfaces:
    """Gives the same object for the same data, so that a back end uploads it once."""

    def __init__(self, scene: Scene) -> None:
        zeros = np.zeros(4 * max([3, *(mesh.vertex_count for mesh in scene.meshes)]), np.uint8)
        self._no_values = Attribute(zeros, e.Format.UNORM8X4, 4)
        self._no_joints = Attribute(zeros, e.Format.UINT8X4, 4)
        self._attribute = cache(lambda stream: Attribute(stream.data, stream.format, stream.stride))
        self._texels = cache(images.texels)
        self.environment = Map(self._texels(scene.environment)) if scene.environment else _WHITE

    def of(self, mesh: Mesh, material: Material, skinned: bool, deltas: list[Attribute]) -> Surface:
        textures = [material.maps.get(name) for name in MAPS]
        read = dict.fromkeys(mesh.stream(e.Semantic.UV, each.uv_set) for each in textures if each)
        uvs = [*read, *[None] * UV_SETS][:UV_SETS]
        streams = [*_streams(mesh, material), *_pair(mesh, e.Semantic.WEIGHTS, skinned), *uvs]
        constants = _material_constants(material)
        _set_decoding(constants, streams, material)
        for slot, texture in enumerate(textures):
            if texture:
                uv = mesh.stream(e.Semantic.UV, texture.uv_set)
                _set_sampling(constants, slot, texture, uvs.index(uv) if uv in uvs else 0)
        attributes = [self._attribute(each) if each else self._no_values for each in streams]
        for each in _pair(mesh, e.Semantic.JOINTS, skinned):
            attributes.append(self._attribute(each) if each else self._no_joints)
        return Surface(
            attributes + deltas, (*map(self._map, textures), self.environment), constants
        )

    def sky(self, corners: Floats) -> Surface:
        """A triangle that shows the environment, as seen from the origin."""
        positions = _vectors(corners)
        constants = np.zeros((), CONSTANTS)
        constants["offset"][: len(_ABSENT)] = _ABSENT
        constants["scale"][0] = constants["palette"][3] = 1
        absent = [self._no_values] * (DECODED - 1) + [self._no_joints] * 2 + [self._no_values] * 2
        return Surface([positions, *absent], (*[_WHITE] * len(MAPS), self.environment), constants)

    def deltas(self, mesh: Mesh, weights: Floats) -> list[Attribute]:
        """The weighted sum of the morphs, for positions and for normals."""
        if not weights.any():
            return [self._no_values] * 2
        zeros = np.zeros((mesh.vertex_count, 3))
        return [_vectors(mesh.morphed(zeros, each, weights)) for each in ("positions", "normals")]

    def _map(self, texture: Texture | None) -> Map:
        if texture is None:
            return _WHITE
        return Map(self._texels(texture.image), texture.wrap, texture.filter == e.Filter.NEAREST)


def _vectors(values: Floats) -> Attribute:
    return Attribute(values.astype(np.float32).view(np.uint8), e.Format.FLOAT32X3, 12)


def _streams(mesh: Mesh, material: Material) -> list[Stream | None]:
    return [
        mesh.stream(e.Semantic.POSITION),
        mesh.stream(e.Semantic.NORMAL),
        mesh.stream(e.Semantic.TANGENT, material.tangent_set),
        mesh.stream(e.Semantic.COLOR, material.color_set),
    ]


def _pair(mesh: Mesh, semantic: e.Semantic, wanted: bool) -> list[Stream | None]:
    found = mesh.streams_of(semantic) if wanted else []
    return [*found, None, None][:2]


def _material_constants(material: Material) -> Array:
    constants, bumps = np.zeros((), CONSTANTS), material.normal_map
    cutoff = material.alpha_cutoff if material.alpha_mode == e.AlphaMode.MASK else -1e30
    strength = material.normal_strength if bumps else 0
    constants["base_color"] = (*material.base_color, material.alpha)
    constants["surface"] = (
        material.metallic,
        material.roughness,
        strength,
        material.occlusion_strength,
    )
    constants["reflectance"] = material.reflectance
    constants["emission"] = (*material.emission, cutoff)
    constants["switches"][2] = bool(bumps) and bumps.image.compression == e.Compression.BC5
    return constants


def _set_decoding(constants: Array, streams: list[Stream | None], material: Material) -> None:
    scale, offset = constants["scale"], constants["offset"]
    offset[: len(_ABSENT)] = _ABSENT
    for slot, stream in enumerate(streams):
        if stream:
            scale[slot], offset[slot] = stream.scale, stream.offset
    unused = np.logical_not([material.vertex_color] * 3 + [material.vertex_alpha])
    scale[_COLOR, unused], offset[_COLOR, unused] = 0, 1
    _, normal, tangent, color = streams[:4]
    constants["switches"][[0, 1, 3]] = [
        normal is not None and normal.mapping == e.Mapping.OCTAHEDRAL,
        tangent is not None and tangent.mapping == e.Mapping.OCTAHEDRAL,
        color is not None and color.color_space == e.ColorSpace.SRGB,
    ]


def _set_sampling(constants: Array, slot: int, texture: Texture, uv_set: int) -> None:
    to_u, to_v = texture.transform.T
    constants["to_u"][slot] = (*to_u, uv_set)
    constants["to_v"][slot] = (*to_v, texture.wrap == e.Wrap.BORDER)
    constants["channel"][slot] = _CHANNELS[texture.channel]
