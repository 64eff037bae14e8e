"""Reads the whole scene, in the order that its parts depend on each other."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from ..snapshot.scene import Snapshot
from .borrow.changes import Changes
from .borrow.modes import flush_edited_bones
from .borrow.stage import staged
from .clips.bone_collections import read_bone_collections
from .clips.stillness import may_move
from .job import Job, blender_folder
from .level.physics import read_gravity
from .materials import Shading
from .meshes.distance import farthest
from .meshes.library import MeshLibrary
from .meshes.skins import read_skins
from .objects.cameras import active_camera
from .objects.contents import read_contents
from .objects.hierarchy import hidden_flags, lay_out
from .objects.lights import Lights
from .objects.losses import warn_of_missing_links, warn_of_unbaked_frame
from .objects.nodes import NodeBuilder, hold_scatters
from .objects.properties import read_properties
from .objects.scatters import ScatterReader
from .objects.scope import Scope
from .objects.transforms import read_transforms
from .prefabs import with_references


@contextmanager
def gather(job: Job) -> Iterator[Snapshot]:
    """Borrows the scene until the block ends, and then leaves it as it was, however that is."""
    job.progress(0.0, "Evaluating")
    warn_of_missing_links(job.warnings)
    flush_edited_bones()
    scope = Scope(job)
    placements = lay_out(job, scope)
    objects = dict.fromkeys(placement.object for placement in placements)
    unseen = dict.fromkeys(scope.hidden(objects))
    warn_of_unbaked_frame(job, objects)

    with staged(job, objects, unseen, scope.top.rendered) as job, Changes() as changes:
        job.evaluate()
        shading, lights = Shading(job), Lights(job)
        library = MeshLibrary(job, shading)
        flagged = zip(placements, hidden_flags(placements), strict=True)
        drawn = {placement.object for placement, is_hidden in flagged if not is_hidden}
        scattered = ScatterReader(job, scope, library, lights).read(placements, unseen)
        scattering = {placements[index].object for index in scattered}
        contents = read_contents(job, objects, drawn, scattering, library, lights)
        holders = hold_scatters(placements, scattered)
        transforms = read_transforms(job, placements)
        meshes, materials = library.finish()
        builder = NodeBuilder(job, scope, placements, contents, holders, materials)
        nodes, camera = builder.nodes(), active_camera(job)
        object_nodes = builder.finder.first_nodes()
        bindings = {
            owner: content.binding for owner, content in contents.items() if content.binding
        }
        snapshot = Snapshot(
            name=job.scene.name,
            nodes=nodes,
            skins=read_skins(job, placements, bindings),
            transforms=transforms,
            forward=job.basis.forward,
            unit=job.basis.unit,
            active_camera=object_nodes.get(camera.session_uid) if camera else None,
            scatters=builder.scatters(),
            splines=builder.outlines.splines(),
            points=builder.outlines.points(),
            object_nodes=object_nodes,
            gravity=read_gravity(job),
            lights=lights.records,
            collections=scope.records,
            bone_collections=read_bone_collections(placements),
            meshes=meshes,
            farthest=farthest,
            blender_folder=blender_folder(),
            materials=shading.materials,
            world=shading.world(),
            images=shading.images,
            properties=read_properties(job.scene, job.warnings, "scene"),
        )
        snapshot = shading.finish(snapshot, placements)
        moves = may_move(job, objects)
        if moves or bindings or any(node.weights for node in nodes):
            # A scene in which nothing moves or deforms need not wait for these imports.
            from .clips.animation import SceneAnimation
            from .deformation import read_deformations
            from .level.motion import warn_of_moving_level_data

            animation = SceneAnimation(job, placements, snapshot, shading, changes, moves)
            warn_of_moving_level_data(job, animation, placements, nodes, builder.physics.owners)
            deformations = read_deformations(job, animation, placements, nodes, meshes, bindings)
            snapshot = replace(snapshot, animation=animation.snapshot(), deformations=deformations)
        yield with_references(job, snapshot, placements)
