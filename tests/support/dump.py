"""A dump of all that Blender's API shows of the open file, to prove that nothing has changed."""

import hashlib
import warnings
from contextlib import contextmanager
from functools import cache

import bpy
import numpy as np

_NOT_THE_USERS_DATA = {"all_ids", "screens", "window_managers", "workspaces", "brushes"}

_NOT_STATE = {
    *(
        "rna_type",
        "original",
        "depsgraph",
        "execution_time",
        "preview",
        "id_data",
        "storage_type",
        "tag",
    ),
    "tool_settings",  # In 4.2, reading those of an empty file crashes Blender.
    "is_library_indirect",  # Blender works this out anew when it saves, but not for shape keys.
    "inferred_structure_type",  # Blender works this out anew with any change to a node tree.
    "matrix_local",  # An object works this out, with complaints, from what the dump has.
    # Reading these loads a file or fills a cache.
    *("pixels", "has_data", "bindcode", "grids", "loop_triangles", "loop_triangle_polygons"),
    *("corner_normals", "vertex_normals", "polygon_normals", "normals"),
    # Older views of what `attributes` holds.
    *("loops", "edges", "polygons", "uv_layers", "vertex_colors", "color_attributes"),
    *("uv_layer_clone", "uv_layer_stencil"),
}

_IMAGE_BUFFER = {"size", "depth", "channels", "is_float", "resolution", "file_format"}

_EVALUATED = {
    *("matrix_world", "bound_box", "dimensions", "matrix", "matrix_channel"),
    *("head", "tail", "length", "is_valid", "error_location", "error_rotation", "node_warnings"),
    *("texspace_location", "texspace_size", "is_simple_expression", "face_count"),
}
"""Results that Blender fills in for a hidden object as soon as anything has it evaluated."""

_NUMBERS = {"BOOLEAN": bool, "INT": np.int32, "FLOAT": np.float32}
_MANY = 4


def dump():
    """Returns every property of every data-block, by its path."""
    bpy.context.view_layer.update()
    _properties.cache_clear()  # Blender frees the types of node trees, and reuses their addresses.
    found, seen = {}, set()
    evaluated = {owner.original for owner in bpy.context.evaluated_depsgraph_get().objects}
    evaluated |= {owner.data for owner in evaluated}
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", DeprecationWarning)
        for kind in bpy.data.bl_rna.properties:
            if kind.type == "COLLECTION" and kind.identifier not in _NOT_THE_USERS_DATA:
                for block in getattr(bpy.data, kind.identifier):
                    skipped = set() if block in evaluated else _EVALUATED
                    skipped = _IMAGE_BUFFER if kind.identifier == "images" else skipped
                    if getattr(block, "type", "") == "RENDER_RESULT":
                        continue  # It is never saved, and any render gives it a user.
                    _walk(block, _name(block), found, seen, skipped)
    for scene in bpy.data.scenes:
        for layer in scene.view_layers:
            found[f"{scene.name}, {layer.name}"] = [
                (owner.name, owner.select_get(view_layer=layer), owner.hide_get(view_layer=layer))
                for owner in layer.objects
            ]
    for name in dir(bpy.app.handlers):
        if isinstance(handlers := getattr(bpy.app.handlers, name), list):
            found[name] = handlers[:]
    return found


def differences(before, after):
    """Returns each path whose value differs, with both values."""
    paths = sorted(before.keys() | after.keys())
    pairs = {path: (before.get(path), after.get(path)) for path in paths}
    return {path: pair for path, pair in pairs.items() if repr(pair[0]) != repr(pair[1])}


def files(folder):
    """Returns the content and the time of writing of all but the `.paw` files in a folder."""
    paths = (path for path in folder.rglob("*") if path.is_file() and path.suffix != ".paw")
    return {str(path): (_digest(path.read_bytes()), path.stat().st_mtime_ns) for path in paths}


@contextmanager
def leaves_no_trace(folder=None):
    """Asserts that the block changes nothing in the open file, nor any file in the folder."""
    before = dump() | (files(folder) if folder else {})
    yield
    after = dump() | (files(folder) if folder else {})
    assert before == after or not (changed := differences(before, after)), list(changed.items())[:8]


def _name(block):
    return f"{block.id_type} {block.name_full}"


def _digest(data):
    return hashlib.sha1(data).hexdigest()


@cache
def _properties(kind):
    listed = ((member.identifier, member.type) for member in kind.properties)
    skipped = _NOT_STATE - {"is_library_indirect"} if kind.identifier == "Key" else _NOT_STATE
    return [(name, sort) for name, sort in listed if name not in skipped]


def _walk(struct, path, found, seen, skipped):
    """Loops, as a long chain of bones or nodes is too deep for recursion."""
    waiting = [(struct, path)]
    while waiting:
        struct, path = waiting.pop()
        if (key := (struct.as_pointer(), struct.bl_rna.identifier)) in seen:
            continue
        seen.add(key)
        members = []
        if isinstance(struct, bpy.types.NodeSocket) and struct.node.type == "R_LAYERS":
            continue  # The render engine decides these.
        for name, sort in _properties(struct.bl_rna):
            if name in skipped:
                continue
            value = getattr(struct, name, None)
            if sort == "POINTER":
                members.append((value, f"{path}.{name}"))
            elif sort != "COLLECTION":
                found[f"{path}.{name}"] = _plain(value)
            elif value is not None:
                found[f"{path}.{name}"] = len(value)
                if digest := _digest_of_numbers(value):
                    found[f"{path}.{name}[]"] = digest
                else:
                    members += [(item, f"{path}.{name}[{i}]") for i, item in enumerate(value)]
        for member, place in members:
            is_block = isinstance(member, bpy.types.ID) and not member.is_embedded_data
            found[place] = _name(member) if is_block else member and member.bl_rna.identifier
            if member is not None and not is_block:
                waiting.append((member, place))
        if isinstance(struct, bpy.types.ID | bpy.types.PoseBone | bpy.types.Bone):
            custom = ((key, value) for key, value in struct.items() if not hasattr(struct, key))
            found[f"{path} properties"] = {key: _plain(value) for key, value in custom}


def _digest_of_numbers(items):
    """Reads vertices, keyframes and the like as arrays. Returns None for anything else."""
    if len(items) < _MANY or items[0] is None or hasattr(items[0], "name"):
        return None
    members = [member for member in items[0].bl_rna.properties if member.identifier != "rna_type"]
    if isinstance(items[0], bpy.types.bpy_struct) and any(m.type == "POINTER" for m in members):
        return None
    digest = hashlib.sha1()
    for member in members:
        if member.type in _NUMBERS and not (member.is_readonly and member.type == "FLOAT"):
            array = np.zeros(
                len(items) * np.size(getattr(items[0], member.identifier)), _NUMBERS[member.type]
            )
            items.foreach_get(member.identifier, array)
            digest.update(array.tobytes())
    return digest.hexdigest()


def _plain(value):
    if isinstance(value, bpy.types.ID):
        return _name(value)
    if hasattr(value, "items"):
        return {key: _plain(member) for key, member in value.items()}
    if isinstance(value, set):
        return sorted(value)
    if hasattr(value, "__len__") and not isinstance(value, str | bytes):
        return [_plain(member) for member in value]
    return value
