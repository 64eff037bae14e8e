"""Writes materials and images."""

from collections.abc import Sequence
from operator import attrgetter
from typing import NamedTuple

from .. import model
from ..enums import InputKind
from ..material_inputs import INPUTS, Factor
from ..schema.materials import FIXED_FACTORS, FIXED_MAPS
from .container import NOTHING
from .records import RecordWriter


class _Input(NamedTuple):
    kind: InputKind
    factor: Factor
    map: int | None


class _ExtraTexture(NamedTuple):
    name: str
    map: model.Texture


def write_materials(out: RecordWriter, materials: Sequence[model.Material]) -> None:
    for material in materials:
        textures = {name: out.add_one("textures", found) for name, found in material.maps.items()}
        factors = {
            INPUTS[name].factor: factor if len(factor) > 1 else factor[0]
            for name, factor in zip(FIXED_FACTORS, map(material.factor, FIXED_FACTORS), strict=True)
        }
        maps = {f"{name}_map": textures.get(name) for name in FIXED_MAPS}
        later = (material.factors.keys() - FIXED_FACTORS) | (textures.keys() - FIXED_MAPS)
        inputs = [
            _Input(row.kind, (material.factor(row.name) * 3)[:3], textures.get(row.name))
            for row in sorted(map(INPUTS.__getitem__, later), key=attrgetter("kind"))
        ]
        extra = [_ExtraTexture(*labelled) for labelled in material.extra_maps.items()]
        out.add_one("materials", material, **factors, **maps, inputs=inputs, extra_textures=extra)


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
