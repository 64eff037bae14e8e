"""Writes bodies and colliders, each once however many nodes share it."""

from collections.abc import Iterable
from itertools import accumulate

import numpy as np

from .. import model
from .container import NOTHING, Extent
from .records import RecordWriter

Colliders = tuple[model.Collider, ...]


def write_bodies(out: RecordWriter, bodies: list[model.Body | None]) -> list[int | None]:
    """Returns the index of each."""
    numbers = {body: number for number, body in enumerate(dict.fromkeys(filter(None, bodies)))}
    out.add("bodies", list(numbers))
    return [numbers[body] if body else None for body in bodies]


def write_colliders(out: RecordWriter, shapes: Iterable[Colliders]) -> dict[Colliders, Extent]:
    """Returns the span of each list of colliders."""
    distinct = list(dict.fromkeys(filter(None, shapes)))
    if not distinct:
        return {(): NOTHING}
    colliders = [collider for shape in distinct for collider in shape]
    meshes = list(dict.fromkeys(collider.mesh for collider in colliders if collider.mesh))
    out.add("collision_meshes", meshes, indices=[mesh.triangles.ravel() for mesh in meshes])
    numbers = {mesh: number for number, mesh in enumerate(meshes)}
    out.add(
        "colliders",
        colliders,
        mesh=[numbers[collider.mesh] if collider.mesh else None for collider in colliders],
        half_extents=np.array([collider.half_extents for collider in colliders]),
        local=np.array([collider.local for collider in colliders]),
    )
    firsts = accumulate(map(len, distinct), initial=0)
    spans = {
        shape: Extent(first, len(shape)) for shape, first in zip(distinct, firsts, strict=False)
    }
    return spans | {(): NOTHING}
