"""How each material looks on its objects, against the passes of a Cycles render.

Cycles also shades swatches with the file's values, so that both sides go through the same BSDF.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import partial

import bpy
import numpy as np

from ...arrays import Floats, Mask, normalized
from ...errors import Error
from ...gather.borrow.changes import Changes
from ...gather.job import Job
from ...gather.versions import uses_nodes
from ...paw.material_inputs import INPUTS
from ...report import Code
from ..comparison import Comparison, Pair
from ..findings import Fault, Findings, excuses_of
from ..matching.images import MOST_TEXELS, Images
from ..matching.probes import SHIFTS, Probe, Surface, make_probes, meets_several
from ..reference.cycles import OUTPUT, Rays, cycles_engine, render_passes
from ..reference.outputs import add_outputs
from ..reference.sockets import Input, linked_nodes
from ..reference.space import rec709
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
_UNRENDERED_NODES = {"RAYCAST", "SHADERTORGB", "SCRIPT"}
_NOISY_NODES = {"AMBIENT_OCCLUSION", "BEVEL"}
_NOISY_SAMPLES = 16
_IMAGE_LOSSES = (Code.MISSING_IMAGE, Code.UNSUPPORTED_IMAGE)
LOSSES = (Code.PROCEDURAL_INPUT, Code.UNSUPPORTED_SHADER, Code.INVALID_NUMBER, *_IMAGE_LOSSES)
_OBJECT_LOSSES = (Code.UNSUPPORTED_SHADER, Code.MISSING_UV, Code.APPROXIMATE_SKIN)


Passes = dict[str, Floats]
"""Each is (1 + shifts, n, k): Blender's points of one probe, and then the swatches."""


