"""The wrong choices of an engine, made by altering what a file tells it."""

import numpy as np

import southpaw
from southpaw.paw import schema
from southpaw.paw.enums import Semantic, TargetFlag


class Altered:
    """A file's tables as writable arrays, and its record and projection for one target."""

    def __init__(self, path, target):
        self.data, self.scene = bytearray(path.read_bytes()), southpaw.load(path.read_bytes())
        index = [record.name for record in self.scene.targets].index(target)
        self.target = self.table("targets")[index]
        self.projection = self.table("projections")["value"][index]

    def table(self, name):
        table = schema.TABLES[name]
        count = np.frombuffer(self.data, schema.HEADER, 1)["table_count"][0]
        entries = np.frombuffer(self.data, schema.ENTRY, count, schema.HEADER.itemsize)
        (entry,) = entries[entries["tag"] == table.tag]
        return np.frombuffer(self.data, table.dtype, entry["count"], entry["offset"])


def made(mistake, path, target):
    """Writes a copy of the file that leads an engine into the mistake."""
    file, copy = Altered(path, target), path.with_name("altered.paw")
    mistake(file)
    copy.write_bytes(file.data)
    return copy


def other_transpose(file):
    file.target["flags"] ^= TargetFlag.TRANSPOSE.value
    file.target["packing"] ^= 1


def other_depth_range(file):
    """Clip depth z / w is mapped from one range to the other."""
    z, w = file.projection[:, 2], file.projection[:, 3]
    z[:] = (z + w) / 2 if file.target["depth_range"][0] else 2 * z - w


def other_winding(file):
    file.target["front_face"] ^= 1


def other_y_direction(file):
    """The front face changes with it, so that only the direction is wrong."""
    file.projection[:, 1] *= -1
    other_winding(file)


def other_tangent_sign(file):
    for stream in file.table("streams"):
        if stream["semantic"] == Semantic.TANGENT:
            offset, size = stream["data"]
            np.frombuffer(file.data, np.float32, size // 4, offset)[3::4] *= -1


def no_half_pixel_offset(file):
    file.target["half_pixel_offset"] = 0
