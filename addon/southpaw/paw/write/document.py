"""Writes a `Document` as a .paw file."""

from typing import BinaryIO

from ...arrays import Floats
from ...space.targets import TARGETS
from .. import model
from ..enums import Forward, Packing, Winding
from .materials import write_image, write_materials
from .meshes import write_meshes
from .nodes import write_nodes
from .records import RecordWriter


def write(document: model.Document, file: BinaryIO) -> int:
    """Writes to a new, seekable file. Returns its size."""
    out = RecordWriter(file)
    out.object_nodes = document.object_nodes
    write_meshes(out, document.meshes)
    for image in document.images:
        write_image(out, image)
        del image  # This frees it before the next one is read.
    write_materials(out, document.materials)
    out.add("lights", document.lights)
    out.add("clips", document.clips)
    out.add("collections", document.collections)
    out.add("bone_collections", document.bone_collections)
    _write_targets(out)
    _write_info(out, document, bounds=write_nodes(out, document))
    return out.finish()


def _write_targets(out: RecordWriter) -> None:
    targets = list(TARGETS.values())
    out.add(
        "targets",
        targets,
        packing=[Packing[target.packing.upper()] for target in targets],
        front_face=[Winding[target.front_face.upper()] for target in targets],
    )


def _write_info(out: RecordWriter, document: model.Document, bounds: Floats) -> None:
    camera_nodes = [index for index, node in enumerate(document.nodes) if node.camera]
    active = document.active_camera
    out.add_one(
        "info",
        document,
        forward=Forward.POSITIVE_Y if document.forward == "+y" else Forward.NEGATIVE_Y,
        camera=camera_nodes.index(active) if active in camera_nodes else None,
        bounds=bounds,
        world_color=document.world.color,
        environment=document.world.environment,
        environment_matrix=document.world.environment_matrix,
    )
