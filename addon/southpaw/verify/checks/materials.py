"""The inputs of materials and the world that are a constant, a colour attribute or one image.

These are held to tighter limits than `looks` can.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import TypeVar

import bpy
import numpy as np

from ...arrays import Floats
from ...errors import Error
from ...gather.versions import uses_nodes
from ...paw.enums import AlphaMode, Channel
from ...paw.material_inputs import INPUTS, MaterialInput, Usage
from ...paw.read.materials import Image, Material
from ..comparison import Comparison
from ..findings import Fault, excuses_of
from ..matching.images import Images, channel_of, departure
from ..reference.sockets import Input, uv_mapping
from ..reference.space import rec709
from .meshes import Meshes
from .values import VALUE_TOLERANCE

_SOCKETS = {
    "BSDF_PRINCIPLED": {name: row.socket for name, row in INPUTS.items() if row.socket},
    "BSDF_DIFFUSE": {"base_color": "Color", "normal": "Normal"},
    "EMISSION": {"emission": "Color"},
}
_WRAPS = {"REPEAT": "REPEAT", "EXTEND": "CLAMP", "CLIP": "BORDER", "MIRROR": "MIRROR"}
_UVS = np.array([[0.0, 0.0], [1.0, 0.0], [0.0, 1.0]])
_TOLERANCE = 1e-4
_DEFAULT_IOR = 1.5
_SHADING = bpy.types.Material | bpy.types.World
_Block = TypeVar("_Block", bpy.types.Material, bpy.types.World)


@dataclass(frozen=True)
class _Stored:
    """One input as the file has it."""

    name: str
    row: MaterialInput
    factor: Floats
    image: Image | None = None
    channel: Channel = Channel.RGB


class Materials:
    """Compares the materials of the meshes that have been found to be equal."""

    def __init__(self, meshes: Meshes) -> None:
        self._meshes, self.images = meshes, Images()
        self._candidates = defaultdict[Material, dict[bpy.types.Material, None]](dict)
        """Materials of different libraries can share a name."""

    def check(self, stored: Comparison) -> None:
        self._find_candidates()
        stored.count("material", len(self._candidates))
        for image in stored.file.images:
            stored.count("image")
            for fault in _image_faults(image, self.images, stored.options.max_texture_size):
                stored.report(image.name, fault)
        self._check(stored, self._candidates, with_world=True)

    def check_animated(self, comparison: Comparison) -> None:
        """Compares only what either side has changed in a clip."""
        tracked = {key.owner for key in comparison.pose.values}
        if tracked or any(isinstance(block, _SHADING) for block in comparison.updated):
            if not self._candidates:
                self._find_candidates()
            changed = [
                record
                for record, materials in self._candidates.items()
                if record in tracked or not comparison.updated.isdisjoint(materials)
            ]
            world = comparison.scope.scene.world
            self._check(
                comparison, changed, comparison.file.info in tracked or world in comparison.updated
            )

    def _find_candidates(self) -> None:
        for pair in self._meshes.pairs:
            for record in pair.draw.materials:
                for material in filter(None, pair.drawn.materials):
                    if material.name == record.name:
                        self._candidates[record][material] = None

    def _check(self, comparison: Comparison, records: Iterable[Material], with_world: bool) -> None:
        inputs, world = _Inputs(comparison, self.images), comparison.scope.scene.world
        for record in records:
            results = (
                list(inputs.material(inputs.now(found), record))
                for found in self._candidates[record]
            )
            excuses = excuses_of(comparison.lost_animation, [record.name], ["material"])
            for fault in min(results, key=len) if record.name not in comparison.ignored else ():
                comparison.add(record.name, fault, excuses)
        if with_world and world and comparison.options.meshes and not comparison.scope.is_prefab:
            excuses = excuses_of(comparison.lost_animation, [world.name], ["world"])
            for fault in inputs.world(inputs.now(world)):
                comparison.add(world.name, fault, excuses)


def _image_faults(image: Image, images: Images, largest: int) -> Iterator[Fault]:
    try:
        images.file_patches(image)
    except Error as error:
        yield Fault(str(error).removesuffix("."))
    if 0 < largest < max(image.width, image.height) > 4:
        yield Fault("it is too large", detail=f"{image.width} by {image.height} pixels")


class _Inputs:
    """Each method yields the faults of what it is named for."""

    def __init__(self, comparison: Comparison, images: Images) -> None:
        self._comparison, self._images, self._pose = comparison, images, comparison.pose
        self._options, self._scope = comparison.options, comparison.scope
        self._tolerance = _TOLERANCE if comparison.clip is None else VALUE_TOLERANCE

    def now(self, block: _Block) -> _Block:
        """A clip changes only the evaluated copy, and the stored pose is compared without one."""
        is_stored = self._comparison.clip is None
        return block if is_stored else block.evaluated_get(self._comparison.depsgraph)

    def _stored(self, record: Material, name: str) -> _Stored:
        row, texture = INPUTS[name], getattr(record, f"{name}_map")
        factor = np.atleast_1d(1.0 if row.strength else self._pose.value(record, name))
        image, channel = (texture.image, texture.channel) if texture else (None, Channel.RGB)
        return _Stored(name, row, factor, image, channel)

    def material(self, material: bpy.types.Material, record: Material) -> Iterator[Fault]:
        if material.use_backface_culling and not record.cull_back_faces:
            yield Fault("it does not cull back faces")
        if not uses_nodes(material):
            color = material.diffuse_color
            values = {"base_color": color[:3], "alpha": color[3]}
            values |= {"metallic": material.metallic, "roughness": material.roughness}
            values |= {"ior": _DEFAULT_IOR, "specular": 2 * material.specular_intensity}
            for name, value in values.items():
                yield from self._constant(value, self._stored(record, name))
            return
        shader = Input.surface(material.node_tree, self._scope.renderer)
        if shader is None or shader.kind not in _SOCKETS:
            return
        if record.cull_back_faces and not material.use_backface_culling:
            yield Fault("it culls back faces")
        if shader.kind != "BSDF_PRINCIPLED":
            yield from self._constant(_DEFAULT_IOR, self._stored(record, "ior"))
            yield from self._constant(0.0, self._stored(record, "specular"))
        for name, socket in _SOCKETS[shader.kind].items():
            layer = INPUTS[name].layer
            if socket in shader.node.inputs and (
                not layer or np.any(self._pose.value(record, layer))
            ):
                yield from self._input(name, shader, shader[socket], record)

    def _gain(self, name: str, shader: Input) -> Floats | None:
        """Finds what else an input's socket is multiplied by, if that is one number."""
        gain: Floats | None = np.full(1, 2.0 if name == "specular" else 1.0)
        if name == "emission":
            is_principled = shader.kind == "BSDF_PRINCIPLED"
            gain = shader["Emission Strength" if is_principled else "Strength"].constant
        elif name == "subsurface_radius":
            gain = shader["Subsurface Scale"].constant
            gain = None if gain is None else gain * self._scope.space.unit
        return gain if gain is not None and len(gain) == 1 else None

    def _input(self, name: str, shader: Input, value: Input, record: Material) -> Iterator[Fault]:
        stored, texture = self._stored(record, name), getattr(record, f"{name}_map")
        if stored.row.usage is Usage.NORMAL:
            is_plain = value.kind == "NORMAL_MAP" and value.node.space == "TANGENT"
            if not is_plain or getattr(value.node, "convention", "OPENGL") != "OPENGL":
                return
            if record.baked:
                return  # A displacement may have gone into it.
            if texture and (strength := value["Strength"].constant) is not None:
                factor = np.atleast_1d(self._pose.value(record, name))
                yield from self._constant(
                    strength, _Stored(stored.row.factor, INPUTS["ior"], factor, None)
                )
            value = value["Color"]
        if (gain := self._gain(name, shader)) is None:
            return
        if name == "anisotropy_rotation" and _is_baked(record, name):
            return  # The bake also holds the turn from the file's tangent to Blender's.
        if (constant := value.constant) is not None:
            if stored.row.usage is Usage.COLOR or (
                stored.row.usage is Usage.NUMBER and len(constant) == 1
            ):
                yield from self._constant(constant * gain, stored)
            is_opaque = record.alpha_mode == AlphaMode.OPAQUE
            if name == "alpha" and (constant[0] >= 1) != is_opaque and not value.is_animated:
                yield Fault(f"its alpha mode is {record.alpha_mode.name}")
        elif value.kind == "VERTEX_COLOR" and (name, value.socket.name) == ("base_color", "Color"):
            shown = record.vertex_color and record.color_set == value.node.layer_name
            if not shown and not record.baked:
                yield Fault(f"it does not show the colour attribute {value.node.layer_name!r}")
        elif gain.any() and self._options.textures != "none" and not _is_baked(record, name):
            yield from self._texture(value, gain, stored, record)

    def _texture(
        self, value: Input, gain: Floats, stored: _Stored, record: Material
    ) -> Iterator[Fault]:
        texture = getattr(record, f"{stored.name}_map")
        channel = Channel.LUMINANCE if stored.row.usage is Usage.NUMBER else Channel.RGB
        if value.kind == "SEPARATE_COLOR" and value.node.mode == "RGB":
            channel, value = Channel[value.socket.name.upper()], value[0]
        if value.kind != "TEX_IMAGE" or value.node.projection != "FLAT" or not value.node.image:
            return
        node, channel = value.node, Channel.ALPHA if value.socket.name == "Alpha" else channel
        if (mapping := uv_mapping(value["Vector"])) is None:
            return
        yield from self._texels(node.image, channel, gain, stored)
        if texture and self._images.blender_patches(node.image.original):
            uv_set, matrix = mapping
            transform = self._pose.value(record, f"{stored.name}_transform")
            flipped = np.c_[_UVS[:, 0], 1 - _UVS[:, 1], np.ones(3)] @ transform
            wanted = _UVS @ matrix[:2, :2].T + matrix[:2, 3]
            gap = np.abs(np.c_[flipped[:, 0], 1 - flipped[:, 1]] - wanted).max()
            if gap > self._tolerance * max(1, np.abs(wanted).max()):
                yield Fault(f"its {stored.name} map is sampled out of place", gap, "of the image")
            found = texture.uv_set, texture.wrap.name, texture.filter.name == "NEAREST"
            if found != (uv_set, _WRAPS[node.extension], node.interpolation == "Closest"):
                yield Fault(f"its {stored.name} map has the wrong UV set, wrap or filter")

    def _texels(
        self, image: bpy.types.Image, channel: Channel, gain: Floats, stored: _Stored
    ) -> Iterator[Fault]:
        expected = self._images.blender_patches(image.original)
        if expected is None or (expected.exceeds_one and stored.row.name != "emission"):
            return  # Only light can exceed 1; any other input may be clamped.
        found, lossy = np.full((1, 1, 3), stored.factor), False
        if stored.image:
            try:
                patches = self._images.file_patches(stored.image)
            except Error:
                return  # It is reported for the image.
            found = channel_of(patches.cells, stored.channel) * stored.factor
            resized, compressed = patches.size != expected.size, bool(stored.image.levels)
            lossy = resized or compressed
            if resized and not (compressed or self._options.max_texture_size):
                detail = f"{patches.size} for {expected.size}"
                yield Fault(f"its {stored.name} map has the wrong size", detail=detail)
        is_normal = stored.row.usage is Usage.NORMAL
        if gap := departure(expected, channel, gain, found, lossy, is_normal):
            yield Fault(f"its {stored.name} map differs from {image.name}", gap, "")

    def _constant(
        self, value: Floats | Iterable[float] | float, stored: _Stored
    ) -> Iterator[Fault]:
        wanted = np.atleast_1d(np.asarray(value))
        if stored.row.usage is Usage.COLOR and stored.name != "subsurface_radius":
            wanted = rec709(np.broadcast_to(wanted, 3))
        wanted = wanted.clip(
            0, 1 if stored.row.bounded and stored.row.usage is Usage.NUMBER else None
        )
        if (gap := np.abs(wanted - stored.factor).max()) > self._tolerance * max(1, wanted.max()):
            yield Fault(f"its {stored.name} is off", float(gap), "")
        if stored.image:
            yield Fault(f"the file gives its {stored.name} a map")

    def world(self, world: bpy.types.World) -> Iterator[Fault]:
        file = self._comparison.file
        color = self._pose.value(file.info, "world_color")
        stored = _Stored("environment", INPUTS["emission"], color, file.environment)
        if not uses_nodes(world):
            yield from self._constant(world.color[:], stored)
            return
        shader = Input.surface(world.node_tree, self._scope.renderer)
        if not shader or shader.kind != "BACKGROUND":
            return
        if (gain := self._gain("emission", shader)) is None:
            return
        if (value := shader[0]).constant is not None:
            yield from self._constant(value.constant * gain, stored)
        elif _is_plain_environment(value) and stored.image:
            yield from self._texels(value.node.image, Channel.RGB, gain, stored)


def _is_plain_environment(value: Input) -> bool:
    """Whether an image is read in the file's own projection, and at most turned."""
    if value.kind != "TEX_ENVIRONMENT" or value.node.projection != "EQUIRECTANGULAR":
        return False
    vector = value["Vector"]
    while vector.kind == "MAPPING" and not any(vector.node.inputs[1].default_value):
        vector = vector["Vector"]
    return bool(value.node.image) and (not vector.kind or vector.socket.name == "Generated")


def _is_baked(record: Material, name: str) -> bool:
    texture = getattr(record, f"{name}_map")
    return bool(record.baked and texture and texture.image.name.startswith(f"{record.name} "))
