"""Draws a frame with WebGPU, which wgpu runs on Vulkan, Metal or Direct3D 12."""

import os
from functools import cache
from typing import Any

import numpy as np
import wgpu

from ..arrays import Array
from ..paw.enums import Format, Wrap
from . import images
from .frame import Attribute, Draw, Frame, Map, Texels, Unavailable
from .shaders import SURFACE_BLOCK, wgsl

_WRAPS = {Wrap.REPEAT: "repeat", Wrap.MIRROR: "mirror-repeat"}
_OVER = {"src_factor": "one", "dst_factor": "one-minus-src-alpha"}
_SPACING = -(-SURFACE_BLOCK.itemsize // 256) * 256
"""Bytes from one draw's surface block to the next."""


def draw(frame: Frame) -> Array:
    """Returns the frame's pixels, top row first."""
    try:
        return _Renderer(_device(), frame).pixels()
    except (wgpu.GPUError, RuntimeError) as error:
        raise Unavailable(str(error)) from error


@cache
def _device() -> wgpu.GPUDevice:
    # Drivers look for Wayland, which prints an error if this is unset, as it is in containers.
    os.environ.setdefault("XDG_RUNTIME_DIR", os.devnull)
    try:
        adapter = wgpu.gpu.request_adapter_sync(power_preference="high-performance")
    finally:
        if os.environ["XDG_RUNTIME_DIR"] == os.devnull:
            del os.environ["XDG_RUNTIME_DIR"]
    features = {"texture-compression-bc"} & set(adapter.features)
    return adapter.request_device_sync(required_features=list(features))


@cache
def _layouts(map_count: int) -> list[wgpu.GPUBindGroupLayout]:
    """Returns the layouts of the two bind groups in scene.wgsl."""
    frame = {"buffer": {"type": "uniform"}}
    surface = {"buffer": {"type": "uniform", "has_dynamic_offset": True}}
    palette = {"texture": {"sample_type": "unfilterable-float"}}
    image = [{"texture": {"sample_type": "float"}}, {"sampler": {"type": "filtering"}}]
    groups: list[list[Any]] = [[frame, surface, palette, *image], image * map_count]
    return [
        _device().create_bind_group_layout(
            entries=[
                {"binding": slot, "visibility": "VERTEX|FRAGMENT", **kind}
                for slot, kind in enumerate(kinds)
            ]
        )
        for kinds in groups
    ]


@cache
def _pipeline(
    streams: tuple[tuple[Format, int], ...],
    map_count: int,
    color_format: str,
    reversed_z: bool,
    cull: bool,
    clockwise: bool,
    blend: bool,
) -> wgpu.GPURenderPipeline:
    buffers = [
        {
            "array_stride": stride,
            "attributes": [{"format": kind.name.lower(), "offset": 0, "shader_location": slot}],
        }
        for slot, (kind, stride) in enumerate(streams)
    ]
    module = _device().create_shader_module(code=wgsl(map_count))
    target = {"format": color_format, "blend": {"color": _OVER, "alpha": _OVER} if blend else None}
    entry_point = "blended" if blend else "solid"
    return _device().create_render_pipeline(
        layout=_device().create_pipeline_layout(bind_group_layouts=_layouts(map_count)),
        vertex={"module": module, "entry_point": "vertex", "buffers": buffers},
        fragment={"module": module, "entry_point": entry_point, "targets": [target]},
        primitive={
            "front_face": "cw" if clockwise else "ccw",
            "cull_mode": "back" if cull else "none",
        },
        depth_stencil={
            "format": "depth32float",
            "depth_write_enabled": not blend,
            "depth_compare": "greater" if reversed_z else "less",
        },
    )


class _Renderer:
    """Submits draws, and makes what several of them share only once."""

    def __init__(self, device: wgpu.GPUDevice, frame: Frame) -> None:
        self._device, self._frame = device, frame
        self._format = "rgba8unorm-srgb" if frame.srgb else "rgba8unorm"
        self._map_count = frame.map_count
        self._buffer = cache(self._upload_attribute)
        self._texture = cache(self._upload_texels)
        self._sampler = cache(self._make_sampler)
        self._material = cache(self._make_material)

    def pixels(self) -> Array:
        device, frame = self._device, self._frame
        size = (frame.width, frame.height, 1)
        color, depth = (
            device.create_texture(size=size, format=kind, usage="RENDER_ATTACHMENT|COPY_SRC")
            for kind in (self._format, "depth32float")
        )
        encoder = device.create_command_encoder()
        commands = encoder.begin_render_pass(
            color_attachments=[
                {
                    "view": color.create_view(),
                    "clear_value": (*frame.background.tolist(), 0),
                    "load_op": "clear",
                    "store_op": "store",
                }
            ],
            depth_stencil_attachment={
                "view": depth.create_view(),
                "depth_clear_value": float(not frame.reversed_z),
                "depth_load_op": "clear",
                "depth_store_op": "discard",
            },
        )
        shared = self._make_shared_group()
        for index, call in enumerate(frame.draws):
            commands.set_bind_group(0, shared, [index * _SPACING])
            self._submit(commands, call)
        commands.end()
        device.queue.submit([encoder.finish()])
        rows = device.queue.read_texture({"texture": color}, {"bytes_per_row": 4 * size[0]}, size)
        return np.frombuffer(rows, np.uint8).reshape(frame.height, frame.width, 4)

    def _submit(self, commands: wgpu.GPURenderPassEncoder, draw: Draw) -> None:
        attributes, maps = draw.surface.attributes, draw.surface.maps
        streams = tuple((attribute.format, attribute.stride) for attribute in attributes)
        state = (self._format, self._frame.reversed_z, draw.cull, draw.clockwise, draw.blend)
        commands.set_pipeline(_pipeline(streams, self._map_count, *state))
        commands.set_bind_group(1, self._material(maps))
        for slot, attribute in enumerate(attributes):
            commands.set_vertex_buffer(slot, self._buffer(attribute))
        indices = self._device.create_buffer_with_data(data=draw.indices, usage="INDEX")
        commands.set_index_buffer(indices, draw.indices.dtype.name)
        commands.draw_indexed(draw.indices.size, draw.instances, first_instance=draw.first_matrix)

    def _make_group(self, group: int, resources: list[Any]) -> wgpu.GPUBindGroup:
        entries = [{"binding": slot, "resource": bound} for slot, bound in enumerate(resources)]
        layout = _layouts(self._map_count)[group]
        return self._device.create_bind_group(layout=layout, entries=entries)

    def _make_shared_group(self) -> wgpu.GPUBindGroup:
        frame = self._frame
        surfaces = b"".join(call.surface.block.tobytes().ljust(_SPACING) for call in frame.draws)
        frame_buffer, surface_buffer = (
            self._device.create_buffer_with_data(data=data, usage="UNIFORM")
            for data in (frame.block.tobytes(), surfaces.ljust(_SPACING))
        )
        window = {"buffer": surface_buffer, "offset": 0, "size": SURFACE_BLOCK.itemsize}
        textures = [self._texture(frame.palette), *self._bound(frame.environment)]
        return self._make_group(0, [{"buffer": frame_buffer}, window, *textures])

    def _make_material(self, maps: tuple[Map, ...]) -> wgpu.GPUBindGroup:
        padded = maps + (images.WHITE,) * (self._map_count - len(maps))
        return self._make_group(1, [bound for texture in padded for bound in self._bound(texture)])

    def _bound(self, texture: Map) -> tuple[wgpu.GPUTextureView, wgpu.GPUSampler]:
        return self._texture(texture.texels), self._sampler(texture.wrap, texture.nearest)

    def _make_sampler(self, wrap: Wrap, nearest: bool) -> wgpu.GPUSampler:
        mode, between = _WRAPS.get(wrap, "clamp-to-edge"), "nearest" if nearest else "linear"
        return self._device.create_sampler(
            address_mode_u=mode,
            address_mode_v=mode,
            mag_filter=between,
            min_filter=between,
            mipmap_filter=between,
            lod_max_clamp=0 if nearest else 32,
        )

    def _upload_attribute(self, attribute: Attribute) -> wgpu.GPUBuffer:
        return self._device.create_buffer_with_data(data=attribute.data, usage="VERTEX")

    def _upload_texels(self, texels: Texels) -> wgpu.GPUTextureView:
        texture = self._device.create_texture(
            size=(texels.levels[0].width, texels.levels[0].height, 1),
            mip_level_count=len(texels.levels),
            format=texels.format,
            usage="TEXTURE_BINDING|COPY_DST",
        )
        block = 4 if texels.compressed else 1
        for index, level in enumerate(texels.levels):
            self._device.queue.write_texture(
                {"texture": texture, "mip_level": index},
                level.rows,
                {"bytes_per_row": level.rows.shape[1]},
                (-(-level.width // block) * block, len(level.rows) * block, 1),
            )
        return texture.create_view()
