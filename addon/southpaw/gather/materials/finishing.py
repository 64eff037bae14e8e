"""Completes the materials that depend on the meshes and the places that they are shown on."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TypeVar

import bpy
import numpy as np

from ...paw.model import Node, Scatter
from ...report import Code
from ...snapshot.images import SnapshotImage
from ...snapshot.scene import Snapshot
from ..job import Job
from ..meshes.material_layers import with_tangents_for
from ..objects.hierarchy import Placement
from .baking.dependencies import Need
from .baking.scene import bake_uses
from .baking.targets import relevant_part
from .baking.textures import Baked, with_baked
from .gutters import with_gutters
from .object_inputs import Instance
from .readings import Reading
from .submeshes import Submesh, with_added_uvs
from .uses import Places, Use

Holder = TypeVar("Holder", Node, Scatter)
Variant = Callable[[bpy.types.Material, Instance], Reading]
"""Reads a material as it is on one object."""


def finish_materials(
    job: Job,
    snapshot: Snapshot,
    placements: Sequence[Placement],
    readings: Sequence[Reading],
    variant: Variant,
) -> tuple[Snapshot, list[Reading]]:
    """Returns the snapshot with its materials numbered anew, and the reading of each of them."""
    places, images = Places(job, snapshot, placements), list(snapshot.images)
    submeshes = [
        [Submesh(mesh, number) for number in range(1 if slots is None else slots.max() + 1)]
        for mesh, slots in ((mesh, mesh.triangle_slots) for mesh in snapshot.meshes)
    ]

    def uses_of(holder: Node | Scatter, node: int) -> list[Use]:
        if holder.mesh is None:
            return []
        shown = [readings[index] for index in holder.materials]
        if isinstance(holder, Node):
            matrices = places.matrices(node)
            shown = [
                variant(on.source, places.instance(node)) if on.object_values else on
                for on in shown
            ]
        else:
            matrices = places.matrices(node, holder.instances)
        parts = zip(submeshes[holder.mesh], shown, strict=True)
        return [
            Use(*part, placements[node].object, matrices, isinstance(holder, Scatter))
            for part in parts
        ]

    of_nodes = [uses_of(node, index) for index, node in enumerate(snapshot.nodes)]
    of_scatters = [uses_of(scatter, scatter.node) for scatter in snapshot.scatters]
    for use in (use for uses in of_scatters for use in uses):
        _warn_if_instances_differ(job, use)
    uses = [use for uses in (*of_nodes, *of_scatters) for use in uses]
    drawn = (
        uses[0]
        for uses, node in zip(of_nodes, snapshot.nodes, strict=True)
        if uses and not node.hidden
    )
    results = bake_uses(job, uses, list(drawn))

    alike = defaultdict(list)
    for use in uses:
        alike[use.reading, *results[use]].append(use)
    numbers = {use: number for number, shared in enumerate(alike.values()) for use in shared}
    finished = [_finished(shared, results[shared[0]], images) for shared in alike.values()]
    materials = [reading.material for reading in finished]
    shown_with = defaultdict(set)
    for use in uses:
        shown_with[use.submesh].add(numbers[use])
    meshes = [
        with_tangents_for(
            job,
            with_added_uvs(mesh, parts),
            [materials[number] for part in parts for number in shown_with[part]],
        )
        for mesh, parts in zip(snapshot.meshes, submeshes, strict=True)
    ]

    def renumbered(holders: Sequence[Holder], all_uses: list[list[Use]]) -> list[Holder]:
        return [
            replace(holder, materials=tuple(numbers[use] for use in uses)) if uses else holder
            for holder, uses in zip(holders, all_uses, strict=True)
        ]

    nodes, scatters = (
        renumbered(snapshot.nodes, of_nodes),
        renumbered(snapshot.scatters, of_scatters),
    )
    changed = {"meshes": meshes, "materials": materials, "images": images}
    return replace(snapshot, nodes=nodes, scatters=scatters, **changed), finished


def _finished(uses: list[Use], results: list[Baked], images: list[SnapshotImage]) -> Reading:
    """Returns the reading of one material of the file, which all of `uses` show."""
    reading, material = uses[0].reading, uses[0].reading.material
    if not any((reading.animated_paths or {}).values()):  # A texture may scroll across its tiles.
        submeshes = list(dict.fromkeys(use.submesh for use in uses))
        material = with_gutters(material, submeshes, images)
    for baked in results:
        material = with_baked(material, baked, images)
    factors = {name: found.factor for baked in results for name, found in baked.inputs.items()}
    return replace(reading, material=material, baked_factors=factors)


def _warn_if_instances_differ(job: Job, use: Use) -> None:
    if len(use.matrices) == 1:
        return
    differ = any(wanted.differs_between_instances for wanted in use.reading.object_values)
    for needs in (recipe.dependencies.needs for recipe in use.reading.recipes):
        spread = np.ptp(relevant_part(use.matrices, needs), axis=0).max()
        differ |= Need.INSTANCE in needs or spread > 0.01
    if differ:
        text = (
            f"material {use.reading.material.name!r} looks different on each of its instances, "
            "but they share one mesh and so look alike. Realize the instances to keep that."
        )
        job.warnings.add(Code.UNSUPPORTED_SHADER, use.owner.name, text)
