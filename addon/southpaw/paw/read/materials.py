"""Materials, textures and images as a reader sees them."""

from pathlib import Path, PureWindowsPath
from typing import Any

import numpy as np

from ...errors import Error
from ..material_inputs import INPUTS, Usage
from ..schema.materials import FIXED_MAPS
from .records import Record
from .tables import drafted

_ATTRIBUTES = {name: row for row in INPUTS.values() for name in (row.factor, f"{row.name}_map")}


class Material(Record, table="materials"):
    """A surface. Every input's factor is an attribute, and so is its texture, as `<input>_map`."""

    def __getattr__(self, name: str) -> Any:
        if name in self._fields or name not in _ATTRIBUTES:
            return super().__getattr__(name)
        row = _ATTRIBUTES[name]
        stored = next((record for record in self.inputs if record.kind == row.kind), None)
        if name != row.factor:
            return stored and stored.map
        factor = stored.factor if stored else np.array(row.default, np.float32)
        return factor if row.usage is Usage.COLOR else factor[0].item()

    def __dir__(self) -> list[str]:
        return sorted({*super().__dir__(), *_ATTRIBUTES})

    @property
    def reflectance(self) -> float:
        """The share of light that the part that is not metal reflects head-on: F0."""
        ior: float = max(self.ior, 0)
        return float(min(self.specular * ((ior - 1) / (ior + 1)) ** 2, 1))

    @property
    def maps(self) -> dict[str, "Texture"]:
        """The textures that the material has, by input."""
        later = {record.kind.name.lower(): record.map for record in self.inputs}
        found = later | {name: getattr(self, f"{name}_map") for name in FIXED_MAPS}
        return {name: found[name] for name in INPUTS if found.get(name)}

    @property
    def extra_maps(self) -> dict[str, "Texture"]:
        """The textures for the engine's own shader, by their labels."""
        return {record.name: record.map for record in self.extra_textures}


class Texture(Record, table="textures"):
    """How a material samples an image."""


class Level(Record, table="levels"):
    """One mip level, at `offset` in its image's bytes."""


class Image(Record, table="images"):
    """An image file."""

    def read(self) -> bytes:
        """Returns the whole file, whether it is embedded or lies at `path`."""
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
