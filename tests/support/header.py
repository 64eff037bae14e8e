"""Builds runtime/southpaw.h, with tests/runtime/walk.c around it, and calls it through ctypes."""

import ctypes
import re
import subprocess

import numpy as np

import southpaw
from southpaw.paw import schema

from .project import ROOT, need_program

HEADER = ROOT / "runtime" / "southpaw.h"
WALK = ROOT / "tests" / "runtime" / "walk.c"
WARNINGS = ["-Wall", "-Wextra", "-Wpedantic", "-Wshadow", "-Wconversion", "-Werror"]
_FUNCTION = re.compile(r"^(?!static)(?:PAW_API )?(\w[\w ]* \*?)(\w+)\(([^)]*)\)(?:;| {)", re.M)
_TYPES = {
    "float": ctypes.c_float,
    "double": ctypes.c_double,
    "size_t": ctypes.c_size_t,
    "paw_span": ctypes.c_uint64,
    "void": None,
}


def build(command, output, *flags, source=WALK):
    """`command` is a compiler with its language, such as "g++ -x c++"."""
    compiler, *language = command.split()
    line = [need_program(compiler), *language, *WARNINGS, f"-I{HEADER.parent}", *flags]
    line += [source, "-o", output, *([] if "-c" in flags else ["-lm"])]
    done = subprocess.run(line, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return output


class Header:
    """`header.multiply(out, a, b)` calls paw_multiply. Arrays and text pass as pointers."""

    def __init__(self, path):
        self._library = ctypes.CDLL(str(path))
        declarations = HEADER.read_text().partition("#if defined(SOUTHPAW_IMPLEMENTATION)")[0]
        for result, name, parameters in _FUNCTION.findall(declarations + WALK.read_text()):
            function = getattr(self._library, name)
            function.restype = ctypes.c_char_p if "char" in result else _type(result)
            function.argtypes = list(map(_type, parameters.split(",")))

    @classmethod
    def built(cls, command, folder):
        return cls(build(command, folder / "walk.so", "-shared", "-fPIC"))

    def __getattr__(self, name):
        function = getattr(self._library, f"paw_{name}", None) or getattr(self._library, name)
        return lambda *arguments: function(*map(_argument, arguments))

    def verdict(self, data):
        """The text of the first error from paw_open and paw_check, or None."""
        scene = scene_memory()
        result = self.open(scene, held := aligned(data), len(held)) or self.check(scene)
        return self.result_text(result).decode() if result else None


def scene_memory():
    """Returns more than enough room for a paw_scene."""
    return np.zeros(1024, np.uint64)


def aligned(data):
    """A copy of bytes that starts at a multiple of 8."""
    return np.frombuffer(data, np.uint8).copy()


def _type(declaration):
    if "*" in declaration or "[" in declaration:
        return ctypes.c_void_p
    return _TYPES.get(declaration.split()[0], ctypes.c_uint32)


def _argument(value):
    if isinstance(value, np.ndarray):
        return value.ctypes.data
    return value.encode() if isinstance(value, str) else value


class Opened:
    """One file in both readers: `.scene` for C and `.paw` for Python."""

    def __init__(self, c, data):
        self.c, self.bytes, self.paw = c, aligned(data), southpaw.load(data)
        self.scene = scene_memory()
        assert c.open(self.scene, self.bytes, len(data)) == 0

    def pointer(self, record):
        """Returns the address of the record that Python gave."""
        return getattr(self.c, f"{schema.TABLES[record.table].record}_at")(self.scene, record.index)

    def pose(self, clip=None, time=0):
        return Pose(self, clip, time)

    def rig(self, top=None):
        return Rig(self, top)

    def triangles(self, pose=None, level=0):
        out = np.zeros((3000, 3), np.float32)
        poses = (None, pose.pose) if isinstance(pose, RigPose) else (pose and pose.pose, None)
        count = self.c.world_corners(out, len(out), self.scene, *poses, level)
        return out[:count].reshape(-1, 3, 3)


def _initialized(size, init, *arguments):
    """Returns memory, at an odd multiple of 8 and full of junk, after an `_init` call on it."""
    memory = np.full(size(*arguments) + 8, 0xAB, np.uint8)[8:]
    assert init(memory, *arguments) == memory.ctypes.data
    return memory


class Rig:
    """One rig in both readers: `.rig` for C and `.python`. Arrays go by Python's slots."""

    def __init__(self, opened, top):
        self.opened, self.c, self.python = opened, opened.c, opened.paw.rig(top)
        self.top = top and self.c.find_node(opened.scene, top)
        self.rig = _initialized(self.c.rig_size, self.c.rig_init, opened.scene, self.top)
        self.nodes = [opened.pointer(node) for node in self.python.nodes]
        self.slots = [self.c.rig_slot(self.rig, node) for node in self.nodes]

    def clip(self, name, source=None):
        """With a `source`, the clip is that file's, and is matched by name."""
        scene, matches = (source or self.opened).scene, None
        clip = self.c.find_clip(scene, name)
        if source:
            matches = np.zeros(len(source.paw.nodes), np.uint32)
            self.c.match_clip(matches, self.opened.scene, self.top, scene, clip)
        arguments = (self.rig, scene, clip, matches)
        return _initialized(self.c.rig_clip_size, self.c.rig_clip_init, *arguments)

    def pose(self, clip=None, time=0):
        pose = RigPose(self)
        if clip:
            assert self.c.rig_sample(pose.pose, self.clip(clip), time) == 0
        return pose

    def mask(self, mask):
        """Puts one of Python's masks in the order of the header's slots."""
        return None if mask is None else np.asarray(mask, np.float32)[np.argsort(self.slots)]


class RigPose:
    """A paw_rig_pose."""

    def __init__(self, rig):
        self.rig, self.c = rig, rig.c
        self.pose = _initialized(self.c.rig_pose_size, self.c.rig_pose_init, rig.rig)

    def world(self, placement=None):
        """Brings the world matrices up to date, and returns them."""
        placement = None if placement is None else placement.astype(np.float32)
        self.c.rig_world_matrices(self.pose, placement)
        matrices = [_floats(self.c.rig_world(self.pose, node), 16) for node in self.rig.nodes]
        return np.reshape(matrices, (-1, 4, 4))

    def states(self):
        """Returns a paw_node_pose for each node."""
        states = np.zeros((len(self.rig.nodes), 19), np.float32)
        for state, node in zip(states, self.rig.nodes, strict=True):
            assert self.c.rig_get(state, self.pose, node) == 0
        return states

    def weights(self):
        nodes = zip(self.rig.nodes, self.rig.python.nodes, strict=True)
        return np.concatenate(
            [
                _floats(self.c.rig_weights(self.pose, ours), len(node.weights))
                for ours, node in nodes
            ]
        )


def _floats(address, count):
    return np.frombuffer(ctypes.string_at(address, 4 * count), np.float32)


class Pose:
    """A paw_pose with its memory. The arrays point into it."""

    def __init__(self, opened, clip, time):
        c, scene, count = opened.c, opened.scene, len(opened.paw.nodes)
        self.pose, memory = np.zeros(3, np.uintp), np.zeros(c.pose_size(scene) // 4, np.float32)
        c.pose_init(self.pose, scene, memory)
        nodes, weights, world = ((self.pose - memory.ctypes.data) // 4).tolist()
        self.nodes = memory[nodes:][: 19 * count].reshape(count, 19)
        self.weights = memory[weights:][: len(opened.paw.tables["weights"])]
        self.world = memory[world:][: 16 * count].reshape(count, 4, 4)
        if clip:
            c.sample(self.pose, scene, c.find_clip(scene, clip), time)
            c.world_matrices(self.pose, scene)