def check_looks(
    stored: Comparison, pairs: Iterable[Pair], images: Images, job: Job, may_unpose: bool
) -> None:
    pairs = [pair for pair in pairs if pair.draw.pose is stored.pose]
    surfaces = list(_surfaces(pairs)) if stored.options.textures != "none" else []
    chosen = list(_chosen(stored, pairs, surfaces))
    count = int(np.clip(_POINTS // max(len(chosen), 1), *_POINTS_PER_PROBE))
    try:
        probes = make_probes(stored, chosen, images, count)
    except Error:
        return  # An image that cannot be read is reported by itself.
    if not probes:
        return
    materials = list(dict.fromkeys(probe.surface.material for probe in probes))
    render = partial(_render, job, may_unpose)
    with Changes() as changes:
        add_outputs(changes, filter(None, map(_shader, materials)))
        for number, material in enumerate(materials, 1):
            if "OBJECT_INFO" not in _node_types(material):
                changes.set(material, "pass_index", 32_000 - number % 30_000)
            for node in linked_nodes(material.node_tree):
                if getattr(node, "distribution", "") == "GGX":  # The swatches have the other kind.
                    changes.set(node, "distribution", "MULTI_GGX")
                if hasattr(node, "from_instancer") and stored.scope.renderer == "EEVEE":
                    changes.set(node, "from_instancer", False)
        for probe, passes in zip(probes, render(probes, pairs), strict=True):
            findings = _compare(stored, probe, passes, np.zeros(count, bool))
            if findings.failed and not stored.findings.failed:
                # Another object may lie in the same place, or have unposed it, so it is seen alone.
                ambiguous = meets_several(probe, _rivals(probe, surfaces), stored.scope.space)
                findings = _compare(stored, probe, render([probe], pairs)[0], ambiguous)
            stored.findings.merge(findings)


def _rivals(probe: Probe, surfaces: Iterable[Surface]) -> list[Surface]:
    """Lists the surfaces that cannot be told from the probe's when it is rendered alone."""
    pair, _, material = probe.surface
    shows_all = "AMBIENT_OCCLUSION" in _node_types(material)
    return [
        other
        for other in surfaces
        if shows_all or other.pair.drawn.owner == pair.drawn.owner
        if other.pair is pair or other.material.pass_index == material.pass_index
    ]


def _render(
    job: Job, may_unpose: bool, probes: Sequence[Probe], pairs: Sequence[Pair]
) -> list[Passes]:
    """Renders the objects of the probes, and those of all `pairs` only for Ambient Occlusion."""
    types = set().union(*map(_node_types, {probe.surface.material for probe in probes}))
    if "AMBIENT_OCCLUSION" not in types:
        pairs = [probe.surface.pair for probe in probes]
    drawn = [pair.drawn for pair in pairs]
    # An object that repeats its children needs them in the scene.
    owners = {shown.owner: None for shown in drawn}
    owners |= {shown.source: None for shown in drawn if shown.source.parent == shown.owner}
    rays = Rays(
        np.concatenate([probe.rays.origins for probe in probes]),
        np.concatenate([probe.rays.directions for probe in probes]),
        float(np.clip(np.median([probe.rays.width for probe in probes]), 1e-5, 1)),
    )
    with Changes() as changes:
        if may_unpose:
            unpose(changes, {pair.drawn.source for pair in pairs if is_deformed(pair.draw.node)})
        samples = _NOISY_SAMPLES if types & _NOISY_NODES else 1
        passes = render_passes(job, owners, rays, _swatches(probes), samples)
    shape = (len(SHIFTS) + 1, len(probes), len(probes[0].clearance), -1)
    return [
        {name: values.reshape(shape)[:, number] for name, values in passes.items()}
        for number in range(len(probes))
    ]


def _shader(material: bpy.types.Material) -> Input | None:
    return Input.surface(material.node_tree, "CYCLES") if uses_nodes(material) else None


def _node_types(material: bpy.types.Material) -> set[str]:
    return {node.type for node in linked_nodes(material.node_tree)}


def _surfaces(pairs: Iterable[Pair]) -> Iterator[Surface]:
    for pair in pairs:
        named = {material.name: material for material in filter(None, pair.drawn.materials)}
        for submesh, record in enumerate(pair.draw.materials if named else ()):
            if (material := named.get(record.name)) and abs(np.linalg.det(pair.matrix)) > 0:
                yield Surface(pair, submesh, material)


def _chosen(
    stored: Comparison, pairs: Iterable[Pair], surfaces: Iterable[Surface]
) -> Iterator[Surface]:
    """Picks, for each material of the file, the few smallest objects that show it."""
    sizes, showing = Counter[bpy.types.Object](), defaultdict(list)
    for pair in pairs:
        sizes[pair.drawn.owner] += pair.draw.mesh.index_count // 3 + 10 * len(pair.drawn.matrices)
    for surface in surfaces:
        showing[surface.record].append(surface)
    for record, choices in showing.items():
        choices = [choice for choice in choices if not choice.pair.depends_on_pose] or choices
        choices.sort(key=lambda choice: sizes[choice.pair.drawn.owner])
        if not (shader := _shader(choices[0].material)):
            continue
        # The constants of a lone shader are compared exactly, so it is not worth a large object.
        limits = _TRIANGLE_LIMITS if shader.is_fed else _TRIANGLE_LIMITS[-1:]
        fitting = zip(choices, limits, strict=False)
        small = [choice for choice, limit in fitting if sizes[choice.pair.drawn.owner] <= limit]
        obstacle = _obstacle(stored, choices[0]) if small else "its objects are too large"
        if not obstacle:
            yield from small
        elif shader.is_fed:
            stored.findings.note(record.name, Fault(f"its look is not compared, as {obstacle}"))


def _obstacle(stored: Comparison, surface: Surface) -> str:
    tree, types = surface.material.node_tree, _node_types(surface.material)
    if cycles_engine() is None:
        return "Cycles is not enabled"
    if tree.get_output_node("CYCLES") != tree.get_output_node(stored.scope.renderer):
        return "Cycles reads another of its outputs"
    if surface.pair.depends_on_pose:
        return "a modifier takes the UVs or normals of its object from the pose"
    if types & _UNRENDERED_NODES:
        return "it has a Raycast, Shader to RGB or Script node"
    if "AMBIENT_OCCLUSION" in types and stored.file.scatters:
        return "its Ambient Occlusion is baked without the scatters"
    if any(image.is_dirty and image.source != "GENERATED" for image in _images(surface.material)):
        return "Cycles does not read unsaved images"
    images = (texture.image for texture in surface.record.maps.values())
    if any(image.width * image.height > MOST_TEXELS for image in images):
        return "its images are too large"
    return ""


def _can_be_transparent(material: bpy.types.Material) -> bool:
    shader = _shader(material)
    return not shader or shader.kind != "BSDF_PRINCIPLED" or shader["Alpha"].constant is None


def _images(material: bpy.types.Material) -> list[bpy.types.Image]:
    found = (getattr(node, "image", None) for node in linked_nodes(material.node_tree))
    return [image for image in found if image]


def _swatches(probes: Sequence[Probe]) -> dict[str, Floats]:
    """Lists the Principled inputs of all points, first unshifted and then for each shift."""
    sockets = {}
    for name, row in INPUTS.items():
        shifts = range(len(SHIFTS))
        values = [probe.shaded[shift].inputs[name] for shift in shifts for probe in probes]
        sockets[row.socket] = np.concatenate(values)
    sockets["Specular IOR Level"] /= 2
    return sockets | {"Emission Strength": np.ones_like(sockets["Alpha"])}


def _compare(stored: Comparison, probe: Probe, passes: Passes, ambiguous: Mask) -> Findings:
    """Leaves out the `ambiguous` points, at which Cycles may have met another surface."""
    findings, options = stored.findings.trial(), stored.options
    (pair, _, material), record = probe.surface, probe.surface.record
    depths = np.linalg.norm(passes["position"][0] - probe.rays.origins, axis=1)
    hit = passes["material_index"][0, :, 0] == material.pass_index
    hit &= (depths <= 3 * probe.clearance) & ~ambiguous
    if hit.sum() < 8:
        if np.mean(probe.shaded[0].inputs["alpha"] > 0.5) > 0.5:
            findings.note(record.name, Fault(f"its look on {pair.drawn.name} could not be seen"))
        return findings
    is_defined = probe.shaded[0].settled & probe.is_facing
    # Where a ray met nothing, Blender has a hole, if the material can make one.
    holes = ~passes["position"][0].any(axis=1) & _can_be_transparent(material)
    counted = (hit | holes) & is_defined
    excuses = [
        *excuses_of(LOSSES, [record.name], ["material"]),
        *excuses_of(_IMAGE_LOSSES, [image.name for image in _images(material)], ["image"]),
        *excuses_of(_OBJECT_LOSSES, [*pair.drawn.names, pair.draw.node.name]),
    ]
    # Without tangents, what a normal map gives is up to the engine.
    is_undefined = options.tangents == "never" and "normal" in record.maps
    for what, values, valid in _quantities(probe, passes, counted, hit & is_defined):
        tolerance = _TOLERANCES[what] * (2 if options.textures in ("dds", "ktx2") else 1)
        gap = departure(values[:, valid], tolerance, options.max_texture_size > 0)
        if gap and not (what == "normal" and is_undefined):
            fault = Fault(f"its {what} differs from Cycles'", gap, "", f"on {pair.drawn.label}")
            findings.add(record.name, fault, excuses)
    findings.checked["shaded point"] += int(counted.sum())
    return findings


def _quantities(
    probe: Probe, passes: Passes, counted: Mask, hit: Mask
) -> Iterator[tuple[str, Floats, Mask]]:
    """Yields each quantity (1 + shifts, n, k), with the points at which it means something."""
    colors = passes["diffuse_color"] + passes["glossy_color"] + passes["transmission_color"]
    colors[0] = rec709(colors[0])
    yield "colour", colors, counted
    solid = hit & (probe.shaded[0].inputs["alpha"][:, 0] > 0.99)
    emission = np.concatenate([rec709(passes["emit"][:1]).clip(0), passes["emit"][1:]])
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


def departure(values: Floats, tolerance: float, only_on_average: bool) -> float:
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
