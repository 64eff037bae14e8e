"""Makes the file of `meshes=False`, which holds only nodes and clips."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from ...options import Options
from ...paw import model
from ...paw.enums import Format, Motion, Semantic, ValueOwner
from ...paw.track_kinds import TRACK_KINDS, Holder
from ...report import Code

CLIP_CODES = {
    Code.APPROXIMATE_CLIP,
    Code.BLOCKED_SCRIPT,
    Code.INVALID_NUMBER,
    Code.MISSING_LIBRARY,
    Code.UNSUPPORTED_ANIMATION,
    Code.UNSUPPORTED_PROPERTY,
}
"""The warnings that concern such a file."""

_NO_POINTS = np.zeros((0, 3), np.float32)


def without_surfaces(options: Options) -> Options:
    """Switches off the work that such a file has no use for.

    Meshes are still read, since how far they reach decides how exact a track must be.
    """
    return replace(
        options,
        bake="none",
        textures="none",
        tangents="never",
        optimize=False,
        compact=False,
        lods=0,
        prefab_dir="",
    )


def clips_only(document: model.Document) -> model.Document:
    """Drops all but nodes and clips, and the names of what the clips animate.

    A clip finds its morphs, materials and lights in another file by those names.
    """
    nodes, clips = document.nodes, document.clips
    tracks = [track for clip in clips for track in clip.tracks]
    morphed = {track.node for track in tracks if track.motion is Motion.WEIGHT}
    lit = {track.node for track in tracks if TRACK_KINDS[track.motion].holder is Holder.DATA}

    value_tracks = [track for clip in clips for track in clip.value_tracks]
    camera_nodes = [index for index, node in enumerate(nodes) if node.camera]

    def renumbered(kind: ValueOwner, others: Iterable[int | None] = ()) -> dict[int | None, int]:
        owners = {*others, *(track.owner for track in value_tracks if track.owner_kind is kind)}
        kept = sorted(owner for owner in owners if owner is not None)
        return {old: new for new, old in enumerate(kept)}

    meshes = renumbered(ValueOwner.MESH, (nodes[node].mesh for node in morphed))
    lights = renumbered(ValueOwner.LIGHT, (nodes[node].light for node in lit))
    materials = renumbered(ValueOwner.MATERIAL)
    zooming = (camera for camera, node in enumerate(camera_nodes) if node in lit)
    cameras = renumbered(ValueOwner.CAMERA, zooming)
    with_cameras = {node for camera, node in enumerate(camera_nodes) if camera in cameras}
    numbers = {
        ValueOwner.MESH: meshes,
        ValueOwner.LIGHT: lights,
        ValueOwner.MATERIAL: materials,
        ValueOwner.CAMERA: cameras,
    }

    def bare_node(index: int, node: model.Node) -> model.Node:
        bare = model.Node(
            node.name, node.parent, node.hidden, node.bone, node.length, properties=node.properties
        )
        if index in morphed:
            return replace(bare, mesh=meshes[node.mesh], weights=node.weights)
        if index in with_cameras:
            return replace(bare, camera=node.camera, camera_settings=node.camera_settings)
        return replace(bare, light=lights.get(node.light)) if index in lit else bare

    def renumbered_track(track: model.ValueTrack) -> model.ValueTrack:
        return replace(track, owner=numbers.get(track.owner_kind, {}).get(track.owner, track.owner))

    return model.Document(
        name=document.name,
        nodes=[bare_node(index, node) for index, node in enumerate(nodes)],
        transforms=document.transforms,
        forward=document.forward,
        unit=document.unit,
        bone_collections=document.bone_collections,
        properties=document.properties,
        meshes=[_emptied(mesh) for index, mesh in enumerate(document.meshes) if index in meshes],
        lights=[light for index, light in enumerate(document.lights) if index in lights],
        materials=[
            material for index, material in enumerate(document.materials) if index in materials
        ],
        world=model.World(document.world.color),
        clips=[
            replace(clip, value_tracks=list(map(renumbered_track, clip.value_tracks)))
            for clip in clips
        ],
    )


def _emptied(mesh: model.Mesh) -> model.Mesh:
    vertices = np.zeros(0, np.uint32)
    morphs = [
        model.Morph(morph.name, vertices, _NO_POINTS, _NO_POINTS, morph.range)
        for morph in mesh.morphs
    ]
    positions = model.Stream(Semantic.POSITION, Format.FLOAT32X3, _NO_POINTS)
    return model.Mesh(
        mesh.name, [positions], (), np.zeros((2, 3)), morphs=morphs, properties=mesh.properties
    )
