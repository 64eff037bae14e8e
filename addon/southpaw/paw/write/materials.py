"""Writes materials and images."""

from collections.abc import Sequence

from .. import model, schema
from .container import NOTHING
from .records import RecordWriter


def write_materials(out: RecordWriter, materials: Sequence[model.Material]) -> None:
    for material in materials:
        textures = {name: out.add_one("textures", found) for name, found in material.maps.items()}
        maps = {f"{name}_map": textures.get(name) for name in schema.MAPS}
        out.add_one("materials", material, **maps)


def write_image(out: RecordWriter, image: model.Image) -> None:
    """An image that has a `path` is not embedded."""
    sizes = [level.row_pitch * level.rows for level in image.levels]
    out.add_one(
        "images",
        image,
        data=NOTHING if image.path else image.data,
        file_size=len(image.data),
        levels=out.add("levels", image.levels, size=sizes),
    )
