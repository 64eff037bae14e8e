"""The rules that a file must keep. `runtime/southpaw.h` holds the same ones.

Time and memory are linear in the size of the file, whatever its records claim.
"""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from ...arrays import Array, Ints, Mask
from .. import enums, schema
from ..fields import ALIGNMENT, NONE, Block, Choice, Kind, Ref, Span, Text
from ..schema.clips import MAX_VALUE_WIDTH, OWNER_TABLES, ROOT_MOTION_WIDTH
from ..track_kinds import WIDTHS
from .tables import Tables, indices, members, row_counts

Rules = Iterator[tuple[Mask | np.bool_ | bool, str]]
"""Where each rule holds, and what is wrong if it does not. A rule may rely on the earlier ones."""


def validate(tables: Tables) -> None:
    """Raises an error that names the first rule that the file breaks."""
    groups = (_fields, _nodes, _meshes, _streams, _images, _tracks, _level, _properties, _bulk_data)
    for rules in groups:
        for holds, fault in rules(tables):
            if not np.all(holds):
                raise tables.refusal(f"it is damaged: {fault}")


def _wide(numbers: Array) -> Ints:
    return numbers.astype(np.int64)


def _look_up(values: Array, references: Ints) -> Ints:
    """`values[references]`, with 0 for NONE."""
    return np.append(_wide(values), 0)[indices(references)]


def _of_choices(values: Mapping[Any, int], choices: Ints) -> Ints:
    return np.array([values[choice] for choice in sorted(values)], np.int64)[choices]


def _fields(tables: Tables) -> Rules:
    texts = tables["texts"]
    yield len(tables["info"]) == 1, "there must be one info record"
    yield len(texts) > 0 and not (texts[0] or texts[-1]), "its texts must start and end with 0"
    used: Counter[str] = Counter()
    for name, table in schema.TABLES.items():
        if owners := table.parallel_to:
            fits = len(tables[name]) in (0, len(tables[owners]))
            yield fits, f"its {name} do not match its {owners}"
        for field in table.fields if len(tables[name]) else ():
            column = tables[name] if table.packed else tables[name][field.name]
            yield _in_range(tables, field.kind, column), f"{name}.{field.name} is out of range"
            if isinstance(field.kind, Block):
                used["file"] += int(column["size"].sum(dtype=float))
            elif isinstance(field.kind, Span) and not schema.TABLES[field.kind.table].shared:
                used[field.kind.table] += int(column["count"].sum(dtype=float))
    for name, count in used.items():
        yield count <= len(tables[name]), f"parts of its {name} are used twice"


def _in_range(tables: Tables, kind: Kind, column: Array) -> Mask | bool:
    match kind:
        case Text():
            texts = tables["texts"]
            return (column < len(texts)) & (texts.take(_wide(column) - 1, mode="clip") == 0)
        case Ref(table, optional):
            return (column < len(tables[table])) | ((column == NONE) & optional)
        case Span(table):
            return _wide(column["first"]) + column["count"] <= len(tables[table])
        case Block():
            return _inside(column, len(tables["file"])) & (column["offset"] % ALIGNMENT == 0)
        case Choice(values, growing=False):
            return column < len(values)
    return True


def _inside(extents: Array, size: Array | int) -> Mask:
    end = np.asarray(size, np.uint64)
    return (extents["offset"] <= end) & (extents["size"] <= end - extents["offset"])


def _nodes(tables: Tables) -> Rules:
    nodes, meshes, cameras = tables["nodes"], tables["meshes"], tables["cameras"]
    for name in ("nodes", "collections"):
        parents = indices(tables[name]["parent"])
        yield parents < np.arange(len(parents)), f"one of its {name} comes before its parent"
    depths = _look_up(_wide(nodes["depth"]) + 1, nodes["parent"])
    yield nodes["depth"] == depths, "a node's depth does not follow its parent's"
    yield depths < schema.MAX_DEPTH, f"a chain has more than {schema.MAX_DEPTH:,} nodes"
    for users in (nodes, tables["scatters"]):
        wanted = _look_up(meshes["submeshes"]["count"], users["mesh"])
        yield users["materials"]["count"] == wanted, "materials do not match submeshes"
    wanted = _look_up(meshes["morphs"]["count"], nodes["mesh"])
    yield nodes["weights"]["count"] == wanted, "a node's weights do not match its morphs"
    joints, skinned = tables["skins"]["joints"]["count"], nodes[nodes["skin"] != NONE]
    wanted = _look_up(meshes["joint_count"], skinned["mesh"])
    yield joints > 0, "a skin has no joints"
    yield joints[skinned["skin"]] >= wanted, "a skin has too few joints for its mesh"
    yield tables["scatters"]["instances"]["count"] > 0, "a scatter has no instances"
    holders = nodes["camera"][cameras["node"]]
    yield holders == np.arange(len(cameras)), "a camera's node does not hold it"
    yield (nodes["camera"] != NONE).sum() == len(cameras), "two nodes hold one camera"
    yield cameras["projections"]["count"] == len(tables["targets"]), "a camera lacks a projection"


