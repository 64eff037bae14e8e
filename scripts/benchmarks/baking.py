"""Times baking, beside the usual script that calls Blender's bake for each object and input."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import bpy

from .results import Result, heading, row, share, speedup
from .runner import ENVIRONMENT, Runner

_INPUTS = {"DIFFUSE": {"COLOR"}, "ROUGHNESS": set(), "NORMAL": set()}
"""The usual script's kinds of bake, each with its filter."""
_SIZE = 1024


def rows(runner: Runner) -> Iterator[str]:
    yield heading("Scene", "Southpaw", "Usual script", "Speed-up", "Repeat export", "Of the first")
    cases = (
        ("{} procedural objects, 1024² each", "rocks", 20, True),
        ("A town of {:,} different meshes", "town", 1000, False),
    )
    for title, scene, count, compared in cases:
        count = max(round(count * runner.size), 2)
        first, again = _measure(runner, scene, count, "southpaw")
        [usual] = _measure(runner, scene, count, "script") if compared else [Result(note="not run")]
        repeat = share(again.seconds, first.seconds, 0.1)
        yield row(title.format(count), first, usual, speedup(first, usual, 2), again, repeat)


def _measure(runner: Runner, scene: str, count: int, baker: str) -> list[Result]:
    """Runs this module in a process of its own, with an empty cache."""
    with TemporaryDirectory(dir=runner.folder) as folder:
        command = [sys.executable, "-m", __name__, scene, str(count), baker, "cpu" * runner.cpu]
        environment = ENVIRONMENT | {"SOUTHPAW_CACHE": folder}
        subprocess.run(command, cwd=folder, env=environment, stdout=subprocess.DEVNULL, check=True)
        return [Result(seconds) for seconds in json.loads(Path(folder, "seconds.json").read_text())]


def rocks(count: int) -> None:
    """Each has its own material, and UVs without overlaps so that the script need not unwrap."""
    for number in range(count):
        bpy.ops.mesh.primitive_uv_sphere_add(location=(3 * number, 0, 0))
        mesh: Any = bpy.context.object.data
        mesh.shade_smooth()
        mesh.materials.append(_stone(3 + number / 4))


def town(count: int) -> None:
    """The houses are boxes of different sizes with no UVs, and share ten materials."""
    stones = [_stone(1 + number / 4) for number in range(10)]
    faces = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
    for number in range(count):
        width, depth, height = 5 + number % 7, 6 + number % 5, 4 + number / 100
        mesh = bpy.data.meshes.new("House")
        corners = [(x, y, z) for x in (0, width) for y in (0, depth) for z in (0, height)]
        mesh.from_pydata(corners, [], faces)
        mesh.materials.append(stones[number % 10])
        house = bpy.data.objects.new("House", mesh)
        house.location = (15 * (number % 32), 15 * (number // 32), 0)
        bpy.context.scene.collection.objects.link(house)


def _stone(scale: float) -> bpy.types.Material:
    material = bpy.data.materials.new("Stone")
    if material.node_tree is None:
        material.use_nodes = True
    tree: Any = material.node_tree
    kinds = ("TexCoord", "TexNoise", "ValToRGB", "Bump")
    place, noise, ramp, bump = (tree.nodes.new(f"ShaderNode{kind}") for kind in kinds)
    noise.inputs["Scale"].default_value, bump.inputs["Distance"].default_value = scale, 0.1
    ramp.color_ramp.elements[0].color = (0.3, 0.15, 0.05, 1)
    surface = tree.nodes["Principled BSDF"].inputs
    tree.links.new(place.outputs["Object"], noise.inputs["Vector"])
    for socket in (ramp.inputs[0], bump.inputs["Height"], surface["Roughness"]):
        tree.links.new(noise.outputs[0], socket)
    tree.links.new(ramp.outputs[0], surface["Base Color"])
    tree.links.new(bump.outputs[0], surface["Normal"])
    return material


def _usual_script() -> None:
    """It gets the quickest settings that give the same maps: one sample and no denoising."""
    scene: Any = bpy.context.scene
    scene.render.engine, scene.cycles.samples, scene.cycles.use_denoising = "CYCLES", 1, False
    for owner in scene.objects:
        bpy.ops.object.select_all(action="DESELECT")
        owner.select_set(True)
        bpy.context.view_layer.objects.active = owner
        nodes = owner.active_material.node_tree.nodes
        nodes.active = nodes.new("ShaderNodeTexImage")
        for kind, passes in _INPUTS.items():
            image = nodes.active.image = bpy.data.images.new(kind, _SIZE, _SIZE, is_data=not passes)
            bpy.ops.object.bake(type=kind, pass_filter=passes)
            image.save(filepath=str(Path(f"{owner.name} {kind}.png").absolute()))
            bpy.data.images.remove(image)


def _export() -> None:
    import southpaw

    southpaw.export("scene.paw", bake_size=_SIZE)


def _main(scene: str, count: str, baker: str, cpu: str) -> None:
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    {"rocks": rocks, "town": town}[scene](int(count))
    steps: list[Callable[[], None]] = [_usual_script] if baker == "script" else [_export] * 2
    now, seconds = time.process_time if cpu else time.perf_counter, []
    for step in steps:
        start = now()
        step()
        seconds.append(now() - start)
    Path("seconds.json").write_text(json.dumps(seconds))
    os._exit(0)  # Freeing a large scene takes Blender seconds.


if __name__ == "__main__":
    _main(*sys.argv[1:])
