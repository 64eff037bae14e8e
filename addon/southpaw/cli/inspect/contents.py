"""What a .paw file holds, as the plain values that `southpaw inspect --json` prints."""

import json
from collections import Counter
from dataclasses import asdict
from enum import Enum
from pathlib import Path
from typing import Any

import numpy as np

from ...paw import schema
from ...paw.enums import Semantic
from ...paw.read.records import Record
from ...paw.read.scene import Scene, load
from ...paw.read.tables import Tables

_FIELDS = {
    "nodes": "name parent bone hidden mirrored mesh materials camera light local world properties",
    "scatters": "node mesh light mirrored",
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
"""The attributes that are shown of each kind of record."""

_NESTED = {"streams", "morphs", "lods", "events", "textures"}
"""Records that are shown inside their owner. Others have a list, and are given by index."""

_GROUPS = {
    "nodes": ("nodes", "collections", "memberships", "slots"),
    "instances": ("scatters", "instances"),
    "skins": ("skins", "joints"),
    "cameras and targets": ("cameras", "projections", "targets"),
    "clips": ("clips", "tracks", "times", "values", "codes", "events"),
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


def contents(path: Path) -> dict[str, Any]:
    with load(path) as scene:
        triangles = [len(mesh.triangles()) for mesh in scene.meshes]
        drawn = [(draw.mesh.index, draw.scatter) for draw in scene.draws()]
        return {
            "file": str(path),
            "size": len(scene.tables["file"]),
            "version": schema.VERSION,
            **_attributes(scene.info, "name unit bounds camera properties"),
            "forward": "-y" if scene.info.forward else "+y",
            "triangles": sum(
                triangles[i] * (len(each.instances) if each else 1) for i, each in drawn
            ),
            "targets": [{**asdict(each), "transpose": each.transpose} for each in scene.targets],
            **_records(scene, triangles),
            "bytes": _bytes(scene.tables),
        }


def as_json(found: dict[str, Any]) -> str:
    """Writes null for NaN and infinity, which JSON lacks."""
    finite = json.loads(json.dumps(found), parse_constant=lambda name: None)
    return json.dumps(finite, indent=2)


def _records(scene: Scene, triangles: list[int]) -> dict[str, list[dict[str, Any]]]:
    extras: dict[str, Any] = {
        "scatters": lambda scatter: {"instances": len(scatter.instances)},
        "meshes": lambda mesh: {"triangles": triangles[mesh.index], "bytes": _mesh_bytes(mesh)},
        "skins": lambda skin: {"joints": len(skin.joints)},
        "clips": lambda clip: {"tracks": len(clip.tracks)},
    }
    return {
        table: [
            _attributes(each, names) | (extras[table](each) if table in extras else {})
            for each in getattr(scene, table)
        ]
        for table, names in _FIELDS.items()
        if table not in _NESTED
    }


def _attributes(record: Record, names: str) -> dict[str, Any]:
    return {name: _plain(getattr(record, name)) for name in names.split()}


def _plain(value: Any) -> Any:
    match value:
        case np.ndarray():
            return value.tolist()
        case list():
            return [_plain(each) for each in value]
        case dict():
            return {key: _plain(each) for key, each in value.items()}
        case Enum():
            return value.name.lower()
        case Record(table=table):
            return _attributes(value, _FIELDS[table]) if table in _NESTED else value.index
    return value


def _mesh_bytes(mesh: Any) -> int:
    blocks = [mesh.indices, *(stream.data for stream in mesh.streams)]
    blocks += [b for each in mesh.morphs for b in (each.vertices, each.positions, each.normals)]
    return sum(block.nbytes for block in blocks)


def _bytes(tables: Tables) -> dict[str, int]:
    """Shares of the file, largest first. They add up to its size."""
    shares: Counter[str] = Counter()
    streams, morphs = tables["streams"], tables["morphs"]
    for semantic, name in _STREAMS.items():
        shares[name] += int(streams["data"]["size"][streams["semantic"] == semantic].sum())
    shares["indices"] = int(tables["meshes"]["indices"]["size"].sum())
    shares["images"] = int(tables["images"]["data"]["size"].sum())
    for block in ("vertices", "positions", "normals"):
        shares["morphs"] += int(morphs[block]["size"].sum())
    for name, members in _GROUPS.items():
        shares[name] += sum(tables[table].nbytes for table in members)
    shares["other"] = len(tables["file"]) - shares.total()
    return dict((+shares).most_common())
