"""Finds the node that a pointer to an object means, where collection instances repeat objects."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from ...paw.model import Properties, Property, Reference
from .placements import Placement, Role


class NodeFinder:
    """Finds the nodes of objects, which it knows by their `session_uid`."""

    def __init__(self, placements: Sequence[Placement]) -> None:
        self._placements = placements
        self._within: dict[int, dict[int | None, int]] = {}
        self._nodes: dict[int, list[int]] = defaultdict(list)
        for index, placement in enumerate(placements):
            if placement.role is Role.OBJECT:
                self._nodes[placement.object.session_uid].append(index)

    def first_nodes(self) -> dict[int, int]:
        """Returns the first node of each object."""
        return {identity: nodes[0] for identity, nodes in self._nodes.items()}

    def nearest(self, target: int, start: int) -> int | None:
        """Returns the target's node in the innermost instance that also holds the node `start`."""
        if target not in self._within:
            within = self._within[target] = {}
            for node in self._nodes.get(target, ()):  # Less deeply nested ones come first.
                for instancer in self._instancers(node):
                    within.setdefault(instancer, node)
        within = self._within[target]
        # An instancer that points at a member of its collection means its own copy.
        return next(
            (within[key] for key in (start, *self._instancers(start)) if key in within), None
        )

    def resolved(self, properties: Properties, start: int) -> Properties:
        """Returns the properties of the node `start`, with its own nodes in their references."""
        return {name: self._resolved(value, start) for name, value in properties.items()}

    def _resolved(self, value: Property, start: int) -> Property:
        if isinstance(value, Reference) and value.target:
            reference = Reference(value)
            reference.node = self.nearest(value.target, start)
            return reference
        if isinstance(value, Mapping):
            return self.resolved(value, start)
        return [self._resolved(member, start) for member in value] if type(value) is list else value

    def _instancers(self, node: int) -> Iterator[int | None]:
        """Yields the nodes whose instances hold this one, innermost first, and then None."""
        frame: int | None = node
        while frame is not None:
            yield (frame := self._placements[frame].frame)
