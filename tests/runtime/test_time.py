"""Loops, events, root motion and animated values in both readers, against arithmetic."""

import math
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from numpy.testing import assert_allclose

import southpaw
from southpaw.paw import model
from southpaw.paw.enums import ValueOwner
from support import damage
from support.documents import clips as sample_clips
from support.documents import file_of
from support.format import document, encoded, matrix
from support.header import Opened

pytestmark = pytest.mark.host

EVENTS = [model.Event("start", 0), model.Event("step", 0.5), model.Event("end", 2)]


def close(actual, expected):
    assert_allclose(actual, expected, atol=2e-5)


def opened(c, **more):
    """Returns a file with a clip of two seconds, and that clip in C and in Python."""
    nodes = [model.Node("Rig"), model.Node("Stage"), model.Node("Other", 1)]
    file = Opened(c, encoded(document(nodes, clips=[model.Clip("Walk", 2, 24, 0, [], **more)])))
    return file, c.find_clip(file.scene, "Walk"), file.paw.clip("Walk")


@pytest.mark.parametrize("loops", [False, True])
@pytest.mark.parametrize(
    ("seconds", "held", "wrapped"),
    [(-0.5, 0, 1.5), (0.5, 0.5, 0.5), (2, 2, 0), (1e7 + 0.25, 2, 0.25)],
)
def test_time_wraps_in_a_loop_and_holds_otherwise(c, loops, seconds, held, wrapped):
    file, pointer, clip = opened(c, loops=loops)
    assert c.clip_loops(file.scene, pointer) == loops
    assert (
        c.clip_time(pointer, seconds, loops) == clip.time(seconds) == (wrapped if loops else held)
    )
    assert clip.time(seconds, loop=True) == wrapped


def passed(c, start, end, loop):
    file, pointer, clip = opened(c, events=EVENTS)
    found = np.zeros((100, 2))
    found = found[: c.list_events(found, file.scene, pointer, start, end, loop)]
    names = [event.name for event in clip.events_between(start, end, loop)]
    assert [EVENTS[int(index)].name for index in found[:, 0]] == names
    return list(zip(names, found[:, 1].tolist(), strict=True))


@pytest.mark.parametrize(
    ("start", "end", "loop", "expected"),
    [
        (0, 0.5, False, [("start", 0)]),
        (0.5, 9, False, [("step", 0.5), ("end", 2)]),
        (2.1, 9, False, []),
        (1, 1, True, []),
        (1.9, 2.6, True, [("end", 2), ("start", 2), ("step", 2.5)]),
        (2.6, 1.9, True, [("step", 2.5), ("start", 2), ("end", 2)]),
        (-1.6, -1.4, True, [("step", -1.5)]),
    ],
)
def test_the_events_between_two_times(c, start, end, loop, expected):
    assert passed(c, start, end, loop) == expected


def test_each_event_is_passed_once_however_time_is_cut_into_frames(c):
    whole = passed(c, 0.25, 8.25, True)
    frames = [0.25, 0.5, 2, 2, 3.9, 4, 8.25]
    assert len(whole) == 12
    assert [event for frame in pairwise(frames) for event in passed(c, *frame, True)] == whole


def about_y(angle, pivot):
    turn = matrix(turn=angle)[np.ix_([1, 2, 0, 3], [1, 2, 0, 3])]
    return matrix((-pivot[0], 0, -pivot[1])) @ turn @ matrix((pivot[0], 0, pivot[1]))


def travelled(seconds, end):
    """Returns the travel since time 0 in a clip that moves evenly to `end`, lap by lap."""
    laps, share = divmod(seconds / 2, 1)
    part, lap = (
        about_y(end[2] * amount, (1, 2)) @ matrix((end[0] * amount, 0, end[1] * amount))
        for amount in (share, 1)
    )
    return part @ np.linalg.matrix_power(lap, int(laps))


def root_motion(node, end):
    return model.RootMotion(node, (1, 2), np.float32([0, 2]), np.float32([[0, 0, 0], end]))


def travel(c, file, clip, *arguments):
    c.travel(out := np.zeros((4, 4), np.float32), file.scene, clip, *arguments)
    return out


@pytest.mark.parametrize("end", [(1, 3, 0), (1, 3, 0.5), (0.5, -1, 2 * math.pi), (0, 1, -4)])
@pytest.mark.parametrize("times", [(0, 0.5), (0.5, 1.5), (1.5, 2.5), (1, 15), (5, -3), (2, 4)])
def test_root_motion_adds_up_across_loops(c, end, times):
    file, pointer, clip = opened(c, loops=True, root_motions=[root_motion(0, end)])
    expected = travelled(times[1], end) @ np.linalg.inv(travelled(times[0], end))
    close(clip.root_motion(*times), expected)
    close(travel(c, file, pointer, None, *times, True, 1), expected)


def test_root_motion_stops_at_the_end_of_a_clip_that_does_not_loop(c):
    file, pointer, clip = opened(c, root_motions=[root_motion(0, (0, 4, 0))])
    close(clip.root_motion(1, 7), matrix((0, 0, 2)))
    close(travel(c, file, pointer, None, 1, 7, False, 1), matrix((0, 0, 2)))


