"""The other files that the open .blend depends on, whether or not they exist.

A `*` in a name stands for all the files of a sequence or a cache, so that a new one counts too.
"""

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import bpy

from ...gather.borrow.caches import all_point_caches
from ...paths import FRAME_NUMBER, stored_path, tile_path
from ..tasks import Outcome
from .import_nodes import imported_paths

_FLUID_FOLDERS = ("config", "data", "mesh", "particles")
_USD = (".usd", ".usda", ".usdc")
_NOT_READ = re.compile(r"\.blend$|<UDIM>|<UVTILE>")
"""Blender also lists the .blend that something was once appended from, and patterns of tiles."""


@dataclass(frozen=True)
class _Reference:
    """A file that a data-block names."""

    path: str
    """The path as the .blend has it."""
    library: bpy.types.Library | None = None
    """The file that `//` stands for, if not the open one."""

    @property
    def absolute(self) -> str:
        return stored_path(self.path, self.library.filepath if self.library else "")


def with_inputs(outcome: Outcome, scripts: Iterable[str]) -> Outcome:
    """Adds the open file's inputs, and add-ons' `scripts`, which are taken to move with it."""
    imported = list(imported_paths())
    references = [*_data_files(), *_point_caches(), *_modifier_caches()]
    references += [_Reference(path, tree.library) for tree, path in imported if path]
    written = {reference.absolute: reference.path for reference in references}
    written |= dict.fromkeys(scripts, "//")
    folders = {str(folder) for path in written if "*" in path for folder in Path(path).parents}
    # Blender's own list has all plain files, but of a cache at most the folder.
    for text, path in zip(
        bpy.utils.blend_paths(), bpy.utils.blend_paths(absolute=True), strict=True
    ):
        if text and not _NOT_READ.search(text) and (path := stored_path(path)) not in folders:
            written[path] = text
    # Files link brushes from here, and Blender's identity covers those.
    blenders_own = Path(bpy.utils.system_resource("DATAFILES"))  # type: ignore[attr-defined]
    paths = {
        path: _portable(path, text)
        for path, text in written.items()
        if not Path(path).is_relative_to(blenders_own)
    }
    # A USD file can name others, and nodes can work out the name of a file.
    has_usd = any(cache.filepath.lower().endswith(_USD) for cache in bpy.data.cache_files)
    is_complete = not has_usd and all(path is not None for _, path in imported)
    # Blender keeps imported files and volumes for the next .blend, even after they change.
    is_kept = bool(imported or bpy.data.volumes)
    return replace(outcome, inputs=paths, inputs_complete=is_complete, needs_new_worker=is_kept)


def _portable(path: str, written: str) -> str:
    """Makes a path relative to the .blend, if the two move together."""
    home = Path(bpy.data.filepath).parent
    moves = written.startswith("//") and Path(path).anchor == home.anchor
    return os.path.relpath(path, home).replace(os.sep, "/") if moves else path


def _data_files() -> Iterator[_Reference]:
    """Lists the libraries, and the files of data-blocks that have several."""
    for library in bpy.data.libraries:
        if library.filepath and not library.packed_file:
            yield _Reference(library.filepath)
    for image in bpy.data.images:
        yield from (_Reference(path, image.library) for path in _image_parts(image))
    for block in (*bpy.data.volumes, *bpy.data.cache_files):
        if block.is_sequence:
            yield _Reference(_any_frame(block.filepath), block.library)
    for cache in bpy.data.cache_files:
        yield from (_Reference(layer.filepath, cache.library) for layer in cache.layers)


def _any_frame(path: str) -> str:
    return FRAME_NUMBER.sub("*", path)


def _image_parts(image: bpy.types.Image) -> Iterator[str]:
    """Lists a sequence, which is never packed, or the tiles that were added after packing."""
    if image.source == "SEQUENCE":
        yield _any_frame(image.filepath)
    elif image.source == "TILED" and image.filepath:
        packed = {file.tile_number for file in image.packed_files}
        numbers = [tile.number for tile in image.tiles if tile.number not in packed]
        yield from (tile_path(image.filepath, number) for number in numbers)


def _point_caches() -> Iterator[_Reference]:
    """Lists the disk caches of cloth, soft bodies, particles, dynamic paint and rigid bodies."""
    for cache in all_point_caches():
        library = cache.id_data.library if cache.use_library_path else None
        if cache.use_external and cache.filepath:
            yield _Reference(f"{cache.filepath}/*.bphys", library)
        elif cache.use_disk_cache:
            blend = Path(stored_path((library or bpy.data).filepath))
            yield _Reference(f"//blendcache_{blend.stem}/*.bphys", library)


def _modifier_caches() -> Iterator[_Reference]:
    for owner in bpy.data.objects:
        for modifier in owner.modifiers:
            for folder, files in _baked(modifier):
                if folder:
                    yield _Reference(f"{folder}/{files}", owner.library)


def _baked(modifier: bpy.types.Modifier) -> Iterator[tuple[str, str]]:
    """Lists the folders that a modifier bakes to, each with a pattern of its files there."""
    if isinstance(modifier, bpy.types.OceanModifier):
        yield modifier.filepath, "*.exr"
    elif isinstance(modifier, bpy.types.FluidModifier) and (domain := modifier.domain_settings):
        yield from ((domain.cache_directory, f"{name}/*") for name in _FLUID_FOLDERS)
    elif isinstance(modifier, bpy.types.NodesModifier):
        for bake in modifier.bakes:
            for files in ("meta/*.json", "blobs/*"):
                if bake.use_custom_path:
                    yield bake.directory, files
                else:
                    yield modifier.bake_directory, f"{bake.bake_id}/{files}"
