"""Materials, textures and images as a reader sees them."""

from pathlib import Path, PureWindowsPath

from ...errors import Error
from .. import schema
from .records import Record
from .tables import drafted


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
        path = drafted(Path(self.tables.path.parent, self.path), self.tables.drafts)
        try:
            if path.stat().st_size != self.file_size or not path.is_file():
                raise Error(f"{path} is not the image that was exported.")
            return path.read_bytes()
        except OSError as error:
            raise Error(f"Cannot read {path}: {error.strerror or error}.") from error
