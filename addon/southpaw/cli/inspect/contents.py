"""What a .paw file holds, as the plain values that `southpaw inspect --json` prints.

The tables of the first release show chosen attributes. Every later field is shown as the schema
has it, so a new table needs no line here.
"""

import json
from collections import Counter
from dataclasses import asdict
from enum import Enum
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from ...paw import schema
from ...paw.enums import Semantic
from ...paw.fields import Bits, Block, Field, Ref, Span
from ...paw.read.draws import draws
from ...paw.read.meshes import Mesh
from ...paw.read.records import Record, views
from ...paw.read.scene import Scene, load
from ...paw.read.tables import Tables

Values = dict[str, Any]

_CHOSEN = {
    "info": "name unit bounds camera properties",
    "nodes": "name parent mesh materials camera light local world properties",
    "scatters": "node mesh light",
    "collections": "name parent properties",
    "meshes": "name vertex_count index_size bounds streams morphs lods properties",
    "streams": "semantic name format color_space",
    "morphs": "name count range",
    "lods": "error",
    "skins": "armature",
    "cameras": "name node kind fit lens sensor shift aspect clip_range view",
    "lights": "name kind color power radius size angle blend",
    "materials": (
        "name base_color alpha metallic roughness ior specular emission alpha_mode maps properties"
    ),
    "images": "name path container compression color_space width height file_size",
    "clips": "name duration frame_rate events",
    "events": "name time",
    "textures": "image channel uv_set",
}

_LISTED = [
    *("nodes", "scatters", "collections", "meshes", "skins", "cameras", "lights", "materials"),
    *("images", "clips", "bone_collections"),
]
"""These tables have a list of their own, and are given by index. Others lie inside their owner."""

_COUNTED = {"curve_controls", "curve_points", "points"}
"""Like blocks and arrays of plain numbers, these records are too many to print."""

_SHARES = {
    "nodes": ("nodes", "collections", "memberships", "slots"),
    "instances": ("scatters", "instances"),
    "skins": ("skins", "joints"),
    "cameras and targets": ("cameras", "projections", "targets"),
    "clips": ("clips", "tracks", "value_tracks", "times", "values", "codes", "events"),
    "physics": (
        "node_physics",
        "bodies",
        "body_joints",
        "colliders",
        "collision_meshes",
        "collision_positions",
        "collision_indices",
    ),
    "curves and points": ("node_curves", "curves", "curve_controls", "curve_points", "points"),
    "names and properties": ("texts", "properties", "numbers"),
}
_STREAMS = {
    Semantic.POSITION: "positions",
    Semantic.NORMAL: "normals",
    Semantic.TANGENT: "tangents",
    Semantic.UV: "UVs",
    Semantic.COLOR: "colours",
    Semantic.JOINTS: "skins",
    Semantic.WEIGHTS: "skins",
}


def contents(path: Path) -> Values:
    """Describes one file. It names its prefabs, and does not open them."""
    with load(path) as scene:
        data, records = scene.tables["file"], _records(scene)
        drawn = [draw for draw in draws(scene.pose()) if not draw.shadow_only]
        return {
            "file": str(path),
            "size": len(data),
            "version": int(data[: schema.HEADER.itemsize].view(schema.HEADER)["version"][0]),
            **_attributes(scene.info),
            "forward": "-y" if scene.info.forward else "+y",
            "triangles": sum(
                records["meshes"][draw.mesh.index]["triangles"] * draw.count for draw in drawn
            ),
            "targets": [
                {**asdict(target), "transpose": target.transpose} for target in scene.targets
            ],
            **records,
            "bytes": _bytes(scene.tables),
        }


def as_json(found: Values) -> str:
    """Writes null for NaN and infinity, which JSON lacks."""
    finite = json.loads(json.dumps(found), parse_constant=lambda name: None)
    return json.dumps(finite, indent=2)


def _records(scene: Scene) -> dict[str, list[Values]]:
    records = {table: list(map(_attributes, views(scene.tables, table))) for table in _LISTED}
    for mesh, values in zip(scene.meshes, records["meshes"], strict=True):
        values |= {"triangles": len(mesh.triangles()), "bytes": _mesh_bytes(mesh)}
    for table, span in (("scatters", "instances"), ("skins", "joints"), ("clips", "tracks")):
        for count, values in zip(scene.tables[table][span]["count"], records[table], strict=True):
            values[span] = int(count)
    return records


def _attributes(record: Record) -> Values:
    return {
        name: len(getattr(record, name)) if is_counted else _plain(getattr(record, name))
        for name, is_counted in _shown(record.table).items()
    }


@cache
def _shown(table: str) -> dict[str, bool]:
    """Returns the attributes to show of a table's records, each with whether it is only counted."""
    own = schema.TABLES[table].fields
    later = [field for part in schema.PARALLEL_TABLES[table] for field in part.fields]
    shown = dict.fromkeys(_CHOSEN.get(table, "").split(), False)
    for field in (*own, *later):
        if isinstance(field.kind, Bits):
            shown |= dict.fromkeys(field.kind.by_name, False)
        elif field.name != "reserved" and (table not in _CHOSEN or field in later):
            shown[field.name] = _is_bulk(field)
    return shown


def _is_bulk(field: Field) -> bool:
    if not isinstance(field.kind, Span):
        return isinstance(field.kind, Block)
    table = schema.TABLES[field.kind.table]
    return table.name in _COUNTED or (table.packed and not isinstance(table.fields[0].kind, Ref))


def _plain(value: object) -> object:
    match value:
        case np.ndarray():
            return value.tolist()
        case list():
            return list(map(_plain, value))
        case dict():
            return {key: _plain(member) for key, member in value.items()}
        case Enum():
            return value.name.lower()
        case Record(table=table):
            return value.index if table in _LISTED else _attributes(value)
    return value


def _mesh_bytes(mesh: Mesh) -> int:
    blocks = [mesh.indices, *(stream.data for stream in (*mesh.streams, *mesh.attributes))]
    for morph in mesh.morphs:
        blocks += [morph.vertices, morph.positions, morph.normals]
    return sum(block.nbytes for block in blocks)


def _bytes(tables: Tables) -> dict[str, int]:
    """Returns the shares of the file, largest first. They add up to its size."""
    shares: Counter[str] = Counter()
    streams, morphs = tables["streams"], tables["morphs"]
    for semantic, name in _STREAMS.items():
        shares[name] += int(streams["data"]["size"][streams["semantic"] == semantic].sum())
    shares["indices"] = int(tables["meshes"]["indices"]["size"].sum())
    for name in ("images", "attributes"):
        shares[name] = int(tables[name]["data"]["size"].sum())
    for block in ("vertices", "positions", "normals"):
        shares["morphs"] += int(morphs[block]["size"].sum())
    for name, members in _SHARES.items():
        shares[name] += sum(tables[table].nbytes for table in members)
    shares["other"] = len(tables["file"]) - shares.total()
    return dict((+shares).most_common())
