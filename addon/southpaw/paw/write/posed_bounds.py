"""Works out the boxes from which the readers find a mesh's bounds in any pose."""

from collections.abc import Sequence

import numpy as np

from ...arrays import Floats
from .. import model
from ..enums import Semantic


def joint_boxes(mesh: model.Mesh, joint_count: int) -> Floats | None:
    """Returns the box (joints, 2, 3) of the positions that each joint has a weight on."""
    if not joint_count:
        return None
    axes = _position_axes(mesh.streams[0])
    least = np.full((3, joint_count), np.inf, np.float32)
    greatest = -least
    sets = zip(mesh.streams_of(Semantic.JOINTS), mesh.streams_of(Semantic.WEIGHTS), strict=True)
    for joints, weights in sets:
        used = np.flatnonzero(weights.data != 0)
        movers, vertices = joints.data.take(used).astype(np.intp), used // weights.data.shape[1]
        for axis, coordinates in enumerate(axes):
            moved = coordinates.take(vertices)
            np.minimum.at(least[axis], movers, moved)
            np.maximum.at(greatest[axis], movers, moved)
    return np.nan_to_num(np.stack([least.T, greatest.T], axis=1), posinf=1, neginf=-1)


def morph_boxes(morphs: Sequence[model.Morph]) -> dict[str, list[Floats]]:
    """Returns the columns of the `morph_boxes` table."""
    axes = [np.ascontiguousarray(morph.positions.T) for morph in morphs]
    return {
        "least_offset": [offsets.min(axis=1, initial=0) for offsets in axes],
        "greatest_offset": [offsets.max(axis=1, initial=0) for offsets in axes],
    }


def _position_axes(stream: model.Stream) -> Floats:
    """Returns the positions (3, vertices) as a reader decodes them."""
    axes = stream.data[:, :3].T.astype(np.float32, order="C")
    if stream.data.dtype.kind == "u":
        axes /= np.iinfo(stream.data.dtype).max
    scale, offset = np.array([stream.scale[:3], stream.offset[:3]], np.float32)[:, :, None]
    decoded: Floats = axes * scale + offset
    return decoded
