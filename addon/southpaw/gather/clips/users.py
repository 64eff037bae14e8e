"""What shows a data-block, and what a modifier scatters: the links that only Blender can list."""

from collections.abc import Collection, Iterator, Mapping
from functools import cached_property

import bpy

from ..objects.scatters import SCATTERING
from .dependencies import closure

_HOLD_OBJECTS = {"COLLECTION", "NODETREE", "PARTICLE"}


class Users:
    def __init__(
        self,
        scene: bpy.types.Scene,
        objects: Collection[bpy.types.Object],
        animated: Mapping[bpy.types.ID, bpy.types.ID],
    ) -> None:
        """`objects` are those exported, and `animated` is `animated_blocks()`."""
        self.objects, self.animated, self._scene = objects, animated, scene

    def subjects(self, block: bpy.types.ID) -> list[bpy.types.ID]:
        """The exported objects, material, world or scene that a change to this would show on."""
        block = self.animated.get(block, block)
        found = closure([block], self._users_short_of_objects)
        found = [each for each in found if each in self.objects or each == self._scene]
        return [block] if found and block.id_type in {"MATERIAL", "WORLD"} else found

    def sources(self, owner: bpy.types.Object) -> list[bpy.types.Object]:
        """The objects that its Geometry Nodes or particles may read. It may refer to more."""
        if not any(each.show_viewport and each.type in SCATTERING for each in owner.modifiers):
            return []

        def used(block: bpy.types.ID) -> Iterator[bpy.types.ID]:
            for each in self._uses.get(block, ()):
                listed = block == owner or block.id_type != "OBJECT"
                if each.id_type in _HOLD_OBJECTS or (listed and each.id_type == "OBJECT"):
                    yield each

        return [each for each in closure([owner], used)[1:] if each.id_type == "OBJECT"]

    def _users_short_of_objects(self, block: bpy.types.ID) -> list[bpy.types.ID]:
        if block.id_type in {"OBJECT", "SCENE"}:
            return []
        return sorted(self._users.get(block, ()), key=lambda each: each.name_full)

    @cached_property
    def _users(self) -> dict[bpy.types.ID, set[bpy.types.ID]]:
        return bpy.data.user_map()

    @cached_property
    def _uses(self) -> dict[bpy.types.ID, list[bpy.types.ID]]:
        uses: dict[bpy.types.ID, list[bpy.types.ID]] = {}
        for block in sorted(self._users, key=lambda each: each.name_full):
            for user in self._users[block]:
                uses.setdefault(user, []).append(block)
        return uses
