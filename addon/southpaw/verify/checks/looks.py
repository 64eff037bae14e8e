"""How each material looks on its objects, against the passes of a Cycles render.

Cycles also shades swatches with the file's values, so that both sides go through the same BSDF.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import bpy
import numpy as np

from ...arrays import Floats, Mask
from ...errors import Error
from ...gather.borrow.changes import Changes
from ...gather.job import Job
from ...gather.versions import uses_nodes
from ...paw.material_inputs import INPUTS, Usage
from ...paw.read.materials import Material
from ...paw.read.meshes import normalized
from ...report import Code
from ..comparison import Comparison, Pair
from ..findings import Excuse, Fault
from ..matching.images import MOST_TEXELS, Images
from ..matching.shading import Points, Shaded, shade
from ..reference.cycles import OUTPUT, Rays, cycles_engine, render_passes
from ..reference.outputs import add_outputs
from ..reference.sockets import Input, linked_nodes
from ..reference.space import ROUNDING, Space, moved, rec709
from ..reference.unposed import unpose
from .deformed import is_deformed

_POINTS = 16_000
"""The points of all probes together, within `_POINTS_PER_PROBE`."""
_POINTS_PER_PROBE = (24, 160)
_TRIANGLE_LIMITS = (2_000_000, 10_000, 10_000)
"""The largest object on which a material is looked at first, second and third."""
_TOLERANCES = {"colour": 0.04, "emission": 0.04, "normal": 0.1, "roughness": 0.03, "metallic": 0.03}
_STRAY_SHARE = 0.12
"""The share of points that may be off, as they lie on seams or on detail finer than a texel."""
_SHIFTS = np.array([[0, 0], [1, 0.4], [-0.4, -1]])
_NOISY_NODES = {"AMBIENT_OCCLUSION", "BEVEL", "RAYCAST", "SHADERTORGB", "SCRIPT"}
_LOSSES = (Code.PROCEDURAL_INPUT, Code.UNSUPPORTED_SHADER, Code.INVALID_NUMBER)
_IMAGE_LOSSES = (Code.MISSING_IMAGE, Code.UNSUPPORTED_IMAGE)


@dataclass(frozen=True)
class _Probe:
    """Points on one object that show one material."""

    pair: Pair
    material: bpy.types.Material
    record: Material
    rays: Rays
    frames: Floats
    """(n, 3, 3): columns across each ray and against it, in which a swatch's normals are given."""
    clearance: Floats
    """(n,): how far before the surface each ray starts."""
    is_facing: Mask
    """Whether the normal is near enough to the triangle's for Cycles to leave it unbent."""
    has_one_normal: Mask
    shaded: list[Shaded]


