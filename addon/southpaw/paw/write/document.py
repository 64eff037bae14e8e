"""Writes a `Document`. Each record is a tuple in the order of its table in `schema`."""

from collections.abc import Sequence
from functools import cache
from typing import BinaryIO

import numpy as np

from ...arrays import Array, Floats, Ints
from ...space.targets import TARGETS
from .. import enums as e
from .. import model, schema
from .container import NOTHING, Extent, FileBuilder, optional, refuse_past
from .nodes import write_nodes
from .properties import write_properties


def write(document: model.Document, file: BinaryIO) -> int:
    """Writes to a new, seekable file. Returns its size."""
    out = FileBuilder(file)
    for mesh in document.meshes:
        _write_mesh(out, mesh)
    for image in document.images:
        _write_image(out, image)
        del image  # Frees it before the next one is read.
    for material in document.materials:
        _write_material(out, material)
    for light in document.lights:
        _write_light(out, light)
    for clip in document.clips:
        _write_clip(out, clip)
    for each in document.collections:
        properties = write_properties(out, each.properties)
        out.add("collections", [(out.text(each.name), optional(each.parent), properties)])
    targets = _unnamed_targets().copy()
    targets["name"] = list(map(out.text, TARGETS))
    out.add_array("targets", targets)
    _write_info(out, document, write_nodes(out, document))
    return out.finish()


def _write_info(out: FileBuilder, document: model.Document, bounds: Floats) -> None:
    cameras = [index for index, node in enumerate(document.nodes) if node.camera]
    active = document.active_camera
    record = (
        out.text(document.name),
        e.Forward.POSITIVE_Y if document.forward == "+y" else e.Forward.NEGATIVE_Y,
        document.unit,
        optional(cameras.index(active) if active in cameras else None),
        bounds,
        document.world.color,
        optional(document.world.environment),
        document.world.environment_matrix,
        write_properties(out, document.properties),
    )
    out.add("info", [record])


@cache
def _unnamed_targets() -> Array:
    rows = [
        (
            0,
            target.depth_range,
            e.TargetFlag.FLIP_Y * target.flip_y
            + e.TargetFlag.TRANSPOSE * target.transpose
            + e.TargetFlag.TRANSPOSE_ON_CPU * target.transpose_on_cpu,
            e.Packing[target.packing.upper()].value,
            e.Winding[target.front_face.upper()].value,
            target.texture_v_sign,
            target.half_pixel_offset,
        )
        for target in TARGETS.values()
    ]
    return np.array(rows, schema.TABLES["targets"].dtype)


def _write_mesh(out: FileBuilder, mesh: model.Mesh) -> None:
    vertex_count = len(mesh.streams[0].data)
    # 0xFFFF restarts a strip on some APIs, so it is never a vertex.
    index_type = np.dtype("<u2" if vertex_count <= 0xFFFF else "<u4")
    triangles: list[Ints] = []
    index_count = 0

    def level(submeshes: Sequence[Ints]) -> Extent:
        nonlocal index_count
        rows = []
        for each in submeshes:
            triangles.append(each.astype(index_type, copy=False))
            rows.append((index_count, each.size))
            index_count += each.size
        return out.add("submeshes", rows)

    submeshes = level(mesh.submeshes)
    lods = [(level(lod.submeshes), lod.error) for lod in mesh.lods]
    refuse_past(schema.MAX_RECORDS, vertex_count, "vertices in one mesh")
    refuse_past(schema.MAX_INDICES, index_count, "indices in one mesh")
    streams = [
        (
            *(out.block(each.data), out.text(each.name), each.semantic, each.format),
            *(each.data.itemsize * each.data.shape[1], each.color_space, each.mapping),
            *(each.scale, each.offset, each.error, 0),
        )
        for each in mesh.streams
    ]
    morphs = [
        (
            *(out.block(each.vertices), out.block(each.positions), out.block(each.normals)),
            *(out.text(each.name), len(each.vertices), each.range),
        )
        for each in mesh.morphs
    ]
    joints = [int(s.data.max()) + 1 for s in mesh.streams if s.semantic is e.Semantic.JOINTS]
    record = (
        out.block(*triangles),
        out.text(mesh.name),
        vertex_count,
        index_count,
        index_type.itemsize,
        max(joints, default=0),
        out.add("streams", streams),
        submeshes,
        out.add("lods", lods),
        out.add("morphs", morphs),
        mesh.bounds,
        write_properties(out, mesh.properties),
        0,
    )
    out.add("meshes", [record])


def _write_image(out: FileBuilder, image: model.Image) -> None:
    levels = [
        (
            each.offset,
            each.row_pitch * each.rows,
            each.width,
            each.height,
            each.row_pitch,
            each.rows,
        )
        for each in image.levels
    ]
    record = (
        NOTHING if image.path else out.block(image.data),
        *(out.text(image.name), out.text(image.path), len(image.data)),
        *(image.container, image.width, image.height, image.color_space),
        *(image.compression, image.dxgi_format, image.vulkan_format, image.opengl_format),
        out.add("levels", levels),
    )
    out.add("images", [record])


def _write_material(out: FileBuilder, material: model.Material) -> None:
    textures = {}
    for name, each in material.maps.items():
        row = (each.image, each.channel, out.text(each.uv_set), each.transform, each.wrap)
        textures[name], _ = out.add("textures", [(*row, each.filter)])
    record = (
        *(out.text(material.name), material.flags, material.base_color, material.alpha),
        *(material.metallic, material.roughness, material.ior, material.specular),
        material.emission,
        *(material.normal_strength, material.occlusion_strength),
        *(material.alpha_mode, material.alpha_cutoff),
        *(out.text(material.color_set), out.text(material.tangent_set)),
        *(optional(textures.get(name)) for name in schema.MAPS),
        write_properties(out, material.properties),
    )
    out.add("materials", [record])


def _write_light(out: FileBuilder, light: model.Light) -> None:
    record = (
        *(out.text(light.name), light.kind, e.LightFlag.SHADOWS * light.shadows),
        *(light.color, light.power, light.radius, light.size, light.angle, light.blend),
        write_properties(out, light.properties),
    )
    out.add("lights", [record])


def _write_clip(out: FileBuilder, clip: model.Clip) -> None:
    tracks = [
        (
            *(each.node, each.motion, each.morph, each.interpolation),
            out.share("times", each.times),
            out.share("values", each.values),
            NOTHING if each.codes is None else out.share("codes", each.codes),
        )
        for each in clip.tracks
    ]
    record = (
        *(out.text(clip.name), clip.duration, clip.frame_rate, clip.first_frame),
        out.add("tracks", tracks),
        out.add("events", [(out.text(each.name), each.time) for each in clip.events]),
    )
    out.add("clips", [record])
