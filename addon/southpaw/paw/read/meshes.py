"""Meshes as a reader sees them: decoded streams, triangles, levels of detail and morphs."""

import numpy as np

from ...arrays import Array, Floats, Ints, normalized
from ...errors import Error, UsageError, not_found
from ..enums import Mapping, Semantic
from ..schema import COMPONENTS
from .records import Record


class Stream(Record, table="streams"):
    """One vertex attribute."""

    @property
    def elements(self) -> Array:
        """(vertices, components) as stored."""
        return self.tables.elements(self.raw)

    @property
    def values(self) -> Array:
        """(vertices, components) decoded to float32. Joints stay whole numbers."""
        elements, semantic = self.elements, self.semantic
        if semantic == Semantic.JOINTS:
            return elements
        values = elements.astype(np.float32)
        if elements.dtype.kind == "u":
            values /= np.iinfo(elements.dtype).max
        values *= self.scale[: values.shape[1]]
        values += self.offset[: values.shape[1]]
        if self.mapping == Mapping.OCTAHEDRAL:
            values = np.hstack([_unfolded(values[:, :2]), values[:, 3:]])
        return values[:, : COMPONENTS[semantic]]


class Submesh(Record, table="submeshes"):
    """The triangles of one draw call; `Mesh.triangles` gives them."""


class Lod(Record, table="lods"):
    """A coarser level of a mesh."""


class Morph(Record, table="morphs"):
    """A sparse morph target."""

    @property
    def vertices(self) -> Ints:
        """(count,)."""
        return self.tables.block(self.raw["vertices"]).view("<u4")

    @property
    def positions(self) -> Floats:
        """Offsets (count, 3)."""
        return self.tables.block(self.raw["positions"]).view("<f4").reshape(-1, 3)

    @property
    def normals(self) -> Floats:
        """Offsets (count, 3)."""
        return self.tables.block(self.raw["normals"]).view("<f4").reshape(-1, 3)


class Attribute(Record, table="attributes"):
    """An attribute or vertex group that was kept for the engine."""

    @property
    def values(self) -> Array:
        """(vertices or instances, components), float32 or int32."""
        dtype = np.dtype(self.type.name.lower()).newbyteorder("<")
        return self.tables.block(self.raw["data"]).view(dtype).reshape(-1, self.components)


class HasAttributes:
    """Looks up the attributes of a mesh or a scatter."""

    attributes: list[Attribute]

    def attribute(self, name: str) -> Array | None:
        """Returns the values (vertices or instances, components), or None if there are none."""
        return next((found.values for found in self.attributes if found.name == name), None)


class Mesh(Record, HasAttributes, table="meshes"):
    """Indexed triangles. An attribute that the mesh lacks is None."""

    @property
    def indices(self) -> Ints:
        """(index_count,) uint16 or uint32, of all submeshes and levels of detail."""
        return self.tables.block(self.raw["indices"]).view(f"<u{self.index_size}")

    def triangles(self, submesh: int | None = None, lod: int = 0) -> Ints:
        """Returns indices (n, 3) of one submesh or all. Level 0 is full detail, 1 `lods[0]`."""
        if not 0 <= lod <= self.raw["lods"]["count"]:
            raise UsageError(f"The mesh {self.name} has no level of detail {lod}.")
        level = self.lods[lod - 1] if lod else self
        parts = self.tables.span("submeshes", level.raw["submeshes"])
        if submesh is not None:
            if not 0 <= submesh < len(parts):
                raise UsageError(f"The mesh {self.name} has no submesh {submesh}.")
            parts = parts[[submesh]]
        start = int(parts["first_index"][0]) if len(parts) else 0
        return self.indices[start : start + int(parts["index_count"].sum())].reshape(-1, 3)

    def stream(self, semantic: Semantic, name: str = "") -> Stream | None:
        """Returns the stream of this semantic and name; with no name, the first."""
        named = (stream for stream in self.streams_of(semantic) if name in ("", stream.name))
        return next(named, None)

    def streams_of(self, semantic: Semantic) -> list[Stream]:
        """Returns all streams of a semantic, in order."""
        if not isinstance(semantic, Semantic):
            raise UsageError(f"A semantic is a member of paw.enums.Semantic, not {semantic!r}.")
        return [stream for stream in self.streams if stream.semantic == semantic]

    @property
    def positions(self) -> Floats:
        """(vertices, 3)."""
        return Stream(self.tables, int(self.raw["streams"]["first"])).values

    @property
    def normals(self) -> Floats | None:
        """(vertices, 3)."""
        return self._values(Semantic.NORMAL)

    def tangents(self, name: str = "") -> Floats | None:
        """Returns (vertices, 4) for a UV set. The bitangent is `cross(normal, tangent) * w`."""
        return self._values(Semantic.TANGENT, name)

    def uvs(self, name: str = "") -> Floats | None:
        """Returns (vertices, 2)."""
        return self._values(Semantic.UV, name)

    def colors(self, name: str = "") -> Floats | None:
        """Returns (vertices, 4), in the stream's `color_space`."""
        return self._values(Semantic.COLOR, name)

    @property
    def joints(self) -> Ints | None:
        """(vertices, 4 or 8) indices into a skin's joints."""
        return self._joined(Semantic.JOINTS)

    @property
    def weights(self) -> Floats | None:
        """(vertices, 4 or 8), for `joints`."""
        return self._joined(Semantic.WEIGHTS)

    def morph(self, name: str) -> Morph:
        """Returns the morph of this name. `morphs.index` gives its place among a node's weights."""
        morphs: dict[str, Morph] = {morph.name: morph for morph in reversed(self.morphs)}
        if name not in morphs:
            raise Error(not_found("morph", name, reversed(morphs)))
        return morphs[name]

    def morphed(self, values: Floats, member: str, weights: Floats) -> Floats:
        """Adds the weighted "positions" or "normals" of the morphs to values (vertices, 3)."""
        result = values.astype(float)
        for morph, weight in zip(self.morphs if weights.any() else (), weights, strict=False):
            if weight:
                result[morph.vertices] += weight * getattr(morph, member)
        return result

    def _values(self, semantic: Semantic, name: str = "") -> Array | None:
        stream = self.stream(semantic, name)
        return stream.values if stream else None

    def _joined(self, semantic: Semantic) -> Array | None:
        parts = [stream.values for stream in self.streams_of(semantic)]
        return np.hstack(parts) if parts else None


def _unfolded(points: Floats) -> Floats:
    z = 1 - np.abs(points).sum(axis=1, keepdims=True)
    return normalized(np.hstack([points - np.copysign(np.maximum(-z, 0), points), z]))
