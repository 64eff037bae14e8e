"""Finds nodes by name and by path."""

from collections.abc import Sequence
from functools import cached_property

from ...errors import Error, not_found
from ..enums import NodeFlag
from .tables import Tables, indices


class Hierarchy:
    """It holds plain lists with one entry for each node."""

    def __init__(self, tables: Tables) -> None:
        nodes = tables["nodes"]
        self.names = tables.texts(nodes["name"])
        self._firsts = tables.names("nodes")
        self.parents: list[int] = indices(nodes["parent"]).tolist()
        self.depths: list[int] = nodes["depth"].tolist()
        self.bones: list[bool] = (nodes["flags"] & NodeFlag.BONE.value > 0).tolist()

    @cached_property
    def objects(self) -> list[int]:
        """The armature of each bone. Any other node is its own object."""
        objects: list[int] = []
        for node, parent in enumerate(self.parents):
            objects.append(objects[parent] if self.bones[node] and parent >= 0 else node)
        return objects

    def find(self, path: str, among: Sequence[int] | None = None) -> int:
        """Returns the first node of this name, or else the least deep one that fits the path."""
        nodes = range(len(self.names)) if among is None else among
        firsts = self._firsts if among is None else {self.names[node]: node for node in among[::-1]}
        if path in firsts:
            return firsts[path]
        ends = (node for node in nodes if path.endswith("/" + self.names[node]))
        tried: set[tuple[int, str]] = set()
        for node in sorted(ends, key=self.depths.__getitem__):
            if self._fits(node, path, tried):
                return node
        raise Error(not_found("node", path, firsts))

    def _fits(self, node: int, path: str, tried: set[tuple[int, str]]) -> bool:
        """Takes names off the end of the path on the way up, since a name may hold slashes."""
        while node >= 0 and (node, path) not in tried:
            if path == self.names[node]:
                return True
            tried.add((node, path))
            path, node = path.removesuffix("/" + self.names[node]), self.parents[node]
        return False
