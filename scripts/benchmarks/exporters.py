"""Each exporter, set to write triangles, evaluated meshes, cameras, lights, images and clips."""

import json
import subprocess
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import bpy
import numpy as np

import southpaw
from southpaw.paw import schema

Options = Mapping[str, Any]
"""Southpaw's options, which the others match as far as they can."""

_UNBAKED = {"bake": "none"}
"""No other exporter bakes materials."""


def _southpaw(folder: Path, options: Options) -> None:
    southpaw.export(folder / "scene.paw", **{**_UNBAKED, **options})


def _operator(folder: Path, options: Options) -> None:
    if "southpaw" not in dir(bpy.ops.export_scene):
        southpaw.register()
    bpy.ops.export_scene.southpaw(filepath=str(folder / "scene.paw"), **{**_UNBAKED, **options})


def _gltf(folder: Path, options: Options) -> None:
    bpy.ops.export_scene.gltf(
        filepath=str(folder / "scene.glb"),
        use_active_scene=True,
        export_apply=True,
        export_gn_mesh=True,
        export_cameras=True,
        export_lights=True,
        export_extras=True,
        export_influence_nb=8,
        export_tangents=options.get("tangents") == "always",
    )


def _gltfpack(folder: Path, options: Options) -> None:
    """It keeps names, materials and properties, as Southpaw does, and compresses no further."""
    _gltf(folder, options)
    command = ["gltfpack", "-i", "scene.glb", "-o", "packed.glb", "-kn", "-km", "-ke"]
    subprocess.run(command, cwd=folder, check=True)
    (folder / "scene.glb").unlink()


def _fbx(folder: Path, options: Options) -> None:
    bpy.ops.export_scene.fbx(
        filepath=str(folder / "scene.fbx"),
        use_triangles=True,
        use_tspace=options.get("tangents") == "always",
        use_custom_props=True,
        add_leaf_bones=False,
        bake_anim=bool(bpy.data.actions),
        bake_anim_use_nla_strips=False,
        path_mode="COPY",
        embed_textures=True,
    )


def _usd(folder: Path, options: Options) -> None:
    bpy.ops.wm.usd_export(
        filepath=str(folder / "scene.usdc"),
        triangulate_meshes=True,
        use_instancing=True,
        export_animation=bool(bpy.data.actions),
        convert_world_material=False,
    )


def _obj(folder: Path, options: Options) -> None:
    bpy.ops.wm.obj_export(
        filepath=str(folder / "scene.obj"), export_triangulated_mesh=True, path_mode="COPY"
    )


def _alembic(folder: Path, options: Options) -> None:
    bpy.ops.wm.alembic_export(filepath=str(folder / "scene.abc"), as_background_job=False)


def _animated_usd(folder: Path, options: Options) -> None:
    bpy.ops.wm.usd_export(filepath=str(folder / "scene.usdc"), export_animation=True)


EXPORTERS: dict[str, Callable[[Path, Options], None]] = {
    "southpaw": _southpaw,
    "operator": _operator,
    "gltf": _gltf,
    "gltfpack": _gltfpack,
    "fbx": _fbx,
    "usd": _usd,
    "obj": _obj,
    "alembic": _alembic,
    "animated_usd": _animated_usd,
}


def clip_bytes(folder: Path) -> int:
    """What the keys, and the records that describe them, take in a .paw or a .glb."""
    if (folder / "scene.paw").exists():
        return _paw_clip_bytes(folder / "scene.paw")
    return _glb_clip_bytes(folder / "scene.glb") if (folder / "scene.glb").exists() else 0


def _paw_clip_bytes(path: Path) -> int:
    count = np.fromfile(path, schema.HEADER, 1)["table_count"][0]
    entries = np.fromfile(path, schema.ENTRY, count, offset=schema.HEADER.itemsize)
    names = ("clips", "tracks", "events", "times", "values", "codes")
    entries = entries[np.isin(entries["tag"], [schema.TABLES[name].tag for name in names])]
    return int(entries["record_size"] @ entries["count"])


def _glb_clip_bytes(path: Path) -> int:
    with path.open("rb") as file:
        gltf = json.loads(file.read(int.from_bytes(file.read(20)[12:16], "little")))
    if "animations" not in gltf:
        return 0
    samplers = [sampler for clip in gltf["animations"] for sampler in clip["samplers"]]
    used = {sampler[side] for sampler in samplers for side in ("input", "output")}
    accessors = [gltf["accessors"][index] for index in used]
    views = [
        gltf["bufferViews"][index] for index in {accessor["bufferView"] for accessor in accessors}
    ]
    records = json.dumps([gltf["animations"], accessors, views], separators=(",", ":"))
    return len(records) + sum(view["byteLength"] for view in views)
