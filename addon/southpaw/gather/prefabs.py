"""Finds the instanced collections that `prefab_dir` turns into files of their own."""

from collections.abc import Sequence
from dataclasses import replace

import bpy

from ..snapshot.scene import Snapshot
from .job import Job
from .links import repeats_children
from .objects.hierarchy import placed_prefabs
from .objects.placements import Placement
from .objects.scope import Scope, instanced_collection


def prefab_collections(job: Job) -> list[bpy.types.Collection]:
    """Lists the collections that the job's own objects instance, without those nested in them."""
    collections = dict.fromkeys(map(instanced_collection, Scope(job).top.rendered))
    return [collection for collection in collections if collection and _stands_alone(collection)]


def with_references(job: Job, snapshot: Snapshot, placements: Sequence[Placement]) -> Snapshot:
    """Gives the nodes their prefabs, and takes from a prefab all that belongs to the level.

    Every level that instances a collection then writes the same bytes for it.
    """
    if job.prefab:
        snapshot = replace(snapshot, name=job.prefab.name, properties={}, active_camera=None)
    if not (placed := placed_prefabs(job, placements)):
        return snapshot
    nodes = list(snapshot.nodes)
    for index, prefab in placed.items():
        nodes[index] = replace(nodes[index], prefab=prefab.path, posed_bounds=prefab.bounds)
    return replace(snapshot, nodes=nodes)


def _stands_alone(collection: bpy.types.Collection) -> bool:
    """Returns whether a collection can be exported apart from its instancer.

    Blender draws metaballs, and the children of a vertex or face instancer, in another way inside
    an instance.
    """
    return not any(
        member.type == "META" or (member.parent and repeats_children(member.parent))
        for member in collection.all_objects
    )