def _meshes(tables: Tables) -> Rules:
    meshes = tables["meshes"]
    counts, sizes = _wide(meshes["index_count"]), meshes["index_size"]
    yield meshes["vertex_count"] <= schema.MAX_RECORDS, "a mesh has too many vertices"
    yield counts <= schema.MAX_INDICES, "a mesh has too many indices"
    yield (sizes == 2) | (sizes == 4), "an index must have 2 or 4 bytes"
    yield meshes["indices"]["size"] == counts * sizes, "a mesh's indices have the wrong size"
    owners, rows = members(meshes["lods"])
    levels = tables["lods"]["submeshes"][rows]
    yield levels["count"] == meshes["submeshes"]["count"][owners], "a level lacks a submesh"
    yield from _submeshes(tables, meshes["submeshes"], counts)
    yield from _submeshes(tables, levels, counts[owners])
    owners, rows = members(meshes["morphs"])
    morphs = tables["morphs"][rows]
    for name, size in (("vertices", 4), ("positions", 12), ("normals", 12)):
        wanted = _wide(morphs["count"]) * size
        yield morphs[name]["size"] == wanted, f"a morph's {name} have the wrong size"
    yield from _attributes(tables, tables["mesh_attributes"], meshes["vertex_count"])


def _attributes(tables: Tables, holders: Array, counts: Ints) -> Rules:
    owners, rows = members(holders["attributes"])
    known = tables["attributes"]["type"][rows] < len(enums.AttributeType)
    attributes, counts = tables["attributes"][rows[known]], counts[owners[known]]
    components = _wide(attributes["components"])
    yield (components >= 1) & (components <= 16), "an attribute must have 1 to 16 components"
    yield attributes["data"]["size"] == 4 * components * counts, "an attribute has the wrong size"


def _submeshes(tables: Tables, spans: Array, index_counts: Ints) -> Rules:
    owners, rows = members(spans)
    starts = _wide(tables["submeshes"]["first_index"][rows])
    ends = starts + tables["submeshes"]["index_count"][rows]
    yield (starts % 3 == 0) & (ends % 3 == 0), "a submesh splits a triangle"
    yield ends <= index_counts[owners], "a submesh lies outside its indices"
    yield (starts[1:] == ends[:-1]) | (owners[1:] != owners[:-1]), "submeshes are not end to end"


def _streams(tables: Tables) -> Rules:
    meshes = tables["meshes"]
    yield meshes["streams"]["count"] > 0, "a mesh has no streams"
    leading = tables["streams"]["semantic"][meshes["streams"]["first"]]
    yield leading == enums.Semantic.POSITION, "a mesh's first stream does not hold positions"
    owners, rows = members(meshes["streams"])
    streams = tables["streams"][rows]
    semantics, formats, strides = streams["semantic"], streams["format"], streams["stride"]
    layouts = schema.FORMATS.items()
    components = _of_choices({format: count for format, (_, count) in layouts}, formats)
    widths = {format: np.dtype(code).itemsize for format, (code, _) in layouts}
    sizes = components * _of_choices(widths, formats)
    yield (strides >= sizes) & (strides % 4 == 0), "a stream's stride does not fit its format"
    wanted = _wide(strides) * meshes["vertex_count"][owners]
    yield _wide(streams["data"]["size"]) == wanted, "a stream has the wrong size"
    folded = streams["mapping"] == enums.Mapping.OCTAHEDRAL
    normals, joints = semantics == enums.Semantic.NORMAL, semantics == enums.Semantic.JOINTS
    yield ~folded | normals | (semantics == enums.Semantic.TANGENT), "a stream cannot be octahedral"
    wanted = _of_choices(schema.COMPONENTS, semantics) - (folded & normals)
    whole = (formats == enums.Format.UINT8X4) | (formats == enums.Format.UINT16X4)
    yield (components >= wanted) & (whole == joints), "a stream's format does not fit its semantic"
    sets = np.bincount(owners, joints, len(meshes))
    paired = sets == np.bincount(owners, semantics == enums.Semantic.WEIGHTS, len(meshes))
    yield paired & (sets <= 2), "joints and weights must come in one or two pairs of streams"
    yield (
        (sets > 0) | (meshes["joint_count"] == 0),
        "a mesh counts joints but has no stream of them",
    )


