"""Animation: actions, NLA tracks or the timeline as clips."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import chain

import bpy

from ...cook.clips.shapes import Shapes
from ...paw import model
from ...snapshot.meshes import CornerMesh
from ..job import Job
from ..objects.hierarchy import Placement
from ..versions import action_slots
from .cast import Cast
from .dependencies import Geometry, Graph, Part, lattice_parent, plays_by_itself
from .losses import Effects, lost_to_time, warn
from .plans import Plan, Planner
from .reader import ClipReader
from .unplayed import warn_of_actions, warn_of_timeline
from .users import Users


def read_clips(
    job: Job,
    placements: Sequence[Placement],
    still: model.Document,
    meshes: Sequence[CornerMesh],
    animated: dict[bpy.types.ID, bpy.types.ID],
) -> list[model.Clip]:
    """The clips that the options ask for, with a warning for any animation that is in none."""
    if job.options.clips == "none":
        return []
    objects = dict.fromkeys(each.object for each in placements)
    modified = [each for each in objects if each.modifiers or lattice_parent(each)]
    users, physics = Users(job.scene, objects, animated), _physics(job.scene)
    lost, on_timeline = list(lost_to_time(job.scene, modified)), job.options.clips == "scene"
    recordings = bpy.data.cache_files or bpy.data.movieclips
    playing = any(map(action_slots, bpy.data.actions)) or any(map(plays_by_itself, users.animated))
    if not (playing or recordings or physics or on_timeline or lost):
        return []

    cast = Cast(job, placements, still.nodes, still.transforms)
    sources = {each: users.sources(each) for each in modified}
    graph = Graph(job.scene, _roots(cast, users, sources), physics if on_timeline else [])
    owners = [block for block in users.animated if block in graph.inputs]
    timed = [e for e in graph.inputs if not isinstance(e, Geometry) and plays_by_itself(e)]
    if graph.physics and job.scene in graph.inputs:
        timed.append(job.scene)
    planner, clips = Planner(job.scene, owners), []
    if plans := _plans(cast, planner):
        shapes = partial(_shapes, cast, still, meshes)
        clips = ClipReader(cast, graph, shapes, plans, timed).read()

    effects = Effects(users, graph, plans, timed)
    scattering = dict.fromkeys(placements[each.node].object for each in still.scatters)
    found = effects.lost_values(), effects.lost_shapes(sources), effects.lost_instances(scattering)
    warn(job, chain(*found, lost, effects.followers(owner for owner, _ in lost)))
    if not on_timeline:
        warn_of_actions(job, graph, planner, plans, users.animated)
        warn_of_timeline(cast, [] if clips else graph.downstream(timed), physics)
    return clips


def _roots(
    cast: Cast, users: Users, sources: Mapping[bpy.types.Object, list[bpy.types.Object]]
) -> Iterator[Part]:
    """All whose changes would show in the file, whether or not a track can hold them."""
    for block, nodes in cast.shown_by.items():
        yield block
        if block.id_type != "OBJECT":
            yield from (cast.placements[node].object for node in nodes)
    for owner, scattered in sources.items():
        yield from map(Geometry, (owner, *scattered))
    yield from (e for e in users.animated if e not in cast.shown_by and users.subjects(e))


def _plans(cast: Cast, planner: Planner) -> list[Plan]:
    if cast.job.options.clips == "scene":
        return [planner.timeline()]
    if cast.job.options.clips == "nla":
        cast.rest_channels(planner.every_use())
        return planner.by_track()
    wearers = [e for e in cast.shown_by if e.id_type == "KEY" or getattr(e, "pose", None)]
    plans = planner.by_action(wearers)
    cast.rest_channels(cue for plan in plans for cue in plan.cues)
    return plans


def _shapes(cast: Cast, still: model.Document, meshes: Sequence[CornerMesh]) -> Shapes:
    basis, bones = cast.job.basis, ((n, e) for n, e in enumerate(cast.placements) if e.bone)
    lengths = {node: e.object.data.bones[e.bone].length * basis.unit for node, e in bones}
    return Shapes(still, meshes, basis, lengths)


def _physics(scene: bpy.types.Scene) -> list[Part]:
    """The rigid bodies, their joints and the force fields, if the scene simulates any."""
    world = scene.rigidbody_world
    if not (world and world.enabled and world.collection and world.collection.all_objects):
        return []
    joints = world.constraints.all_objects if world.constraints else ()
    fields = (each for each in scene.objects if each.field and each.field.type != "NONE")
    return [*map(Geometry, world.collection.all_objects), *joints, *fields]
