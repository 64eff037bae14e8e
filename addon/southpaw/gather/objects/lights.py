"""Reads lights."""

from dataclasses import replace
from operator import mul

import bpy

from ...paw import model
from ...paw.enums import LightKind
from ...report import Code
from ..colors import rec709
from ..job import Job
from ..rna import data_of, numbers, original
from ..versions import light_gain, light_nodes, light_tint
from .properties import read_properties


class Lights:
    """The lights of an export. Objects that share light data share one."""

    def __init__(self, job: Job) -> None:
        self._job = job
        self._numbers: dict[tuple[bpy.types.Light, float], int] = {}
        self.records: list[model.Light] = []

    def index(self, owner: bpy.types.Object) -> int:
        """Returns the index of an evaluated object's light."""
        light = read_light(self._job, owner)
        index = self._numbers.setdefault(
            (original(data_of(owner, bpy.types.Light)), light.power), len(self.records)
        )
        if index == len(self.records):
            self.records.append(light)
        return index


def read_light(job: Job, owner: bpy.types.Object) -> model.Light:
    """Reads an evaluated light object."""
    data, unit = owner.data, job.basis.unit
    red, green, blue, power = glow(job, owner)
    light = model.Light(
        name=data.name,
        kind=LightKind.POINT,
        color=(red, green, blue),
        power=power,
        shadows=data.use_shadow,
        properties=read_properties(original(data_of(owner, bpy.types.Light)), job.warnings),
    )
    if data.type == "SUN":
        return replace(light, kind=LightKind.SUN, angle=data.angle)
    light = replace(light, range=data.cutoff_distance * unit * data.use_custom_distance)
    if data.type == "AREA":
        kind = LightKind.ELLIPSE if data.shape in {"DISK", "ELLIPSE"} else LightKind.RECTANGLE
        height = data.size if data.shape in {"DISK", "SQUARE"} else data.size_y
        return replace(light, kind=kind, size=(data.size * unit, height * unit), angle=data.spread)
    light = replace(light, radius=data.shadow_soft_size * unit)
    if data.type == "SPOT":
        return replace(light, kind=LightKind.SPOT, angle=data.spot_size, blend=data.spot_blend)
    return light


def glow(job: Job, owner: bpy.types.Object) -> tuple[float, ...]:
    """Returns a light's red, green, blue and power."""
    tint, gain = light_factors(job, owner)
    return *rec709(tuple(map(mul, numbers(owner.data.color), tint))), owner.data.energy * gain


def light_factors(job: Job, owner: bpy.types.Object) -> tuple[tuple[float, ...], float]:
    """Returns what multiplies a light's own colour, and its own energy."""
    data, (color, strength) = owner.data, _emission(job, owner)
    spread = 1 if data.type == "SUN" else job.basis.unit**2
    return tuple(map(mul, light_tint(data), color)), strength * light_gain(data, owner) * spread


def _emission(job: Job, owner: bpy.types.Object) -> tuple[tuple[float, ...], float]:
    """Returns the colour and strength that the light's nodes multiply in."""
    tree = light_nodes(owner.data, job.scene)
    output = tree.get_output_node("CYCLES") if isinstance(tree, bpy.types.ShaderNodeTree) else None
    if not output or not (links := output.inputs["Surface"].links):
        return (1, 1, 1), 1
    node = links[0].from_node
    if node.type == "EMISSION" and not any(socket.is_linked for socket in node.inputs):
        return node.inputs["Color"].default_value[:3], node.inputs["Strength"].default_value
    text = "its nodes do more than set a colour and strength, so they are left out."
    job.warnings.add(Code.UNSUPPORTED_LIGHT, owner.name, text)
    return (1, 1, 1), 1
