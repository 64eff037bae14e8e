"""Each module compares one feature of the file with Blender.

A check is a function that takes a `Comparison` and reports what differs. List a new one here.
"""

from .cameras import check_cameras, check_targets
from .curves import check_curves
from .lights import check_lights
from .lods import check_lods
from .nodes import check_empties_and_bones, check_hierarchy
from .physics import check_physics
from .properties import check_properties
from .settings import check_settings
from .streams import check_streams
from .values import check_animated_properties

STORED_POSE_CHECKS = (
    check_targets,
    check_hierarchy,
    check_streams,
    check_lods,
    check_properties,
    check_physics,
    check_curves,
    check_settings,
)
"""These run once, on the stored pose."""

EVERY_POSE_CHECKS = (
    check_empties_and_bones,
    check_cameras,
    check_lights,
    check_animated_properties,
)
"""These run on the stored pose and on sample frames of each clip."""
