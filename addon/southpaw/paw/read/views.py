"""Nodes, cameras, lights and skins as a reader sees them."""

from dataclasses import replace

from ...arrays import Array, Matrices
from ...space import targets
from ...space.projection import Optics
from ..enums import CameraKind
from . import level  # noqa: F401 (it defines the classes of curves and collision meshes)
from .meshes import HasAttributes
from .records import Record, named


class Info(Record, table="info"):
    """The scene as a whole."""


class Node(Record, table="nodes"):
    """An object or a bone."""

    @property
    def children(self) -> list["Node"]:
        found = self.tables.referrers("nodes", "parent", self.index)
        return [Node(self.tables, index) for index in found]

    @property
    def scatters(self) -> list["Scatter"]:
        found = self.tables.referrers("scatters", "node", self.index)
        return [Scatter(self.tables, index) for index in found]

    @property
    def points(self) -> Array:
        """Its point cloud and loose vertices, as a structured array."""
        span = self.tables.with_defaults("node_curves")["points"][self.index]
        return self.tables.span("points", span)

    @property
    def path(self) -> str:
        """The names from its root down to it, with slashes between."""
        chain = [self]
        while parent := chain[-1].parent:
            chain.append(parent)
        return "/".join(node.name for node in reversed(chain))


class Scatter(Record, HasAttributes, table="scatters"):
    """Many copies of one mesh, light or set of colliders."""


class Collection(Record, table="collections"):
    """A collection."""


class Skin(Record, table="skins"):
    """The joints that deform a mesh."""


class Joint(Record, table="joints"):
    """One node of a skin, with its inverse bind matrix."""


class Light(Record, table="lights"):
    """A light."""


class Target(Record, table="targets"):
    """The rules of one graphics API."""

    @property
    def rules(self) -> targets.Target:
        """In the form that the projection functions take."""
        return targets.Target(
            self.name,
            tuple(self.depth_range.tolist()),
            self.flip_y,
            self.packing.name.lower(),
            self.transpose_on_cpu,
            self.front_face.name.lower(),
            self.texture_v_sign,
            self.half_pixel_offset,
        )


class Camera(Record, table="cameras"):
    """A camera."""

    @property
    def name(self) -> str:
        return self.node.name

    @property
    def optics(self) -> Optics:
        orthographic, fit = self.kind == CameraKind.ORTHOGRAPHIC, self.fit.name.lower()
        shift, (near, far) = tuple(self.shift.tolist()), self.clip_range.tolist()
        return Optics(orthographic, fit, self.lens, self.sensor, shift, self.aspect, near, far)

    def projection(
        self,
        target: str | targets.Target,
        aspect: float | None = None,
        *,
        reversed_z: bool = False,
        infinite_far: bool = False,
        lens: float | None = None,
    ) -> Matrices:
        """The stored projection for a target, or a new one if any other argument is given."""
        if isinstance(target, str):
            record = named(self.tables, "targets", target)
            if aspect is None and lens is None and not (reversed_z or infinite_far):
                return self.projections[record.index].copy()
            target = record.rules
        optics = self.optics if lens is None else replace(self.optics, lens=lens)
        return optics.frustum(aspect).projection(target, reversed_z, infinite_far)