def check_looks(
    stored: Comparison, pairs: Sequence[Pair], images: Images, job: Job, may_unpose: bool
) -> None:
    chosen = list(_chosen(stored, pairs)) if stored.options.textures != "none" else []
    count = int(np.clip(_POINTS // max(len(chosen), 1), *_POINTS_PER_PROBE))
    try:
        probes = list(filter(None, (_probe(stored, images, count, *choice) for choice in chosen)))
    except Error:
        return  # An image that cannot be read is reported by itself.
    if not probes:
        return
    materials = list(dict.fromkeys(probe.material for probe in probes))
    drawn = [probe.pair.drawn for probe in probes]
    # An object that repeats its children needs them in the scene.
    owners = {shown.owner: None for shown in drawn}
    owners |= {shown.source: None for shown in drawn if shown.source.parent == shown.owner}
    with Changes() as changes:
        posed = (probe.pair for probe in probes if may_unpose and is_deformed(probe.pair.draw.node))
        unpose(changes, {pair.drawn.source for pair in posed})
        add_outputs(changes, filter(None, map(_surface, materials)))
        for number, material in enumerate(materials, 1):
            if "OBJECT_INFO" not in {node.type for node in linked_nodes(material.node_tree)}:
                changes.set(material, "pass_index", 32_000 - number % 30_000)
        indices = {material: material.pass_index for material in materials}
        passes = render_passes(
            job, owners, _joined([probe.rays for probe in probes]), _swatches(probes)
        )
    shape = (len(_SHIFTS) + 1, len(probes), count, -1)
    passes = {name: values.reshape(shape) for name, values in passes.items()}
    for number, probe in enumerate(probes):
        own = {name: values[:, number] for name, values in passes.items()}
        _compare(stored, probe, own, indices[probe.material])


def _surface(material: bpy.types.Material) -> Input | None:
    return Input.surface(material.node_tree, "CYCLES") if uses_nodes(material) else None


def _chosen(
    stored: Comparison, pairs: Sequence[Pair]
) -> Iterator[tuple[Pair, int, bpy.types.Material]]:
    """Picks, for each material of the file, the few smallest objects that show it."""
    sizes, showing = Counter[bpy.types.Object](), defaultdict(list)
    for pair in pairs:
        if pair.draw.pose is stored.pose:
            sizes[pair.drawn.owner] += pair.draw.mesh.index_count // 3 + 10 * len(
                pair.drawn.matrices
            )
            named = {material.name: material for material in filter(None, pair.drawn.materials)}
            for submesh, record in enumerate(pair.draw.materials):
                if record.name in named and abs(np.linalg.det(pair.matrix)) > 0:
                    showing[record].append((pair, submesh, named[record.name]))
    for record, choices in showing.items():
        choices.sort(key=lambda choice: sizes[choice[0].drawn.owner])
        material = choices[0][2]
        if not (shader := _surface(material)):
            continue
        # The constants of a lone shader are compared exactly, so it is not worth a large object.
        limits = _TRIANGLE_LIMITS if shader.is_fed else _TRIANGLE_LIMITS[-1:]
        fitting = zip(choices, limits, strict=False)
        small = [choice for choice, limit in fitting if sizes[choice[0].drawn.owner] <= limit]
        obstacle = _obstacle(stored, material, record) if small else "its objects are too large"
        if not obstacle:
            yield from small
        elif shader.is_fed:
            stored.findings.note(record.name, Fault(f"its look is not compared, as {obstacle}"))


def _obstacle(stored: Comparison, material: bpy.types.Material, record: Material) -> str:
    tree, nodes = material.node_tree, linked_nodes(material.node_tree)
    if cycles_engine() is None:
        return "Cycles is not enabled"
    if tree.get_output_node("CYCLES") != tree.get_output_node(stored.scope.renderer):
        return "Cycles reads another of its outputs"
    if noisy := [node for node in nodes if node.type in _NOISY_NODES]:
        return f"one sample in Cycles does not tell what the node {noisy[0].name!r} gives"
    if any(image.is_dirty and image.source != "GENERATED" for image in _images(material)):
        return "Cycles does not read unsaved images"
    if any(
        texture.image.width * texture.image.height > MOST_TEXELS for texture in record.maps.values()
    ):
        return "its images are too large"
    return ""


def _can_be_transparent(material: bpy.types.Material) -> bool:
    shader = _surface(material)
    return not shader or shader.kind != "BSDF_PRINCIPLED" or shader["Alpha"].constant is None


def _images(material: bpy.types.Material) -> list[bpy.types.Image]:
    found = (getattr(node, "image", None) for node in linked_nodes(material.node_tree))
    return [image for image in found if image]


def _probe(
    stored: Comparison,
    images: Images,
    count: int,
    pair: Pair,
    submesh: int,
    material: bpy.types.Material,
) -> _Probe | None:
    mesh, record, space = pair.draw.mesh, pair.draw.materials[submesh], stored.scope.space
    if (points := Points.spread(mesh, submesh, pair.matrix, count)) is None:
        return None
    corners = moved(mesh.positions[points.corners], pair.matrix)
    places = _in_blender(np.einsum("nc,nck->nk", points.weights, corners), space) / space.unit
    places += space.origin
    assert mesh.normals is not None
    outward = _in_blender(points.turned(points.mixed(mesh.normals)), space)
    sides = np.linalg.norm(corners - np.roll(corners, 1, axis=1), axis=2).min(axis=1) / space.unit
    error = mesh.streams[0].error * np.abs(pair.matrix[:3, :3]).max() / space.unit
    clearance = 1e-3 * sides + 4 * error + 2 * ROUNDING * np.abs(places).max(axis=1)
    extent = float(np.ptp(places, axis=0).max())
    rays = Rays(places + outward * clearance[:, None], -outward, extent / 1000)
    across = normalized(np.cross(outward, [0.36, 0.48, 0.8]))
    frames = np.stack([across, np.cross(outward, across), outward], axis=2)
    is_exact = not record.baked and stored.options.textures not in ("dds", "ktx2")
    shaded = shade(record, points, images, _SHIFTS * (0.25 if is_exact else 1))
    for inputs in (values.inputs for values in shaded):
        for name in (row.name for row in INPUTS.values() if row.usage is Usage.NORMAL):
            inputs[name] = np.einsum("ni,nij->nj", _in_blender(inputs[name], space), frames)
    return _Probe(pair, material, record, rays, frames, clearance, *_normal_masks(points), shaded)


def _normal_masks(points: Points) -> tuple[Mask, Mask]:
    """Gives a probe's `is_facing`, and whether renderers agree on the bare surface's normal.

    Cycles shades a warped flat face by its triangles, and may interpolate after it transforms.
    """
    assert points.mesh.normals is not None
    a, b, c = points.mesh.positions[points.corners.T]
    face = points.turned(np.cross(b - a, c - a))
    corners = points.turned(points.mesh.normals[points.corners])
    smooth = points.turned(points.mixed(points.mesh.normals))
    is_flat = np.ptp(corners, axis=1).max(axis=1) < 1e-3
    other = np.where(is_flat[:, None], face, np.einsum("nc,nck->nk", points.weights, corners))
    return (smooth * face).sum(axis=1) > 0.7, np.abs(normalized(other) - smooth).max(axis=1) < 0.03


def _in_blender(vectors: Floats, space: Space) -> Floats:
    return vectors @ space.axes.T


def _joined(rays: Sequence[Rays]) -> Rays:
    return Rays(
        np.concatenate([part.origins for part in rays]),
        np.concatenate([part.directions for part in rays]),
        float(np.clip(np.median([part.width for part in rays]), 1e-5, 1)),
    )


def _swatches(probes: Sequence[_Probe]) -> dict[str, Floats]:
    """Lists the Principled inputs of all points, first unshifted and then for each shift."""
    sockets = {}
    for name, row in INPUTS.items():
        shifts = range(len(_SHIFTS))
        values = [probe.shaded[shift].inputs[name] for shift in shifts for probe in probes]
        sockets[row.socket] = np.concatenate(values)
    sockets["Specular IOR Level"] /= 2
    return sockets | {"Emission Strength": np.ones_like(sockets["Alpha"])}


def _compare(stored: Comparison, probe: _Probe, passes: dict[str, Floats], index: int) -> None:
    """Each pass is (1 + shifts, n, k): Blender's points, and then the swatches."""
    rays, record, drawn = probe.rays, probe.record, probe.pair.drawn
    seen = passes["material_index"][0, :, 0]
    depths = np.linalg.norm(passes["position"][0] - rays.origins, axis=1)
    hit = (seen == index) & (depths <= 3 * probe.clearance)
    if hit.sum() < 8:
        if np.mean(probe.shaded[0].inputs["alpha"] > 0.5) > 0.5:
            stored.findings.note(record.name, Fault(f"its look on {drawn.name} could not be seen"))
        return
    is_open = ~(probe.shaded[0].settled & probe.is_facing)
    # Where a ray met nothing, Blender has a hole, if the material can make one.
    holes = ~passes["position"][0].any(axis=1) & _can_be_transparent(probe.material)
    counted = (hit | holes) & ~is_open
    excuses = [Excuse(code, record.name, "material") for code in (*_LOSSES, *_IMAGE_LOSSES)]
    excuses += [
        Excuse(code, image.name, "image")
        for code in _IMAGE_LOSSES
        for image in _images(probe.material)
    ]
    excuses += [
        Excuse(code, name)
        for code in (Code.UNSUPPORTED_SHADER, Code.MISSING_UV, Code.APPROXIMATE_SKIN)
        for name in (*drawn.names, probe.pair.draw.node.name)
    ]
    is_lossy = stored.options.textures in ("dds", "ktx2")
    for what, values, valid in _quantities(probe, passes, counted, hit & ~is_open):
        tolerance = _TOLERANCES[what] * (2 if is_lossy else 1)
        if gap := _departure(values[:, valid], tolerance, stored.options.max_texture_size > 0):
            fault = Fault(f"its {what} differs from Cycles'", gap, "", f"on {drawn.label}")
            stored.findings.add(record.name, fault, excuses)
    stored.findings.checked["shaded point"] += int(counted.sum())


def _quantities(
    probe: _Probe, passes: dict[str, Floats], counted: Mask, hit: Mask
) -> Iterator[tuple[str, Floats, Mask]]:
    """Yields each quantity (1 + shifts, n, k), with the points at which it means something."""
    colors = passes["diffuse_color"] + passes["glossy_color"] + passes["transmission_color"]
    colors[0] = rec709(colors[0])
    yield "colour", colors, counted
    solid = hit & (probe.shaded[0].inputs["alpha"][:, 0] > 0.99)
    emission = np.concatenate([rec709(passes["emit"][:1]), passes["emit"][1:]])
    yield "emission", emission / max(1, np.nan_to_num(emission[0]).max()), solid
    reflects = hit & (colors.max(axis=2).min(axis=0) > 0.01)
    normals = passes["normal"].copy()
    normals[0] = np.einsum("ni,nij->nj", normals[0], probe.frames)
    yield "normal", normalized(normals), reflects & probe.has_one_normal
    output = passes[OUTPUT][0]
    for column, name in enumerate(("roughness", "metallic")):
        stored = [values.inputs[name] for values in probe.shaded]
        values = np.array([output[:, column, None].clip(0, 1), *stored])
        yield name, values, reflects & (np.abs(output[:, 2] - 1) < 0.01)


def _departure(values: Floats, tolerance: float, only_on_average: bool) -> float:
    """Measures how far the file's values are from Blender's, or gives 0 if they are near enough.

    A point may be off by as much as the file's value changes between neighbouring texels.
    """
    if values.shape[1] < 8:
        return 0.0
    blender, stored, *shifted = np.nan_to_num(values)
    blur = np.abs(np.array(shifted) - stored).max(axis=(0, 2))
    gaps = np.abs(stored - blender).max(axis=1)
    wrong = gaps > tolerance + 2 * blur
    allowed = _STRAY_SHARE + 0.3 * np.mean(blur > tolerance) + 1 / len(gaps) ** 0.5 / 2
    if wrong.mean() > allowed and not only_on_average:
        return float(np.median(gaps[wrong]))
    bias = np.abs((stored - blender).mean(axis=0))
    noise = 4 * (stored - blender).std(axis=0) / len(gaps) ** 0.5
    return float(bias.max()) if (bias > tolerance + noise).any() else 0.0
