"""Warns of materials that are right at only one place, which a clip moves them away from."""

from collections.abc import Sequence

from ..paw.enums import Motion
from ..paw.model import Clip, Node
from ..paw.model.nodes import ancestors
from ..paw.track_kinds import TRANSFORM_MOTIONS
from ..report import Code, Warnings
from ..snapshot.images import FixedPlace


def warn_of_moved_bakes(
    baked_in_place: Sequence[FixedPlace],
    nodes: Sequence[Node],
    clips: Sequence[Clip],
    warnings: Warnings,
) -> None:
    """In Blender such an object slides through its texture, which no image on a mesh can do."""
    if not baked_in_place:
        return
    tracks = [track for clip in clips for track in clip.tracks if len(track.times) > 1]
    moved = {track.node for track in tracks if track.motion in TRANSFORM_MOTIONS}
    turned = {track.node for track in tracks if track.motion in (Motion.ROTATION, Motion.MATRIX)}

    def chain(index: int | None) -> set[int]:
        """Returns the node and all above it."""
        return set() if index is None else {index, *ancestors(nodes, index)}

    for index, material, reference, turns_only in baked_in_place if moved else ():
        node = nodes[index]
        carriers = set().union(*map(chain, node.skin.joints if node.skin else [index]))
        if (carriers ^ chain(reference)) & (turned if turns_only else moved):
            space = "the world" if reference is None else repr(nodes[reference].name)
            text = (
                f"material {material!r} depends on how it lies in the space of {space}, which a "
                "clip changes, but stays as on the current frame. Use the object's own Object or "
                "Generated coordinates to see that in Blender."
            )
            warnings.add(Code.UNSUPPORTED_SHADER, node.name, text)
