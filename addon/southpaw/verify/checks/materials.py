"""Materials and the world, where an input is a constant, a colour attribute or one image."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from typing import Any

import bpy
import numpy as np
from mathutils import Euler, Matrix

from ...errors import Error
from ...paw.enums import AlphaMode, Channel
from ...paw.read.materials import Image, Material, Texture
from ..comparison import Comparison, Pair
from ..findings import Fault
from ..reference.sockets import Input
from ..reference.space import rec709
from .images import blender_texels, departure, file_texels

_INPUTS = {
    "BSDF_PRINCIPLED": {
        "base_color": "Base Color",
        "alpha": "Alpha",
        "metallic": "Metallic",
        "roughness": "Roughness",
        "emission": "Emission Color",
        "normal": "Normal",
    },
    "BSDF_DIFFUSE": {"base_color": "Color", "normal": "Normal"},
    "EMISSION": {"emission": "Color"},
}
_COLORS = ("base_color", "emission", "normal", "environment")
_WRAPS = {"REPEAT": "REPEAT", "EXTEND": "CLAMP", "CLIP": "BORDER", "MIRROR": "MIRROR"}
_UVS = np.array([[0.0, 0.0], [1.0, 0.0], [0.0, 1.0]])
_TOLERANCE = 1e-4
_IOR = 1.5
"""Where Blender has none."""


def check_materials(stored: Comparison, pairs: Iterable[Pair]) -> None:
    candidates = defaultdict[Material, dict[bpy.types.Material, None]](dict)
    for pair in pairs:
        for record in pair.draw.materials:
            for material in filter(None, pair.drawn.materials):
                if material.name == record.name:
                    candidates[record][material] = None
    Materials(stored).check(
        candidates, None if stored.scope.is_prefab else stored.scope.scene.world
    )


class Materials:
    def __init__(self, stored: Comparison) -> None:
        self._file, self._options, self._findings = stored.file, stored.options, stored.findings
        self._target = stored.scope.renderer
        self._blender_texels, self._file_texels = cache(blender_texels), cache(file_texels)

    def check(
        self,
        candidates: Mapping[Material, Iterable[bpy.types.Material]],
        world: bpy.types.World | None,
    ) -> None:
        for record, materials in candidates.items():
            self._findings.checked["material"] += 1
            # Materials of different libraries can share a name.
            results = (list(self._material(material, record)) for material in materials)
            for fault in min(results, key=len):
                self._findings.add(record.name, fault)
        for fault in self._world(world) if world else ():
            self._findings.add(world.name if world else "", fault)
        for image in self._file.images:
            self._findings.checked["image"] += 1
            for fault in self._image(image):
                self._findings.add(image.name, fault)

    def _image(self, image: Image) -> Iterator[Fault]:
        try:
            self._file_texels(image)
        except Error as error:
            yield Fault(str(error).removesuffix("."))
        if 0 < self._options.max_texture_size < max(image.width, image.height) > 4:
            yield Fault("it is too large", detail=f"{image.width} by {image.height} pixels")

    def _material(self, material: bpy.types.Material, stored: Material) -> Iterator[Fault]:
        if material.use_backface_culling and not stored.cull_back_faces:
            yield Fault("it does not cull back faces")
        if not _has_nodes(material):
            color = material.diffuse_color
            values = {"base_color": color[:3], "alpha": color[3]}
            values |= {"metallic": material.metallic, "roughness": material.roughness}
            values |= {"ior": _IOR, "specular": 2 * material.specular_intensity}
            for use, value in values.items():
                yield from _constant(use, value, getattr(stored, use), stored.maps.get(use))
            return
        shader = Input.surface(material.node_tree, self._target)
        if shader is None or shader.kind not in _INPUTS:
            return
        if stored.cull_back_faces and not material.use_backface_culling:
            yield Fault("it culls back faces")
        for use, name in _INPUTS[shader.kind].items():
            yield from self._input(use, shader, shader[name], stored)
        for use, value in _reflection(shader).items():
            yield from _constant(use, value, getattr(stored, use), None)

    def _input(self, use: str, shader: Input, value: Input, stored: Material) -> Iterator[Fault]:
        texture, factor, gain = stored.maps.get(use), getattr(stored, use, 1.0), np.ones(1)
        if use == "emission":
            gain = shader["Strength" if shader.kind == "EMISSION" else "Emission Strength"].constant
        elif use == "normal":
            if value.kind != "NORMAL_MAP" or value.node.space != "TANGENT":
                return
            if getattr(value.node, "convention", "OPENGL") != "OPENGL":
                return
            if texture and (strength := value["Strength"].constant) is not None:
                yield from _constant("normal_strength", strength, stored.normal_strength, None)
            value = value["Color"]
        if gain is None or len(gain) > 1:
            return
        if (constant := value.constant) is not None:
            if use != "normal" and (use in _COLORS or len(constant) == 1):
                yield from _constant(use, constant * gain, factor, texture)
            if use == "alpha" and (constant[0] >= 1) != (stored.alpha_mode == AlphaMode.OPAQUE):
                yield Fault(f"its alpha mode is {stored.alpha_mode.name}")
        elif value.kind == "VERTEX_COLOR" and (use, value.socket.name) == ("base_color", "Color"):
            if not stored.vertex_color or stored.color_set != value.node.layer_name:
                yield Fault(f"it does not show the colour attribute {value.node.layer_name!r}")
        elif gain.any() and self._options.textures != "none":
            yield from self._texture(use, value, gain, texture, factor)

    def _texture(
        self, use: str, value: Input, gain: Any, texture: Texture | None, factor: Any
    ) -> Iterator[Fault]:
        channel = Channel.RGB if use in _COLORS else Channel.LUMINANCE
        if value.kind == "SEPARATE_COLOR" and value.node.mode == "RGB":
            channel, value = Channel[value.socket.name.upper()], value[0]
        if value.kind != "TEX_IMAGE" or value.node.projection != "FLAT" or not value.node.image:
            return
        node, channel = value.node, Channel.ALPHA if value.socket.name == "Alpha" else channel
        if (mapping := _mapping(value["Vector"])) is None:
            return
        stored = texture and (texture.image, texture.channel)
        yield from self._texels(use, node.image, channel, gain, stored, factor)
        if texture and self._blender_texels(node.image):
            flipped = np.c_[_UVS[:, 0], 1 - _UVS[:, 1], np.ones(3)] @ texture.transform
            wanted = _UVS @ mapping[1][:2, :2].T + mapping[1][:2, 3]
            gap = np.abs(np.c_[flipped[:, 0], 1 - flipped[:, 1]] - wanted).max()
            if gap > _TOLERANCE * max(1, np.abs(wanted).max()):
                yield Fault(f"its {use} map is sampled out of place", gap, "of the image")
            found = texture.uv_set, texture.wrap.name, texture.filter.name == "NEAREST"
            if found != (mapping[0], _WRAPS[node.extension], node.interpolation == "Closest"):
                yield Fault(f"its {use} map has the wrong UV set, wrap or filter")

    def _texels(
        self, use: str, image: Any, channel: Channel, gain: Any, stored: Any, factor: Any
    ) -> Iterator[Fault]:
        """`stored` is the file's image and channel, if it has one."""
        ours = self._blender_texels(image)
        if ours is None or (ours.peak > 1 + _TOLERANCE and use not in ("emission", "environment")):
            return  # Only light can exceed 1; whether anything else is clamped is open.
        try:
            theirs = stored and self._file_texels(stored[0])
        except Error:
            return  # Reported for the image.
        found = theirs.channel(stored[1]) * factor if theirs else np.full((1, 1, 3), factor)
        resized, compressed = theirs and theirs.size != ours.size, theirs and stored[0].levels
        if resized and not (compressed or self._options.max_texture_size):
            detail = f"{theirs.size} for {ours.size}"
            yield Fault(f"its {use} map has the wrong size", detail=detail)
        if gap := departure(
            ours, channel, gain, found, bool(resized or compressed), use == "normal"
        ):
            yield Fault(f"its {use} map differs from {image.name}", gap, "")

    def _world(self, world: bpy.types.World) -> Iterator[Fault]:
        color, image = self._file.world_color, self._file.environment
        if not _has_nodes(world):
            yield from _constant("environment", world.color[:], color, image)
            return
        shader = Input.surface(world.node_tree, self._target)
        if not shader or shader.kind != "BACKGROUND" or (gain := shader[1].constant) is None:
            return
        if (value := shader[0]).constant is not None:
            yield from _constant("environment", value.constant * gain, color, image)
        elif value.kind == "TEX_ENVIRONMENT" and value.node.image and image:
            stored = image, Channel.RGB
            yield from self._texels(
                "environment", value.node.image, Channel.RGB, gain, stored, color
            )


