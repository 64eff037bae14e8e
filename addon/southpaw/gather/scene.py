"""Reads the whole scene, in the order that its parts depend on each other."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

import bpy
import numpy as np

from ..paw import model
from ..snapshot.scene import Snapshot
from ..space.transform import is_flat
from .borrow.changes import Changes
from .borrow.modes import flush_edited_bones
from .borrow.stage import staged
from .clips.animation import SceneAnimation
from .clips.bone_collections import read_bone_collections
from .deformation import read_deformations
from .job import Job, blender_folder
from .materials import Shading
from .meshes.distance import farthest
from .meshes.library import MeshLibrary, Use
from .meshes.skins import read_skins
from .objects.contents import Content, read_contents
from .objects.hierarchy import Placement, Role, hidden_flags, is_repeated, lay_out
from .objects.lights import Lights
from .objects.losses import warn_of_missing_links
from .objects.properties import read_properties
from .objects.scatters import Scattered, ScatterReader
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
    objects = dict.fromkeys(each.object for each in placements)
    unseen = dict.fromkeys(scope.hidden(objects))

    with staged(job, objects, unseen, scope.top.rendered) as job, Changes() as changes:
        job.evaluate()
        shading, lights = Shading(job), Lights(job)
        library = MeshLibrary(job, shading)
        hidden = hidden_flags(placements)
        drawn = {each.object for each, flag in zip(placements, hidden, strict=True) if not flag}
        scattered = ScatterReader(job, library, lights).read(objects, unseen)
        contents = read_contents(job, objects, drawn, scattered, library, lights)
        holders = _hold_scatters(placements, scattered)
        transforms = read_transforms(job, placements)
        if _free_from_flat_parents(placements, transforms):
            transforms = read_transforms(job, placements)
        meshes, materials = library.finish()
        nodes = _nodes(job, placements, scope, contents, materials)
        bindings = {owner: each.binding for owner, each in contents.items() if each.binding}
        cameras = (n for n, each in enumerate(placements) if each.object == job.scene.camera)
        snapshot = Snapshot(
            name=job.scene.name,
            nodes=nodes,
            skins=read_skins(job, placements, bindings),
            transforms=transforms,
            forward=job.basis.forward,
            unit=job.basis.unit,
            active_camera=next(cameras, None),
            scatters=_scatters(holders, materials),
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
        animation = SceneAnimation(job, placements, snapshot, changes)
        deformations = read_deformations(job, animation, placements, nodes, meshes, bindings)
        snapshot = replace(snapshot, animation=animation.snapshot(), deformations=deformations)
        yield with_references(job, snapshot, placements)


def _hold_scatters(
    placements: list[Placement], scattered: dict[bpy.types.Object, Scattered]
) -> dict[int, Scattered]:
    """Finds the node for each scatter, and adds one where the object's own will not do."""
    holders = {}
    for index, each in enumerate(placements[:]):
        owner = each.object
        if each.role is not Role.OBJECT or owner.instance_type == "COLLECTION":
            continue
        found = scattered.get(owner)
        unseen = not owner.show_instancer_for_render and bool(
            found or owner.is_instancer or owner.particle_systems
        )
        # Within a collection instance, Blender still draws what a repeated child scatters.
        unseen = unseen or (each.frame is not None and is_repeated(owner))
        if unseen:
            placements[index] = replace(each, concealed=True)
        if found and found.in_world:
            placements.append(replace(each, role=Role.ANCHOR, parent=each.frame, rig=None))
        elif found and unseen:
            placements.append(replace(each, role=Role.CARRIER, parent=index, rig=None))
        if found:
            holders[len(placements) - 1 if found.in_world or unseen else index] = found
    return holders


def _free_from_flat_parents(placements: list[Placement], transforms: model.Transforms) -> bool:
    """A constraint can put a child where no local matrix under a parent of zero scale reaches."""
    children = [index for index, each in enumerate(placements) if each.parent != each.frame]
    if not children:
        return False
    above = transforms.world[[placements[index].parent or 0 for index in children]]
    if not (flat := is_flat(above)).any():
        return False
    reached = np.isclose(transforms.local[children] @ above, transforms.world[children], 1e-4, 1e-4)
    lost = np.compress(flat & ~reached.all(axis=(1, 2)), children)
    for index in lost:
        placements[index] = replace(placements[index], parent=placements[index].frame)
    return bool(len(lost))


def _nodes(
    job: Job,
    placements: Sequence[Placement],
    scope: Scope,
    contents: dict[bpy.types.Object, Content],
    materials: dict[Use, tuple[int, ...]],
) -> list[model.Node]:
    nodes = []
    for each, hidden in zip(placements, hidden_flags(placements), strict=True):
        owner = each.object
        if each.role is Role.OBJECT:
            content = contents[owner]
            node = model.Node(
                owner.name,
                each.parent,
                hidden,
                mesh=content.use.mesh if content.use else None,
                materials=materials[content.use] if content.use else (),
                weights=content.weights,
                camera=content.camera,
                light=content.light,
                collections=scope.memberships.get(owner, ()),
                properties=content.properties,
                posed_bounds=content.posed_bounds,
            )
        elif each.segment is not None:
            node = model.Node(each.joint.name, each.parent, hidden, bone=True)
        elif each.role is Role.BONE:
            bones = (owner.data.bones[each.bone], owner.pose.bones[each.bone])
            properties = {k: v for b in bones for k, v in read_properties(b, job.warnings).items()}
            length = bones[0].length * job.basis.unit
            node = model.Node(each.bone, each.parent, hidden, True, length, properties=properties)
        else:
            node = model.Node(f"{owner.name} instances", each.parent, hidden)
        nodes.append(node)
    return nodes


def _scatters(
    holders: dict[int, Scattered], materials: dict[Use, tuple[int, ...]]
) -> list[model.Scatter]:
    return [
        model.Scatter(node, matrices, shown.mesh, materials[shown])
        if isinstance(shown, Use)
        else model.Scatter(node, matrices, light=shown)
        for node in sorted(holders)
        for shown, matrices in holders[node].batches.items()
    ]
