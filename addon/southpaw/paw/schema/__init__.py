"""Every table of a .paw file, declared once, with one module for each topic.

The writer, the Python reader, the C header and the format manual all follow from these.
docs/format.md says how the format may grow.
"""

import numpy as np

from ..fields import Table
from ..track_kinds import WIDTHS
from . import (
    bounds,
    cameras,
    clips,
    curves,
    lights,
    materials,
    meshes,
    nodes,
    physics,
    prefabs,
    properties,
    skins,
)
from .materials import BLOCK_BYTES
from .meshes import COMPONENTS, FORMATS

__all__ = ["BLOCK_BYTES", "COMPONENTS", "FORMATS", "WIDTHS"]

_TOPICS = (
    nodes,
    meshes,
    skins,
    bounds,
    cameras,
    lights,
    physics,
    curves,
    materials,
    clips,
    properties,
    prefabs,
)

TABLES: dict[str, Table] = {table.name: table for topic in _TOPICS for table in topic.TABLES}

PARALLEL_TABLES = {
    name: [table for table in TABLES.values() if table.parallel_to == name] for name in TABLES
}
"""For each table, the later ones that add fields to its records."""

FIRST_TABLES = (
    *("info", "targets", "nodes", "scatters", "instances", "slots", "collections", "memberships"),
    *("meshes", "streams", "submeshes", "lods", "morphs", "weights", "skins", "joints", "cameras"),
    *("projections", "lights", "materials", "textures", "images", "levels", "clips", "tracks"),
    *("times", "values", "codes", "events", "properties", "numbers", "texts"),
)
"""The tables of the first release. The directory lists these even when they are empty."""

MAGIC = b"\x89PAW\r\n\x1a\n"

VERSION = max(table.version for table in TABLES.values())
"""The latest version that the readers know. A file has the highest version of its tables."""

HEADER = np.dtype([("magic", "S8"), ("version", "<u4"), ("table_count", "<u4"), ("size", "<u8")])
ENTRY = np.dtype([("tag", "S4"), ("record_size", "<u4"), ("count", "<u8"), ("offset", "<u8")])
"""One table in the directory, which follows the header."""

MAX_FILE_SIZE = 1 << 40
MAX_TABLES = 1024
MAX_RECORDS = 1 << 28
"""The most records in any one table, and the most vertices in a mesh."""
MAX_INDICES = 1 << 30
MAX_DEPTH = 1 << 16
"""The most nodes in one chain of parents."""
MAX_PROPERTY_DEPTH = 64
