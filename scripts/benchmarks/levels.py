"""What colliders and curves add to the export of a level."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from .results import Result, heading, row, share
from .runner import ENVIRONMENT, Runner

_PROPS, _REPEATS = 3000, 5
_SHAPES = ("BOX", "SPHERE", "CAPSULE", "CONVEX_HULL", "MESH")
_PREFIXES = ("UBX_", "UCX_", "USP_", "UCP_")


def rows(runner: Runner) -> Iterator[str]:
    count = max(round(_PROPS * runner.size), 3)
    title = f"{count:,} different props, with as many colliders and {count // 3:,} curves"
    yield heading(title, "Without them", "With them", "Growth")
    for kind, label in (("bodies", "Rigid bodies of five shapes"), ("names", "Named objects")):
        command = [sys.executable, "-m", __name__, kind, str(count), "cpu" * runner.cpu]
        subprocess.run(command, cwd=runner.folder, env=ENVIRONMENT, capture_output=True, check=True)
        plain, full = map(float, (runner.folder / "level.txt").read_text().split())
        yield row(label, Result(plain), Result(full), share(full, plain, 2))


def build(count: int) -> list[Any]:
    """Makes props of 80 triangles, each with its own mesh."""
    import bpy

    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.mesh.primitive_ico_sphere_add()
    return _copies(["Prop"] * count)


def add_level_data(props: list[Any], kind: str) -> None:
    import bpy

    scene = bpy.context.scene
    if kind == "bodies":
        bpy.ops.rigidbody.world_add()
        bodies = bpy.data.collections.new("Bodies")
        for prop in props:
            bodies.objects.link(prop)
        scene.rigidbody_world.collection = bodies
        for number, prop in enumerate(props):
            prop.rigid_body.collision_shape = _SHAPES[number % len(_SHAPES)]
    else:
        bpy.ops.mesh.primitive_cube_add()
        _copies([_PREFIXES[index % len(_PREFIXES)] + prop.name for index, prop in enumerate(props)])
    for number in range(len(props) // 3):
        curve: Any = bpy.data.curves.new("Path", "CURVE")
        points = curve.splines.new("BEZIER").bezier_points
        points.add(5)
        for index, point in enumerate(points):
            point.co = (index, (index * number) % 3, 0)
            point.handle_left_type = point.handle_right_type = "AUTO"
        scene.collection.objects.link(bpy.data.objects.new(f"Path {number}", curve))


def _copies(names: list[str]) -> list[Any]:
    """Replaces the active object by copies of different shapes."""
    import bpy

    pattern, copies = bpy.context.object, []
    for number, name in enumerate(names):
        mesh: Any = pattern.data.copy()
        mesh.transform(
            [(1 + number / len(names), 0, 0, 0), (0, 1, 0, 0), (0, 0, 1, 0), (0, 0, 0, 1)]
        )
        copies.append(bpy.data.objects.new(name, mesh))
        copies[-1].location = (4 * (number % 60), 4 * (number // 60), 0)
        bpy.context.scene.collection.objects.link(copies[-1])
    bpy.data.objects.remove(pattern)
    return copies


def _seconds(clock: Callable[[], float]) -> float:
    import bpy

    import southpaw

    times = []
    for _ in range(_REPEATS):
        bpy.context.view_layer.update()
        started = clock()
        southpaw.export("level.paw")
        times.append(clock() - started)
    return sorted(times)[_REPEATS // 2]


def _main(kind: str, count: str, cpu: str) -> None:
    clock = time.process_time if cpu else time.perf_counter
    props = build(int(count))
    plain = _seconds(clock)
    add_level_data(props, kind)
    Path("level.txt").write_text(f"{plain} {_seconds(clock)}")


if __name__ == "__main__":
    _main(*sys.argv[1:])
    os._exit(0)  # bpy can crash or hang while Python shuts down.
