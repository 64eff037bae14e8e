"""A file's contents as the text that `southpaw inspect` prints."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import Any

from ..console import counted, in_units
from .contents import Values

_MOST_ROWS = 24


def listing(found: Values) -> Iterator[str]:
    nodes = found["nodes"]
    prefabs = Counter(node["prefab"] for node in nodes if node["prefab"])
    drawn = f"{counted(found['triangles'], 'triangle')} drawn" + " besides prefabs" * bool(prefabs)
    low, high = (", ".join(f"{number:.4g}" for number in corner) for corner in found["bounds"])
    yield f"{found['file']}: {in_units(found['size'])}, format version {found['version']}"
    yield f"Scene {found['name']}: {drawn}"
    yield f"Bounds ({low}) to ({high}) m; +Z is Blender's {found['forward'].upper()}"
    yield from _section("Nodes", _tree(nodes), partial(_node, found))
    yield from _section(
        "Prefabs", list(prefabs), lambda path: [path, counted(prefabs[path], "node")]
    )
    for name, row in _ROWS.items():
        yield from _section(name.capitalize(), found[name], row)
    yield from _level(nodes, found["scatters"])
    yield from _section("Bone collections", found["bone_collections"], partial(_bones, nodes))
    yield from _section("Targets", found["targets"], _target)
    yield "  Transpose is for v * M. HLSL that does not declare row_major needs the opposite."
    yield ""
    yield "Bytes"
    yield from _aligned(
        [
            [name, f"{in_units(size):>9}", f"{size / found['size']:6.1%}"]
            for name, size in found["bytes"].items()
        ]
    )


def _level(nodes: list[Values], scatters: list[Values]) -> Iterator[str]:
    """Lists what is not drawn, each row under the name of its node."""
    holders = [
        *nodes,
        *({**scatter, "name": nodes[scatter["node"]]["name"]} for scatter in scatters),
    ]
    colliders = [{**shape, "name": node["name"]} for node in holders for shape in node["colliders"]]
    curves = [{**curve, "name": node["name"]} for node in nodes for curve in node["curves"]]
    yield from _section("Bodies", [node for node in nodes if node["body"]], _body)
    yield from _section("Colliders", colliders, _collider)
    yield from _section("Joints", [node for node in nodes if node["joint"]], partial(_joint, nodes))
    yield from _section("Curves", curves, _curve)


def _section(title: str, items: Sequence[Any], row: Callable[[Any], list[str]]) -> Iterator[str]:
    if items:
        yield ""
        yield f"{title} ({len(items):,})"
        yield from _aligned(list(map(row, items[:_MOST_ROWS])))
    if len(items) > _MOST_ROWS:
        yield f"  and {len(items) - _MOST_ROWS:,} more, which --json lists"


def _aligned(rows: list[list[str]]) -> Iterator[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        cells = (cell.ljust(width) for cell, width in zip(row, widths, strict=True) if width)
        yield "  " + "  ".join(cells).rstrip()


def _names(records: Iterable[Values]) -> list[str]:
    return list(dict.fromkeys(record["name"] for record in records))


def _flags(record: Values, *names: str) -> list[str]:
    return [name.replace("_", " ") for name in names if record[name]]


def _tree(nodes: list[Values]) -> list[tuple[int, int]]:
    """Lists each node's index and depth, with children right after their parent."""
    children: dict[int | None, list[int]] = {}
    for index in reversed(range(len(nodes))):
        children.setdefault(nodes[index]["parent"], []).append(index)
    order, stack = [], [(index, 0) for index in children.get(None, ())]
    while stack:
        index, depth = stack.pop()
        order.append((index, depth))
        stack += [(child, depth + 1) for child in children.get(index, ())]
    return order


def _node(found: Values, place: tuple[int, int]) -> list[str]:
    index, depth = place
    node = found["nodes"][index]
    notes = [] if node["mesh"] is None else [f"mesh {found['meshes'][node['mesh']]['name']}"]
    if scatters := [scatter for scatter in found["scatters"] if scatter["node"] == index]:
        notes.append(counted(sum(scatter["instances"] for scatter in scatters), "instance"))
        notes += _names(attribute for scatter in scatters for attribute in scatter["attributes"])
    if node["points"]:
        notes.append(counted(node["points"], "point"))
    if node["shape"] != "none":
        notes.append(f"{node['shape']} {node['size']:.4g} m")
    notes += [part for part in ("camera", "light") if node[part] is not None]
    notes += _flags(node, "prefab", "bone", "hidden", "mirrored", "shadow_only", "no_shadow")
    return ["  " * depth + node["name"], ", ".join(notes)]


