"""Nodes, cameras, lights, skins and surfaces as a reader sees them."""

from dataclasses import replace
from pathlib import Path, PureWindowsPath

from ...arrays import Matrices
from ...errors import Error
from ...space import targets
from ...space.projection import Optics
from .. import schema
from ..enums import CameraKind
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
    def path(self) -> str:
        """The names from its root down to it, with slashes between."""
        chain = [self]
        while parent := chain[-1].parent:
            chain.append(parent)
        return "/".join(node.name for node in reversed(chain))


class Scatter(Record, table="scatters"):
    """Many copies of one mesh or light."""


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


class Material(Record, table="materials"):
    """A metallic-roughness surface."""

    @property
    def reflectance(self) -> float:
        """Head-on, of the part that is not metal: F0."""
        ior: float = max(self.ior, 0)
        return float(min(self.specular * ((ior - 1) / (ior + 1)) ** 2, 1))

    @property
    def maps(self) -> dict[str, "Texture"]:
        """The textures that it has, by input."""
        found = {name: getattr(self, f"{name}_map") for name in schema.MAPS}
        return {name: texture for name, texture in found.items() if texture}


class Texture(Record, table="textures"):
    """How a material samples an image."""


class Level(Record, table="levels"):
    """One mip level, at `offset` in its image's bytes."""


class Image(Record, table="images"):
    """An image file."""

    def read(self) -> bytes:
        """The whole file, whether it is embedded or lies at `path`."""
        if not self.path:
            return self.data.tobytes()
        if self.tables.path is None or PureWindowsPath(self.path).anchor:
            raise Error(f"Cannot find the image {self.path}: it needs a path relative to a .paw.")
        path = Path(self.tables.path.parent, self.path)
        try:
            if path.stat().st_size != self.file_size or not path.is_file():
                raise Error(f"{path} is not the image that was exported.")
            return path.read_bytes()
        except OSError as error:
            raise Error(f"Cannot read {path}: {error.strerror or error}.") from error
