"""Finds nodes by name, by path and by descent."""

from functools import cached_property

from ...errors import Error, not_found
from ..enums import NodeFlag
from .tables import Tables, indices


class Hierarchy:
    """Lists with one entry for each node."""

    def __init__(self, tables: Tables) -> None:
        nodes = tables["nodes"]
        self.names = tables.texts(nodes["name"])
        self._firsts = tables.names("nodes")
        self.parents: list[int] = indices(nodes["parent"]).tolist()
        self.depths: list[int] = nodes["depth"].tolist()
        self.bones: list[bool] = (nodes["flags"] & NodeFlag.BONE.value > 0).tolist()

    @cached_property
    def objects(self) -> list[int]:
        """A bone's armature; any other node is its own."""
        objects: list[int] = []
        for node, parent in enumerate(self.parents):
            objects.append(objects[parent] if self.bones[node] and parent >= 0 else node)
        return objects

    def subtree(self, top: int) -> set[int]:
        """A node and all below it."""
        nodes = {top}
        for node, parent in enumerate(self.parents):
            if parent in nodes:
                nodes.add(node)
        return nodes

    def find(self, path: str) -> int:
        """The first node of this name, or else the least deep that fits the path."""
        if path in self._firsts:
            return self._firsts[path]
        ends = (node for node, name in enumerate(self.names) if path.endswith("/" + name))
        tried: set[tuple[int, str]] = set()
        for node in sorted(ends, key=self.depths.__getitem__):
            if self._fits(node, path, tried):
                return node
        raise Error(not_found("node", path, self._firsts))

    def _fits(self, node: int, path: str, tried: set[tuple[int, str]]) -> bool:
        """Takes names off the end of the path on the way up, since a name may hold slashes."""
        while node >= 0 and (node, path) not in tried:
            if path == self.names[node]:
                return True
            tried.add((node, path))
            path, node = path.removesuffix("/" + self.names[node]), self.parents[node]
        return False
