"""Exports the open scene, and verifies the file as it is or after damaging it."""

import numpy as np

import southpaw
from southpaw.verify import verify


class Exported:
    def __init__(self, folder, **options):
        options = {"bake_size": 64} | options
        self.options = southpaw.Options(**options)
        self.path = folder / "verified.paw"
        self.warnings = southpaw.export(self.path, **options).warnings
        self.file = southpaw.load(self.path.read_bytes())
        self._bytes = bytearray(self.path.read_bytes())

    def writable(self, array):
        """The same part of the file as this array of `self.file`, to be changed in place."""
        start = array.ctypes.data - self.file.tables["file"].ctypes.data
        return np.ndarray(array.shape, array.dtype, self._bytes, start, array.strides)

    def table(self, name):
        return self.writable(self.file.tables[name])

    def stream(self, mesh, semantic):
        return self.writable(self.file.mesh(mesh).stream(semantic).elements)

    def verdict(self, warnings=None):
        self.path.write_bytes(self._bytes)
        return verify(self.path, self.options, self.warnings if warnings is None else warnings)

    def failures(self, warnings=None):
        return "\n".join(self.verdict(warnings).failures)
