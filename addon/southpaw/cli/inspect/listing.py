"""A file's contents as the text that `southpaw inspect` prints."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from ..console import counted, in_units

Values = dict[str, Any]
_MOST_ROWS = 24


def listing(found: Values) -> Iterator[str]:
    yield f"{found['file']}: {in_units(found['size'])}, format version {found['version']}"
    yield f"Scene {found['name']}: {counted(found['triangles'], 'triangle')} drawn"
    low, high = (", ".join(f"{each:.4g}" for each in corner) for corner in found["bounds"])
    yield f"Bounds ({low}) to ({high}) m; +Z is Blender's {found['forward'].upper()}"
    yield from _section("Nodes", _tree(found["nodes"]), lambda pair: _node(pair[0], pair[1], found))
    for name, row in _ROWS.items():
        yield from _section(name.capitalize(), found[name], row)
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


def _section(title: str, items: Sequence[Any], row: Callable[[Any], list[str]]) -> Iterator[str]:
    if items:
        yield ""
        yield f"{title} ({len(items):,})"
        yield from _aligned([row(each) for each in items[:_MOST_ROWS]])
    if len(items) > _MOST_ROWS:
        yield f"  and {len(items) - _MOST_ROWS:,} more, which --json lists"


def _aligned(rows: list[list[str]]) -> Iterator[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        cells = (cell.ljust(width) for cell, width in zip(row, widths, strict=True) if width)
        yield "  " + "  ".join(cells).rstrip()


def _tree(nodes: list[Values]) -> list[tuple[int, int]]:
    """Each node's index and depth, with children right after their parent."""
    children: dict[int | None, list[int]] = {}
    for index in reversed(range(len(nodes))):
        children.setdefault(nodes[index]["parent"], []).append(index)
    order, stack = [], [(index, 0) for index in children.get(None, ())]
    while stack:
        order.append(last := stack.pop())
        stack += [(index, last[1] + 1) for index in children.get(last[0], ())]
    return order


def _node(index: int, depth: int, found: Values) -> list[str]:
    node = found["nodes"][index]
    notes = [] if node["mesh"] is None else [f"mesh {found['meshes'][node['mesh']]['name']}"]
    if instances := sum(each["instances"] for each in found["scatters"] if each["node"] == index):
        notes.append(counted(instances, "instance"))
    notes += [part for part in ("camera", "light") if node[part] is not None]
    notes += [flag for flag in ("bone", "hidden", "mirrored") if node[flag]]
    return ["  " * depth + node["name"], ", ".join(notes)]


def _mesh(mesh: Values) -> list[str]:
    extras = [stream["semantic"] for stream in mesh["streams"][1:]]
    extras += [
        counted(len(mesh[f"{noun}s"]), noun) for noun in ("morph", "lod") if mesh[f"{noun}s"]
    ]
    triangles, vertices = counted(mesh["triangles"], "triangle"), mesh["vertex_count"]
    size = in_units(mesh["bytes"])
    return [mesh["name"], triangles, f"{vertices:,} vertices", size, ", ".join(extras)]


def _material(material: Values) -> list[str]:
    return [material["name"] or "(none)", material["alpha_mode"], ", ".join(material["maps"])]


def _image(image: Values) -> list[str]:
    kind = " ".join(image[key] for key in ("container", "compression") if image[key] != "none")
    size, stored = f"{image['width']}x{image['height']}", in_units(image["file_size"])
    return [image["name"], size, kind, image["color_space"], stored, image["path"]]


def _camera(camera: Values) -> list[str]:
    lens = f"{camera['lens']:.4g} {'mm' if camera['kind'] == 'perspective' else 'm'}"
    near, far = camera["clip_range"]
    return [camera["name"], camera["kind"], lens, f"{near:.4g} to {far:.4g} m"]


def _light(light: Values) -> list[str]:
    unit = "W/m2" if light["kind"] == "sun" else "W"
    return [light["name"], light["kind"], f"{light['power']:.6g} {unit}"]


def _clip(clip: Values) -> list[str]:
    events = ", ".join(event["name"] for event in clip["events"])
    return [clip["name"], f"{clip['duration']:.2f} s", counted(clip["tracks"], "track"), events]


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
