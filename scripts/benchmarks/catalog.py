"""The benchmark's scenes, what each must beat, and which exporters cannot write it."""

from collections.abc import Mapping
from dataclasses import dataclass, field

RIVALS = ("gltf", "fbx", "usd", "obj")
LABELS = {
    "southpaw": "Southpaw",
    "gltf": "glTF",
    "fbx": "FBX",
    "usd": "USD",
    "obj": "OBJ",
    "gltfpack": "glTF + gltfpack",
    "alembic": "Alembic",
    "animated_usd": "USD",
}


@dataclass(frozen=True)
class Case:
    """One row of a table."""

    name: str
    title: str
    """With a place for `count`."""
    builder: str
    """A function of `scenes`, which takes `count`."""
    count: int
    target: float | None = None
    """Times faster than glTF."""
    memory_target: float | None = None
    """The most added memory, as a share of glTF's."""
    options: Mapping[str, object] = field(default_factory=dict)
    lacks: Mapping[str, str] = field(default_factory=dict)
    """For each exporter that cannot write the same content, what it leaves out."""
    skimps: Mapping[str, str] = field(default_factory=dict)
    """The same for those that come near it. They are timed, but do not count as the fastest."""


_TANGENTS = {"tangents": "always"}
_NO_TANGENTS = {"usd": "no tangents", "obj": "no tangents"}
_BARE = {"usd": "no morph normals"}
_FLAT = {"obj": "no hierarchy"}
_EXPANDED = {"obj": "no instances"}
_NO_SCATTER = _EXPANDED | {"fbx": "drops them"}

PROP = Case("prop", "One prop, {:,} triangles", "smooth", 1_000, target=1)
SMOOTH = Case("smooth", "Smooth mesh, {:,} triangles", "smooth", 1_000_000, 10, 0.5)
FACETED = Case("faceted", "Faceted, 8 materials, {:,} triangles", "faceted", 1_000_000, 6, 0.5)
MESHES = Case("meshes", "{:,} small meshes in a hierarchy", "meshes", 3_000, 15, 0.5, lacks=_FLAT)
OBJECTS = Case("objects", "{:,} objects sharing 10 meshes", "objects", 20_000, lacks=_EXPANDED)
MILLION = Case("million", "{:,} instances", "instances", 1_000_000, lacks=_NO_SCATTER)
NESTED = Case(
    "nested",
    "{:,} instances, nested through Object Info",
    "nested_instances",
    5_000_000,
    lacks=_NO_SCATTER,
)
CHAIN = Case("chain", "One chain of {:,} parents", "chain", 900, lacks=_FLAT)
MORPHS = Case("morphs", "{:,} shape keys", "morphs", 300, lacks={"obj": "no morphs"}, skimps=_BARE)
LONG_CLIP = Case("long_clip", "One clip, {:,} frames", "long_clip", 5_000, lacks={"obj": "no skin"})
BONES = Case("bones", "One clip, {:,} bones", "bones", 1_000, lacks={"obj": "no skin"})
HIDDEN = Case("hidden", "{:,} objects, half disabled in the viewport", "hidden", 10_000)
MIRRORED = Case("mirrored", "{:,} meshes with shape keys under Mirror", "mirrored_morphs", 500)
MOVERS = Case(
    "movers", "{:,} objects, each with an action", "movers", 300, lacks={"obj": "no clips"}
)

STATIC = (
    SMOOTH,
    Case(
        "smooth_tangents",
        "The same with tangents",
        "smooth",
        1_000_000,
        2,
        0.5,
        _TANGENTS,
        _NO_TANGENTS,
    ),
    FACETED,
    Case(
        "faceted_tangents",
        "The same with tangents",
        "faceted",
        1_000_000,
        4,
        0.5,
        _TANGENTS,
        _NO_TANGENTS,
    ),
    MESHES,
    Case("instances", "{:,} instances", "instances", 50_000, 300, 0.5, lacks=_NO_SCATTER),
    PROP,
)
CHARACTER = Case(
    "character",
    "100 bones, {:,} triangles, 20 shape keys, 10 actions",
    "character",
    50_000,
    target=15,
    lacks={"usd": "one clip only", "obj": "no skin"},
)
FURTHER = (
    Case("materials", "One mesh, {:,} materials", "materials", 1_000),
    Case("uv_sets", "8 UV sets, {:,} triangles", "uv_sets", 250_000, lacks={"obj": "one UV set"}),
    Case("ngons", "{:,} concave 12-gons", "ngons", 50_000),
    CHAIN,
    OBJECTS,
    MILLION,
    NESTED,
    MORPHS,
    LONG_CLIP,
    MOVERS,
    Case("crowd", "{:,} copies of a skinned character", "crowd", 100, lacks={"obj": "no skin"}),
    Case("textures", "8 PNG textures, {:,} pixels each", "textures", 4096**2),
)
COOKED = (SMOOTH, FACETED, MESHES)
SCALED = (SMOOTH, MESHES, OBJECTS, HIDDEN, MILLION, BONES, LONG_CLIP, MOVERS, MORPHS, MIRRORED)
CLOTH = Case("cloth", "Smooth cloth, {:,} vertices, 120 frames", "cloth", 10_000)
INTERFACES = (
    PROP,
    SMOOTH,
    OBJECTS,
    CHARACTER,
    CLOTH,
    Case("level", "{:,} props with rigid bodies, and curves", "level", 3_000),
    Case("town", "{:,} houses that are baked", "town", 10, options={"bake": "auto"}),
)
