"""Small .blend files, and ways to run the command line on them."""

import os
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import bpy
import pytest

import southpaw
from support.project import ROOT

COMMAND = [sys.executable, "-m", "southpaw"]
CRASH = "import os; os.kill(os.getpid(), 9)"


def environment(**more):
    return {**os.environ, "PYTHONPATH": str(ROOT / "addon"), **more}


def new_scene(x=1.0):
    """A scene with one triangle, the object "Crate", at (x, 2, 3)."""
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    mesh = bpy.data.meshes.new("Crate")
    mesh.from_pydata([(0, 0, 0), (1, 0, 0), (0, 1, 0)], [], [(0, 1, 2)])
    mesh.uv_layers.new()
    crate = bpy.data.objects.new("Crate", mesh)
    crate.location = (x, 2, 3)
    bpy.context.scene.collection.objects.link(crate)
    return crate


def save(path):
    path = Path(path).absolute()
    path.parent.mkdir(parents=True, exist_ok=True)
    bpy.ops.wm.save_as_mainfile(filepath=str(path), relative_remap=False, copy=True)
    return path


def blend(path, x=1.0, script=None, image=None):
    """Saves `new_scene`, with a script that runs on loading, or a texture at a Blender path."""
    crate = new_scene(x)
    if script:
        text = bpy.data.texts.new("setup.py")
        text.write(script)
        text.use_module = True
    if image:
        crate.data.materials.append(_textured(image))
    return save(path)


def _textured(filepath):
    material = bpy.data.materials.new("Wood")
    if not material.node_tree:
        material.use_nodes = True
    tree = material.node_tree
    texture = tree.nodes.new("ShaderNodeTexImage")
    texture.image = bpy.data.images.new("wood", 4, 4)
    texture.image.source, texture.image.filepath = "FILE", filepath
    tree.links.new(texture.outputs["Color"], tree.nodes["Principled BSDF"].inputs["Base Color"])
    return material


def png(path, red=1.0):
    image = bpy.data.images.new("png", 4, 4)
    image.pixels = [red, 0, 0, 1] * 16
    image.save(filepath=str(Path(path).absolute()))


def position(path, name="Crate"):
    return southpaw.load(Path(path).read_bytes()).node(name).world[3, :3].tolist()


def link(path, target):
    """Makes a symbolic link, or skips the test where Windows does not allow that."""
    with suppress(OSError):
        Path(path).symlink_to(target)
    if sys.platform == "win32" and not Path(path).is_symlink():
        pytest.skip("links need privileges")
    assert Path(path).is_symlink()


def files(folder):
    """All that lies in a folder, but for a batch's records."""
    found = (path for path in Path(folder).rglob("*") if path.is_file())
    kept = (path for path in found if path.parent.name != ".southpaw")
    return sorted(path.relative_to(folder).as_posix() for path in kept)


def announcing(path, then="import time; time.sleep(600)"):
    """A script that writes its worker's process id to a file, and then by default hangs."""
    return f"import os, pathlib; pathlib.Path({str(path)!r}).write_text(str(os.getpid()))\n{then}"


def announced(path):
    return int(wait_for(lambda: path.exists() and path.read_text()))


def has_ended(pid):
    """An orphan that nobody has reaped, as in a container, counts as ended."""
    try:
        os.kill(pid, 0)
        return sys.platform == "linux" and ") Z " in Path(f"/proc/{pid}/stat").read_text()
    except (ProcessLookupError, FileNotFoundError):
        return True


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.05)
    return value


@contextmanager
def running(command, **settings):
    """A process that is killed, if need be, when the block ends."""
    with subprocess.Popen(list(map(str, command)), env=environment(), **settings) as process:
        try:
            yield process
        finally:
            process.kill()