def _has_nodes(owner: Any) -> bool:
    return bool(owner.node_tree) and (bpy.app.version >= (5, 0) or owner.use_nodes)


def _reflection(shader: Input) -> dict[str, float]:
    """The `ior` and `specular` of a shader, where they are constants."""
    if shader.kind != "BSDF_PRINCIPLED":
        return {"ior": _IOR, "specular": 0.0}
    inputs = {"ior": (shader["IOR"], 1), "specular": (shader["Specular IOR Level"], 2)}
    return {
        use: factor * value.constant[0]
        for use, (value, factor) in inputs.items()
        if value.constant is not None and len(value.constant) == 1
    }


def _constant(use: str, value: Any, found: Any, texture: Any) -> Iterator[Fault]:
    wanted = rec709(np.broadcast_to(value, 3)) if use in _COLORS else np.asarray(value)
    wanted = wanted.clip(0, 1 if use in ("alpha", "metallic", "roughness") else None)
    if (gap := np.abs(wanted - found).max()) > _TOLERANCE * max(1, wanted.max()):
        yield Fault(f"its {use} is off", float(gap), "")
    if texture:
        yield Fault(f"the file gives its {use} a map")


def _mapping(vector: Input) -> tuple[str, Any] | None:
    """The UV map that feeds an image and the matrix on the way, or None if it is anything else."""
    if vector.kind == "UVMAP":
        return vector.node.uv_map, np.identity(4)
    if vector.kind == "TEX_COORD" and vector.socket.name == "UV":
        return "", np.identity(4)
    if not vector.kind:
        plain = vector.node.type == "TEX_IMAGE" and _is_unmapped(vector.node.texture_mapping)
        return ("", np.identity(4)) if plain else None
    if vector.kind != "MAPPING" or vector.node.vector_type not in ("POINT", "TEXTURE"):
        return None
    parts = [vector[name].constant for name in ("Location", "Rotation", "Scale")]
    if any(part is None or len(part) < 3 for part in parts) or not parts[2].all():
        return None
    matrix = np.array(Matrix.LocRotScale(parts[0], Euler(parts[1]), parts[2]))
    matrix = matrix if vector.node.vector_type == "POINT" else np.linalg.inv(matrix)
    before = _mapping(vector["Vector"])
    return before and (before[0], matrix @ before[1])


def _is_unmapped(settings: Any) -> bool:
    """An image node has a mapping of its own, in the sidebar."""
    return not any([*settings.translation, *settings.rotation]) and settings.scale[:] == (1, 1, 1)