def _images(tables: Tables) -> Rules:
    images = tables["images"]
    embedded = tables["texts"][images["path"]] == 0
    yield images["data"]["size"] == images["file_size"] * embedded, "an image has the wrong size"
    compressed = images["compression"] != enums.Compression.NONE
    yield compressed == (images["levels"]["count"] > 0), "an image's levels do not fit its kind"
    owners, rows = members(images["levels"])
    levels = tables["levels"][rows]
    yield _inside(levels, images["file_size"][owners]), "a level lies outside its image"
    block = _of_choices(schema.BLOCK_BYTES, images["compression"][owners])
    across, down = (_wide(levels["width"]) + 3) // 4, (_wide(levels["height"]) + 3) // 4
    fits = (levels["row_pitch"] == across * block) & (levels["rows"] == down)
    fits &= levels["size"] == levels["row_pitch"].astype(np.uint64) * levels["rows"]
    yield fits, "a level's size does not fit its texels"
    halvings = np.minimum(rows - images["levels"]["first"][owners], 32)
    for side in ("width", "height"):
        wanted = np.maximum(_wide(images[side][owners]) >> halvings, 1)
        yield levels[side] == wanted, f"a level's {side} does not follow its image's"


def _tracks(tables: Tables) -> Rules:
    tracks, values = tables["tracks"], tables["value_tracks"]
    values = values[values["owner_kind"] < len(enums.ValueOwner)]
    owners = {kind: len(tables[name]) for kind, name in OWNER_TABLES.items()}
    yield values["owner"] < _of_choices(owners, values["owner_kind"]), "a track has no owner"
    widths = _wide(values["width"])
    yield (widths >= 1) & (widths <= MAX_VALUE_WIDTH), "a track's width is out of range"
    yield from _keys(values, widths)
    yield from _keys(tables["root_motions"], ROOT_MOTION_WIDTH)
    yield from _keys(tracks, _of_choices(WIDTHS, tracks["motion"]))
    known = tracks["morph"] < tables["nodes"]["weights"]["count"][tracks["node"]]
    yield known | (tracks["motion"] != enums.Motion.WEIGHT), "a track's morph does not exist"


def _keys(tracks: Array, widths: Ints | int) -> Rules:
    yield tracks["times"]["count"] > 0, "a track has no keys"
    numbers, codes = row_counts(tracks) * widths, tracks["codes"]["count"]
    wanted = np.where(codes > 0, 2 * widths, numbers)
    yield (codes == 0) | (codes == numbers), "a track's codes do not fit its keys"
    yield tracks["values"]["count"] == wanted, "a track's values do not fit its keys"


def _level(tables: Tables) -> Rules:
    scatters, colliders = tables["scatters"], tables["colliders"]
    yield from _attributes(tables, tables["scatter_attributes"], scatters["instances"]["count"])
    yield tables["curves"]["line"]["count"] > 0, "a curve has no line"
    meshed = np.isin(colliders["shape"], (enums.ColliderShape.HULL, enums.ColliderShape.MESH))
    yield ~meshed | (colliders["mesh"] != NONE), "a collider lacks its mesh"
    meshes = tables["collision_meshes"]
    yield meshes["indices"]["count"] % 3 == 0, "a collision mesh splits a triangle"
    owners, rows = members(meshes["indices"])
    inside = tables["collision_indices"][rows] < meshes["positions"]["count"][owners]
    yield inside, "an index of a collision mesh names no vertex"


def _properties(tables: Tables) -> Rules:
    properties = tables["properties"]
    depths, types = _wide(properties["depth"]), properties["type"]
    opens = (types == enums.PropertyType.GROUP) | (types == enums.PropertyType.LIST)
    yield depths <= np.append(0, depths + opens)[:-1], "a property is in no group or list"
    yield depths <= schema.MAX_PROPERTY_DEPTH, "properties are nested too deeply"
    single = types <= enums.PropertyType.FLOAT
    yield ~single | (properties["numbers"]["count"] == 1), "a property lacks its number"
    for name, table in schema.TABLES.items():
        for field in (field for field in table.fields if field.kind == Span("properties")):
            spans = tables[name][field.name]
            yield depths[spans["first"][spans["count"] > 0]] == 0, "properties start inside a group"


def _bulk_data(tables: Tables) -> Rules:
    meshes, streams = tables["meshes"], tables["streams"]
    limits = meshes["vertex_count"].tolist()
    for block, size, limit in zip(meshes["indices"], meshes["index_size"], limits, strict=True):
        yield _below(tables.block(block).view(f"<u{size}"), limit), "an index names no vertex"
    owners, rows = members(meshes["streams"])
    chosen = streams["semantic"][rows] == enums.Semantic.JOINTS
    for stream, limit in zip(
        streams[rows[chosen]], meshes["joint_count"][owners[chosen]], strict=True
    ):
        yield _below(tables.elements(stream), limit), "a vertex names no joint"
    for owner, row in zip(*members(meshes["morphs"]), strict=True):
        vertices = tables.block(tables["morphs"]["vertices"][row]).view("<u4")
        yield vertices[1:] > vertices[:-1], "a morph's vertices do not rise"
        yield _below(vertices[-1:], limits[owner]), "a morph names no vertex"


def _below(values: Array, limit: int) -> bool:
    return not values.size or int(values.max()) < limit
