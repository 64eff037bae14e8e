"""Alters .paw files as a later writer or an accident would, and reads all that is left."""

import contextlib
import struct
from pathlib import Path

import numpy as np

import southpaw
from southpaw.paw import schema
from southpaw.paw.fields import Block, Number

FIXTURE = Path(__file__).resolve().parents[1] / "paw" / "version_1.paw"
"""`format.every_table()` as version 1 first wrote it. Never write it again."""


def directory(data):
    """The entries, which can be changed if `data` can."""
    count = np.frombuffer(data, schema.HEADER, 1)["table_count"][0]
    return np.frombuffer(data, schema.ENTRY, count, schema.HEADER.itemsize)


def listed(data):
    """The tables that a file has, by name."""
    tags = directory(data)["tag"].tolist()
    return {name: table for name, table in schema.TABLES.items() if table.tag in tags}


def entry(data, table):
    entries = directory(data)
    return entries[entries["tag"].tolist().index(schema.TABLES[table].tag)]


def records(data, table):
    found = entry(data, table)
    return np.frombuffer(
        data, schema.TABLES[table].dtype, int(found["count"]), int(found["offset"])
    )


def changed(data, table, index, field, value):
    """`field` may name a part, as in "materials.count"."""
    data = bytearray(data)
    column = records(data, table)
    for name in field.split("."):
        column = column[name]
    column[index] = value
    return bytes(data)


def cut(data, length):
    """The first bytes, with a header that claims no more than those."""
    return (data[:16] + struct.pack("<Q", length) + data[24:])[:length]


def extended(data):
    """With a table of an unknown kind first, and 24 more bytes in each record that may grow."""
    room = 32
    end = schema.HEADER.itemsize + directory(data).nbytes
    result = bytearray(bytes(end + room) + data[end:])
    entries = [(b"NEWS", 3, 5, 16)]
    for name, table in listed(data).items():
        rows = records(data, name).copy()
        for field in table.fields:
            if isinstance(field.kind, Block):
                rows[field.name]["offset"] += room
        rows = rows.view(np.uint8).reshape(-1, table.dtype.itemsize)
        rows = np.pad(rows, ((0, 0), (0, 0 if table.packed else 24)), constant_values=0xFF)
        result += bytes(-len(result) % 16)
        entries.append((table.tag, rows.shape[1], len(rows), len(result)))
        result += rows.tobytes()
    header = np.array((schema.MAGIC, schema.VERSION, len(entries), len(result)), schema.HEADER)
    front = header.tobytes() + np.array(entries, schema.ENTRY).tobytes()
    return front + bytes(result[len(front) :])


def whole_numbers(data):
    """The offset of each 4 bytes of a sound file that do not belong to a float in a record."""
    kept = np.ones(len(data), bool)
    for name, table in listed(data).items():
        _, size, count, offset = entry(data, name).item()
        rows = kept[offset : offset + count * size].reshape(count, size)
        for field in table.fields:
            if isinstance(field.kind, Number) and "f" in field.kind.code:
                start = table.dtype.fields[field.name][1]
                rows[:, start : start + field.dtype.itemsize] = False
    return [at for at in range(0, len(data) - 3, 4) if kept[at]]


def neighbours(value):
    """The numbers that are most likely to slip past a check of `value`."""
    near = [value - 1, value + 1, value + 3, value + 16, 0, 1 << 31, -1]
    return sorted({number % (1 << 32) for number in near} - {value})


def mutated(data, places, random):
    """With a few of these places set to a neighbour, or anywhere to a special float."""
    data = bytearray(data)
    for _ in range(random.randint(1, 3)):
        if random.random() < 0.3:
            value = random.choice([0, -1, np.nan, np.inf, 3e38, 1e-40])
            struct.pack_into("<f", data, random.randrange(0, len(data) - 3, 4), value)
        else:
            at = random.choice(places)
            [value] = struct.unpack_from("<I", data, at)
            struct.pack_into("<I", data, at, random.choice(neighbours(value)))
    return bytes(data)


def read_everything(data):
    """Whether the file loads. Beyond that, any failure but a southpaw.Error comes through."""
    try:
        scene = southpaw.load(data)
    except southpaw.Error:
        return False
    with np.errstate(all="ignore"):
        for use in _uses(scene):
            with contextlib.suppress(southpaw.Error):
                use()
    return True


def _uses(scene):
    seen, waiting = set(), [scene.info, *scene.nodes, *scene.scatters, *scene.clips, *scene.meshes]
    while waiting:
        if (record := waiting.pop()) not in seen:
            seen.add(record)
            names = [name for name in dir(record) if name[0] != "_" and name != "raw"]
            values = [getattr(record, name) for name in names]
            members = [member for value in values if isinstance(value, list) for member in value]
            waiting += [member for member in values + members if hasattr(member, "raw")]
    yield lambda: (scene.targets, scene.node("Hero/hand.L"), scene.camera("Crate/Lid/left"))
    yield from (image.read for image in scene.images)
    yield lambda: _draw(scene, scene.pose())
    for clip in scene.clips:
        yield lambda clip=clip: _draw(scene, scene.pose(clip, 0.7).blend(scene.pose(), 0.5))
        yield lambda clip=clip: scene.pose(clip, clip.duration, "Hero")


def _draw(scene, pose):
    scene.world_triangles(pose)
    for draw in scene.draws(pose):
        draw.normals(), draw.triangles(len(draw.mesh.lods)), draw.materials
    for camera in scene.cameras:
        camera.projection("opengl"), pose.view(camera), pose.projection(camera, "vulkan")