def test_a_weight_scales_the_travel_and_the_turn_about_the_pivot(c):
    file, pointer, clip = opened(c, root_motions=[root_motion(0, (2, 4, 1))])
    expected = about_y(0.25, (1, 2)) @ matrix((0.5, 0, 1))
    close(clip.root_motion(0, 2, weight=0.25), expected)
    close(travel(c, file, pointer, None, 0, 2, False, 0.25), expected)


def test_root_motion_is_that_of_the_rig_asked_for(c):
    motions = [root_motion(0, (1, 0, 0)), root_motion(2, (0, 1, 0))]
    file, pointer, clip = opened(c, root_motions=motions)
    close(clip.root_motion(0, 2, "Stage"), matrix((0, 0, 1)))
    stage = c.find_node(file.scene, "Stage")
    close(travel(c, file, pointer, stage, 0, 2, False, 1), matrix((0, 0, 1)))
    with pytest.raises(southpaw.UsageError, match="Choose one: Rig, Stage/Other"):
        clip.root_motion(0, 2)


def test_a_clip_that_was_not_found_is_an_empty_one(c):
    file, _, _ = opened(c, events=EVENTS)
    assert (c.clip_loops(file.scene, None), c.clip_time(None, 3, True)) == (0, 0)
    assert c.list_events(np.zeros(8), file.scene, None, 0, 9, True) == 0
    close(travel(c, file, None, None, 0, 1, True, 1), matrix())


def test_a_clip_without_root_motion_stays_in_place(c):
    file, pointer, clip = opened(c)
    close([clip.root_motion(0, 1), travel(c, file, pointer, None, 0, 1, True, 1)], [matrix()] * 2)


@pytest.mark.parametrize(
    ("owner", "name", "stored", "halfway"),
    [
        (ValueOwner.NODE, "planted", 0, [0]),
        (ValueOwner.MATERIAL, "roughness", 0.5, [0.5]),
        (ValueOwner.SCENE, "world_color", [0, 0, 0], [0.5, 0.25, 0.125]),
    ],
)
def test_values_are_sampled_from_their_tracks(c, owner, name, stored, halfway):
    file = Opened(c, file_of("clips"))
    record = [file.paw, file.paw.node("Rig"), file.paw.materials[0]][owner]
    close(file.paw.pose("Still").value(record, name), stored)
    close(file.paw.pose("Walk", 1).value(record, name), halfway)

    clip, flags = c.find_clip(file.scene, "Walk"), owner == ValueOwner.NODE
    track, out = c.find_value_track(file.scene, clip, owner, 0, name, flags), np.full(4, 9, "f4")
    assert c.sample_value(out, 4, file.scene, track, 1) == len(halfway)
    close(out, [*halfway, 9, 9, 9][:4])
    c.sample_value(out, 4, file.scene, track, 2)
    close(out[: len(halfway)], file.paw.pose("Walk", 2).value(record, name))
    assert c.find_value_track(file.scene, clip, owner, 0, name, not flags) is None
    assert c.sample_value(out, 4, file.scene, None, 1) == 0


def test_values_blend_with_the_stored_ones_and_follow_masks():
    scene = southpaw.load(file_of("clips"))
    material, node, rig = scene.materials[0], scene.node("Rig"), scene.rig("Rig")
    pose = rig.pose().layer("Walk", 2, 0.5)
    close([pose.value(material, "roughness"), pose.value(node, "planted")], [0.75, 0.5])
    pose = rig.pose().layer("Walk", 2, 1, np.array([0.25, 1, 1]))
    close([pose.value(material, "roughness"), pose.value(node, "planted")], [0.5, 0.25])
    with pytest.raises(southpaw.Error, match="Did you mean 'planted'"):
        pose.value(node, "plant")


def test_values_of_another_file_match_their_owners_by_name():
    level = sample_clips.document()
    level = replace(level, clips=[], materials=[model.Material("First"), model.Material()])
    level, moves = southpaw.load(encoded(level)), southpaw.load(file_of("clips"))
    pose = level.pose(moves.clip("Walk"), 2)
    close([pose.value(material, "roughness") for material in level.materials], [0.5, 1])
    assert pose.value(level.node("Rig"), "planted") == 1


@pytest.mark.parametrize(
    ("table", "field", "value", "words"),
    [
        ("value_tracks", "owner", 3, "has no owner"),
        ("value_tracks", "width", 17, "width is out of range"),
        ("value_tracks", "width", 2, "values do not fit"),
        ("root_motions", "times.count", 0, "no keys"),
        ("root_motions", "values.count", 5, "values do not fit"),
    ],
)
def test_both_readers_refuse_keys_that_do_not_fit(c, table, field, value, words):
    data = damage.changed(file_of("clips"), table, 0, field, value)
    assert c.verdict(data) == "a track is damaged"
    with pytest.raises(southpaw.Error, match=words):
        southpaw.load(data)
