"""The examples of docs/clips.md."""

import pytest

from support import clips as c
from support.project import examples


@pytest.fixture
def run(scene, tmp_path, monkeypatch):
    """Runs an example on a rig that walks, and returns its variables."""
    rig = c.arm(2, "Hero")
    action = c.new_action(rig, "Walk")
    c.key(rig.pose.bones[0], "location", {1: (0, 0, 0), 25: (1, 0, 0)}, "LINEAR")
    action.pose_markers.new("Step").frame = 7
    monkeypatch.chdir(tmp_path)

    def run(number):
        found = examples("clips.md", "python")
        assert len(found) == 2
        exec(found[number], variables := {})
        return variables

    return run


def test_export_and_play(run):
    variables = run(0)
    assert variables["steps"] == [0.25]
    travel = variables["travel"]
    points = variables["in_place"].reshape(-1, 3) @ travel[:3, :3] + travel[3, :3]
    c.go_to(13)
    assert travel[3, 0] > 0.4
    assert c.distance(points, c.blender_points()) < c.TOLERANCE


def test_a_clip_of_another_file(run):
    triangles = run(1)["triangles"]
    c.go_to(7)
    assert c.distance(triangles.reshape(-1, 3), c.blender_points()) < c.TOLERANCE
