"""Tells whether the copies of a prefab would all look the same."""

from collections.abc import Iterable

import bpy
import numpy as np

from .baking.dependencies import Need
from .readings import Reading


def copies_differ(prefab: bpy.types.Collection, readings: Iterable[Reading]) -> bool:
    """A material can read its instance's place, colour or random number, or depend on scale."""
    needs = Need.NOTHING
    for reading in readings:
        if any(
            wanted.differs_between_instances or wanted.is_color for wanted in reading.object_values
        ):
            return True
        for recipe in reading.recipes:
            needs |= recipe.dependencies.needs
    if needs & (Need.PLACE | Need.ORIENTATION):
        return True
    return Need.SCALE in needs and prefab in _scaled_collections()


def _scaled_collections() -> set[bpy.types.Collection]:
    """Finds the collections that an instance scales, directly or through others."""
    found: set[bpy.types.Collection] = set()
    instancers = [
        owner
        for owner in bpy.data.objects
        if owner.instance_collection
        and not np.allclose(np.abs(owner.matrix_world.to_scale()), 1, atol=0.01)
    ]
    for owner in instancers:  # The list grows by the members of each collection.
        if (collection := owner.instance_collection) and collection not in found:
            found.add(collection)
            instancers += collection.all_objects
    return found
