"""An old file can hold a constraint of a type that Blender no longer has."""

import ctypes

import pytest

from support import scenes
from support.clips import key

RIGID_BODY_JOINT = 17
"""Blender dropped this type in 2.80."""


def test_it_does_nothing_and_the_clip_is_kept(scene, export):
    owner = scenes.add("Door")
    constraint = owner.constraints.new("LIMIT_SCALE")
    # No call makes one. In a constraint, the type follows three pointers.
    stored_type = ctypes.c_short.from_address(constraint.as_pointer() + 24)
    known, stored_type.value = stored_type.value, RIGID_BODY_JOINT
    try:
        key(owner, "location", {1: (0, 0, 0), 25: (2, 0, 0)}, "LINEAR")
        file = export()
    finally:
        stored_type.value = known
    assert file.pose(file.clips[0], 0.5).world[0, 3, 0] == pytest.approx(1, abs=1e-4)
