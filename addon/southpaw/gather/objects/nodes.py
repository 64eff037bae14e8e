"""Builds the nodes and scatters of the file from all that was read."""

from collections.abc import Container, Mapping, Sequence
from dataclasses import replace

import bpy

from ...paw import model
from ..job import Job
from ..level.outlines import OutlineLibrary
from ..level.physics import read_physics, read_scattered_colliders
from ..meshes.library import Use
from .contents import Content
from .hierarchy import hidden_flags, is_repeated, passed_to_members
from .instance_sources import MESHED_TYPES
from .placements import Placement, Role
from .properties import read_properties
from .references import NodeFinder
from .scatters import Scattered
from .scope import Scope, instanced_collection

_NO_OUTLINE = range(0), range(0)


def hold_scatters(
    placements: list[Placement], scattered: Mapping[int, Scattered]
) -> dict[int, Scattered]:
    """Finds the node for each scatter, and adds one where the object's own will not do."""
    holders = {}
    for index, placement in enumerate(placements[:]):
        found = scattered.get(index)
        if is_unseen := _draws_only_instances(placement, found):
            placements[index] = placement._replace(concealed=True)
        if found and (found.in_world or is_unseen):
            role = Role.WORLD_INSTANCES if found.in_world else Role.INSTANCES
            parent = placement.frame if found.in_world else index
            holders[len(placements)] = found
            placements.append(placement._replace(role=role, parent=parent, rig=None))
        elif found:
            holders[index] = found
    return holders


def _draws_only_instances(placement: Placement, found: Scattered | None) -> bool:
    """Returns whether a render leaves out the object itself, but not what it scatters."""
    owner = placement.object
    if (kind := owner.type) != "MESH" and kind in MESHED_TYPES:
        # Blender draws this mesh as one more instance, unless Object Font replaces the letters.
        is_unseen = kind == "FONT" and owner.instance_type == "VERTS"
    else:
        is_unseen = not owner.show_instancer_for_render and bool(
            found or owner.is_instancer or owner.particle_systems
        )
    # Within a collection instance, Blender still draws what a repeated child scatters.
    if is_unseen or (placement.frame is not None and is_repeated(owner)):
        return placement.role is Role.OBJECT and not instanced_collection(owner)
    return False


class NodeBuilder:
    """Makes the file's records of the nodes and scatters.

    `holders` has the scatters by their nodes, and `materials` those of each use by submesh.
    """

    def __init__(
        self,
        job: Job,
        scope: Scope,
        placements: Sequence[Placement],
        contents: Mapping[bpy.types.Object, Content],
        holders: Mapping[int, Scattered],
        materials: Mapping[Use, tuple[int, ...]],
    ) -> None:
        self._job, self._scope, self._placements = job, scope, placements
        self._contents, self._holders, self._materials = contents, holders, materials
        self.finder, self.outlines = NodeFinder(placements), OutlineLibrary(job)
        self.physics = read_physics(job, placements, self.finder)
        self._spans: dict[tuple[bpy.types.Object, Role, Scattered | None], tuple[range, range]] = {}
        self._shadow_only = _switched_off(placements, "visible_camera", scope.indirect_only())
        self._no_shadow = _switched_off(placements, "visible_shadow")

    def nodes(self) -> list[model.Node]:
        """Returns a node for each placement."""
        nodes = []
        for index, hidden in enumerate(hidden_flags(self._placements)):
            placement = self._placements[index]
            if placement.role is Role.OBJECT:
                nodes.append(self._object(index, placement, hidden))
            elif placement.role is Role.BONE:
                nodes.append(self._bone(index, placement, hidden))
            else:
                curves, points = self._outline(index, placement)
                name = f"{placement.object.name} instances"
                nodes.append(
                    model.Node(name, placement.parent, hidden, curves=curves, points=points)
                )
        return nodes

    def scatters(self) -> list[model.Scatter]:
        """Returns the scatters in the order of their nodes."""
        sources = (source for found in self._holders.values() for source in found.batches)
        colliders = read_scattered_colliders(
            self._job, filter(None, (source.solid for source in sources))
        )
        return [
            model.Scatter(
                node,
                batch.matrices,
                mesh=source.use.mesh if source.use else None,
                materials=self._materials[source.use] if source.use else (),
                light=source.light,
                colliders=colliders[source.solid] if source.solid else (),
                attributes=[model.Attribute(*named) for named in batch.attributes.items()],
                shadow_only=bool(source.use) and (source.shadow_only or self._shadow_only[node]),
                no_shadow=bool(source.use) and (source.no_shadow or self._no_shadow[node]),
            )
            for node in sorted(self._holders)
            for source, batch in self._holders[node].batches.items()
        ]

    def _object(self, index: int, placement: Placement, hidden: bool) -> model.Node:
        owner, physics = placement.object, self.physics
        content = self._contents[owner]
        curves, points = self._outline(index, placement)
        if (settings := content.camera_settings) and settings.properties:
            settings = replace(
                settings, properties=self.finder.resolved(settings.properties, index)
            )
        return model.Node(
            owner.name,
            placement.parent,
            hidden,
            mesh=content.use.mesh if content.use else None,
            materials=self._materials[content.use] if content.use else (),
            weights=content.weights,
            camera=content.camera,
            camera_settings=settings,
            light=content.light,
            collections=self._scope.memberships.get(owner, ()),
            properties=content.properties and self.finder.resolved(content.properties, index),
            posed_bounds=content.posed_bounds,
            # Blender hides every new light from the camera.
            shadow_only=self._shadow_only[index] and content.light is None,
            no_shadow=self._no_shadow[index] and content.light is None,
            shape=content.shape,
            size=content.size,
            body=physics.bodies.get(index),
            colliders=physics.colliders.get(index, ()),
            joint=physics.joints.get(index),
            curves=curves,
            points=points,
        )

    def _bone(self, index: int, placement: Placement, hidden: bool) -> model.Node:
        if placement.segment is not None:
            return model.Node(placement.joint.name, placement.parent, hidden, bone=True)
        posed, warnings = placement.object.pose.bones[placement.bone], self._job.warnings
        properties = {**read_properties(posed.bone, warnings), **read_properties(posed, warnings)}
        return model.Node(
            placement.bone,
            placement.parent,
            hidden,
            bone=True,
            length=posed.bone.length * self._job.basis.unit,
            properties=properties and self.finder.resolved(properties, index),
        )

    def _outline(self, index: int, placement: Placement) -> tuple[range, range]:
        """Returns the node's curves and points, which all copies of its object share."""
        owner, scattered = placement.object, self._holders.get(index)
        own = self._contents[owner].outline if placement.role is Role.OBJECT else None
        if not own and not scattered:
            return _NO_OUTLINE
        if (key := (owner, placement.role, scattered)) not in self._spans:
            outlines = filter(None, (own, *(scattered.outlines if scattered else ())))
            self._spans[key] = self.outlines.add(owner.name, outlines)
        return self._spans[key]


def _switched_off(
    placements: Sequence[Placement], name: str, in_scene: Container[bpy.types.Object] = ()
) -> list[bool]:
    """Returns which nodes lack a kind of ray visibility, or have an instancer that does.

    The objects of `in_scene` also lack it, though their instances do not.
    """
    own = [
        not getattr(placement.object, name)
        or (placement.frame is None and placement.object in in_scene)
        for placement in placements
    ]
    return passed_to_members(placements, own)
