"""The table by which a node refers to another .paw file."""

from ..fields import Field, Text, table

MAX_PREFAB_DEPTH = 32
"""The most files in one chain of prefabs."""

TABLES = (
    table(
        "node_prefabs", "node_prefab", b"PFAB", "The prefab that a node places.",
        Field("prefab", Text(),
              "A .paw to draw in the node's space, from this file's folder; or empty."),
        parallel_to="nodes", version=2,
    ),
)  # fmt: skip
