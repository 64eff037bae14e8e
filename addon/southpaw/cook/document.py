"""Cooks a snapshot into the document that the writer takes."""

from dataclasses import fields

from ..options import Options
from ..paw.model import Document, SceneGraph
from ..report import Progress, Warnings
from ..snapshot.scene import Snapshot
from ..space.basis import Basis
from .curves import cook_curves
from .meshes.deformation import with_deformation_morphs
from .meshes.indexed import cook_meshes
from .moved_bakes import warn_of_moved_bakes
from .skins import bind_skins
from .textures import CookedTextures


def cook_document(
    snapshot: Snapshot,
    textures: CookedTextures,
    options: Options,
    warnings: Warnings,
    progress: Progress,
) -> Document:
    """Call it while the scene is still borrowed, since fitting keys asks for more samples."""
    snapshot, weight_tracks = with_deformation_morphs(snapshot, warnings)
    clips = []
    if snapshot.animation:
        from .clips import cook_clips  # A still scene need not wait for this import.

        clips = cook_clips(snapshot, options.clip_error, warnings, weight_tracks)
    progress(0.7, "Building meshes")
    scene_graph = {field.name: getattr(snapshot, field.name) for field in fields(SceneGraph)}
    scene_graph["nodes"] = bind_skins(snapshot, snapshot.nodes, clips)
    warn_of_moved_bakes(snapshot.baked_in_place, scene_graph["nodes"], clips, warnings)
    document = Document(
        **scene_graph,
        meshes=cook_meshes(snapshot.meshes, Basis(snapshot.forward, snapshot.unit), warnings),
        materials=textures.materials,
        world=textures.world,
        images=textures.images,
        clips=clips,
        curves=cook_curves(snapshot.splines) if snapshot.splines else None,
    )
    if options.optimize or options.compact or options.lods:
        from .meshes.finishing import finish_meshes  # This import outlasts a small export.

        document = finish_meshes(document, snapshot, options, warnings)
    return document
