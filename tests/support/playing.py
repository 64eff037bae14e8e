"""Uses rigs, layers, root motion, values and curves on a file that loads but may be damaged."""

import contextlib
from functools import partial

import numpy as np

import southpaw


def play_everything(data):
    """Any failure but a southpaw.Error comes through."""
    scene = southpaw.load(data)
    tops = [None, *(skin.armature for skin in scene.skins[:1]), *scene.nodes[1:2]]
    uses = [partial(_layer, scene, scene.rig(top), clip) for top in tops for clip in scene.clips]
    uses += [partial(_time, scene, clip) for clip in scene.clips]
    uses += [partial(_follow, curve) for curve in scene.curves]
    with np.errstate(all="ignore"):
        for use in uses:
            with contextlib.suppress(southpaw.Error):
                use()


def _layer(scene, rig, clip):
    pose = rig.pose().layer(clip, 0.3, 0.5, rig.clip_mask(clip))
    pose = pose.add(clip, 1, 0.5, reference=rig.pose(clip)).placed(np.identity(4))
    for node in rig.nodes:
        southpaw.in_frustum(pose.bounds(node), np.identity(4), "vulkan")
    scene.world_triangles(pose)
    rig.subtree_mask(rig.nodes[0]) if rig.nodes else None
    rig.collection_mask("Upper")


def _time(scene, clip):
    for track in clip.value_tracks:
        scene.pose(clip, 0.5).value(track.record, track.name, custom=track.custom)
    for loop in (False, True):
        clip.time(7, loop), clip.root_motion(-1, 7, loop=loop), clip.events_between(-1, 7, loop)


def _follow(curve):
    for distance in (-1, 2, 100):
        curve.point(distance), curve.direction(distance)
