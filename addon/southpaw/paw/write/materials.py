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
    map: model.Texture | None


class _ExtraTexture(NamedTuple):
    name: str
    map: model.Texture


def write_materials(out: RecordWriter, materials: Sequence[model.Material]) -> None:
    columns: dict[str, list[object]] = {}
    for row in map(INPUTS.__getitem__, FIXED_FACTORS):
        factors = (material.factors.get(row.name, row.default) for material in materials)
        columns[row.factor] = [factor if row.default[1:] else factor[0] for factor in factors]
    for name in FIXED_MAPS:
        columns[f"{name}_map"] = [material.maps.get(name) for material in materials]
    extra = [[*map(_ExtraTexture._make, material.extra_maps.items())] for material in materials]
    inputs = list(map(_later_inputs, materials))
    out.add("materials", materials, **columns, inputs=inputs, extra_textures=extra)


def _later_inputs(material: model.Material) -> list[_Input]:
    """Lists the inputs that the released record of a material has no field for."""
    later = (material.factors.keys() - FIXED_FACTORS) | (material.maps.keys() - FIXED_MAPS)
    return [
        _Input(row.kind, (material.factor(row.name) * 3)[:3], material.maps.get(row.name))
        for row in sorted(map(INPUTS.__getitem__, later), key=attrgetter("kind"))
    ]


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
