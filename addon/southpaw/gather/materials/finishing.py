"""Completes the materials that depend on the meshes and the places that they are shown on."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import TypeVar

import numpy as np

from ...paw.model import Node, Scatter
from ...snapshot.images import FixedPlace, ImageRecipe
from ...snapshot.meshes import MeshHandover
from ...snapshot.scene import Snapshot
from ..job import Job
from ..meshes.material_layers import with_tangents_for
from .baking.dependencies import Need
from .baking.scene import bake_uses
from .baking.targets import relevant_part
from .baking.textures import Baked, with_baked
from .gutters import with_gutters
from .instances import warn_of_alike_instances
from .object_inputs import ObjectInput
from .readings import Reading
from .submeshes import with_added_uvs
from .uses import SceneUses, Use

Holder = TypeVar("Holder", Node, Scatter)


def finish_materials(
    job: Job, snapshot: Snapshot, uses: SceneUses
) -> tuple[Snapshot, list[Reading]]:
    """Returns the snapshot with its materials numbered anew, and the reading of each of them."""
    nodes = zip(snapshot.nodes, uses.of_nodes, strict=True)
    drawn = [of_node[0] for node, of_node in nodes if of_node and not node.hidden]
    results = bake_uses(job, uses.all, drawn)
    alike = defaultdict(list)
    for use in uses.all:
        _warn_if_instances_differ(job, use)
        alike[use.reading, *results[use]].append(use)

    images = list(snapshot.images)
    readings = [_finished(shared, results[shared[0]], images) for shared in alike.values()]
    numbers = {use: number for number, shared in enumerate(alike.values()) for use in shared}
    shown_with = defaultdict(list)
    for use, number in numbers.items():
        shown_with[use.submesh].append(readings[number].material)
    meshes = []
    for mesh, submeshes in zip(snapshot.meshes, uses.submeshes, strict=True):
        materials = [material for submesh in submeshes for material in shown_with[submesh]]
        meshes.append(with_tangents_for(job, with_added_uvs(mesh, submeshes), materials))
    finished = replace(
        snapshot,
        nodes=_renumbered(snapshot.nodes, uses.of_nodes, numbers),
        scatters=_renumbered(snapshot.scatters, uses.of_scatters, numbers),
        meshes=MeshHandover(meshes),
        materials=[reading.material for reading in readings],
        images=images,
        baked_in_place=[
            fixed
            for node, of_node in enumerate(uses.of_nodes)
            for use in of_node
            for fixed in _fixed_places(node, use.reading, snapshot.object_nodes)
        ],
    )
    return finished, readings


def _fixed_places(node: int, reading: Reading, nodes: Mapping[int, int]) -> Iterator[FixedPlace]:
    """`nodes` has the node of each object, by its `session_uid`."""
    name = reading.material.name
    if ObjectInput("Location") in reading.object_values:
        yield FixedPlace(node, name)
    for found in (recipe.dependencies for recipe in reading.recipes):
        for space in found.spaces:
            yield FixedPlace(node, name, nodes.get(space.session_uid) if space else None)
        if Need.ORIENTATION in found.needs:
            yield FixedPlace(node, name, turns_only=True)


def _renumbered(
    holders: Sequence[Holder], uses: list[list[Use]], numbers: dict[Use, int]
) -> list[Holder]:
    return [
        replace(holder, materials=tuple(numbers[use] for use in own)) if own else holder
        for holder, own in zip(holders, uses, strict=True)
    ]


def _finished(uses: list[Use], results: list[Baked], images: list[ImageRecipe]) -> Reading:
    """Returns the reading of one material of the file, which all of `uses` show."""
    reading = uses[0].reading
    if not any((reading.animated_paths or {}).values()):  # A texture may scroll across its tiles.
        submeshes = list(dict.fromkeys(use.submesh for use in uses))
        reading = replace(reading, material=with_gutters(reading.material, submeshes, images))
    for baked in results:
        reading = with_baked(reading, baked, images)
    return reading


def _warn_if_instances_differ(job: Job, use: Use) -> None:
    if len(use.matrices) == 1:
        return
    differ = any(wanted.differs_between_instances for wanted in use.reading.object_values)
    for needs in (recipe.dependencies.needs for recipe in use.reading.recipes):
        spread = float(np.ptp(relevant_part(use.matrices, needs), axis=0).max())
        differ |= Need.INSTANCE in needs or spread > 0.01
    if differ:
        warn_of_alike_instances(job, use.owner, use.reading)
