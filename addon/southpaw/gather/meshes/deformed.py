"""Reads meshes that have a skin or shape keys, as they are before either applies."""

from collections.abc import Iterable
from dataclasses import dataclass

import bpy
import numpy as np

from ...arrays import Floats, zeroed
from ..job import Job
from .library import MeshLibrary, Use
from .morphs import morph_keys, morph_weights
from .skins import Binding, deforming_rig


@dataclass(frozen=True, slots=True)
class Deformed:
    use: Use
    binding: Binding | None
    weights: tuple[float, ...]
    bounds: Floats
    """(2, 3) in file space, as posed."""


def read_deformed(
    job: Job, objects: Iterable[bpy.types.Object], library: MeshLibrary
) -> dict[bpy.types.Object, Deformed]:
    """Reads those of `objects` that a skin or a shape key can move."""
    owners = [owner for owner in objects if deforming_rig(owner) or morph_keys(owner)]
    if not owners:
        return {}
    from .deformed_reader import read_together  # Most scenes need not wait for this import.

    job.evaluate()
    bounds = {owner: _bounds(job, owner) for owner in owners}
    return {
        owner: Deformed(use, reader.binding, morph_weights(owner), bounds[owner])
        for reader in read_together(job, owners, library)
        for owner, use in reader.uses.items()
    }


def _bounds(job: Job, owner: bpy.types.Object) -> Floats:
    box = owner.evaluated_get(job.depsgraph).bound_box
    ends = job.basis.points(zeroed(np.array([box[0][:], box[6][:]])))  # These are opposite corners.
    ends.sort(axis=0)
    return ends
