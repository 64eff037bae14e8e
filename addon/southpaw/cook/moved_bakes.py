"""Warns of materials that were baked at one place in the world, and that a clip moves away."""

from collections.abc import Sequence

from ..paw.model import Clip, Node
from ..paw.track_kinds import TRANSFORM_MOTIONS
from ..report import Code, Warnings


def warn_of_moved_bakes(
    baked_in_place: Sequence[tuple[int, str]],
    nodes: Sequence[Node],
    clips: Sequence[Clip],
    warnings: Warnings,
) -> None:
    """In Blender such an object slides through its texture, which no image on a mesh can do."""
    if not baked_in_place:
        return
    tracks = (track for clip in clips for track in clip.tracks if len(track.times) > 1)
    moved = {track.node for track in tracks if track.motion in TRANSFORM_MOTIONS}
    for index, node in enumerate(nodes):
        if node.parent in moved:
            moved.add(index)
    for index, material in baked_in_place:
        node = nodes[index]
        if not moved.isdisjoint(node.skin.joints if node.skin else [index]):
            text = (
                f"material {material!r} depends on the place in the world, but its bake moves "
                "with the object in clips. Use Object or Generated coordinates to see that in "
                "Blender."
            )
            warnings.add(Code.UNSUPPORTED_SHADER, node.name, text)