def _mesh(mesh: Values) -> list[str]:
    extras = [stream["semantic"] for stream in mesh["streams"][1:]] + _names(mesh["attributes"])
    extras += [
        counted(len(mesh[f"{noun}s"]), noun) for noun in ("morph", "lod") if mesh[f"{noun}s"]
    ]
    triangles, vertices = counted(mesh["triangles"], "triangle"), mesh["vertex_count"]
    size = in_units(mesh["bytes"])
    return [mesh["name"], triangles, f"{vertices:,} vertices", size, ", ".join(extras)]


def _material(material: Values) -> list[str]:
    kind = ", ".join([material["alpha_mode"], *_flags(material, "unlit", "baked")])
    maps = [*material["maps"], *_names(material["extra_textures"])]
    factors = [f"{row['kind']} factor" for row in material["inputs"] if not row["map"]]
    return [material["name"] or "(none)", kind, ", ".join(maps + factors)]


def _image(image: Values) -> list[str]:
    kind = " ".join(image[key] for key in ("container", "compression") if image[key] != "none")
    size, stored = f"{image['width']}x{image['height']}", in_units(image["file_size"])
    return [image["name"], size, kind, image["color_space"], stored, image["path"]]


def _camera(camera: Values) -> list[str]:
    lens = f"{camera['lens']:.4g} {'mm' if camera['kind'] == 'perspective' else 'm'}"
    near, far = camera["clip_range"]
    focus = f"f/{camera['fstop']:.3g} at {camera['focus_distance']:.4g} m"
    depths = f"{near:.4g} to {far:.4g} m"
    return [camera["name"], camera["kind"], lens, depths, focus if camera["depth_of_field"] else ""]


def _light(light: Values) -> list[str]:
    unit = "W/m2" if light["kind"] == "sun" else "W"
    reach = f"range {light['range']:.4g} m" if light["range"] else ""
    return [light["name"], light["kind"], f"{light['power']:.6g} {unit}", reach]


def _clip(clip: Values) -> list[str]:
    notes = _flags(clip, "loops") + ["root motion"] * bool(clip["root_motions"])
    notes += _names(clip["value_tracks"])
    duration, tracks = f"{clip['duration']:.2f} s", counted(clip["tracks"], "track")
    events = ", ".join(event["name"] for event in clip["events"])
    return [clip["name"], duration, tracks, ", ".join(notes), events]


def _body(node: Values) -> list[str]:
    body = node["body"]
    surface = f"friction {body['friction']:.3g}, restitution {body['restitution']:.3g}"
    return [node["name"], body["kind"], f"{body['mass']:.4g} kg", surface]


def _collider(collider: Values) -> list[str]:
    size = " x ".join(f"{2 * half:.4g}" for half in collider["half_extents"])
    triangles = counted(collider["mesh"]["indices"] // 3, "triangle") if collider["mesh"] else ""
    return [collider["name"], collider["shape"], f"{size} m", triangles]


def _joint(nodes: list[Values], node: Values) -> list[str]:
    first, second = (nodes[node["joint"][end]]["name"] for end in ("first", "second"))
    return [node["name"], node["joint"]["kind"], f"{first} to {second}"]


def _curve(curve: Values) -> list[str]:
    controls, length = counted(curve["controls"], "control point"), f"{curve['length']:.4g} m"
    return [curve["name"], curve["kind"], length, controls, "closed" if curve["closed"] else ""]


def _bones(nodes: list[Values], collection: Values) -> list[str]:
    armature = nodes[collection["armature"]]["name"]
    return [armature, collection["name"], counted(len(collection["bones"]), "bone")]


def _target(target: Values) -> list[str]:
    return [
        target["name"],
        "depth {:g} to {:g}".format(*target["depth_range"]),
        target["packing"],
        "transpose" if target["transpose"] else "as stored",
        f"front {target['front_face']}",
        "flips Y" if target["flip_y"] else "",
    ]


_ROWS = {
    "meshes": _mesh,
    "materials": _material,
    "images": _image,
    "cameras": _camera,
    "lights": _light,
    "clips": _clip,
}
