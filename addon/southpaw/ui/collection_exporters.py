"""Southpaw as an exporter of collections, each with its own path and options."""

import re
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager

import bpy

from .operators import EXPORT_SCENE_OT_southpaw
from .properties import chosen_options
from .stored import SUFFIX, StoredExport

_OPERATOR = EXPORT_SCENE_OT_southpaw.__name__
_UNSAFE = re.compile(r'[\x00-\x1f/\\?*:|"<>]')
"""Blender replaces these characters when it names a file after a collection."""


class IO_FH_southpaw(bpy.types.FileHandler):
    bl_idname = "IO_FH_southpaw"
    bl_label = "Southpaw"
    bl_export_operator = EXPORT_SCENE_OT_southpaw.bl_idname
    bl_file_extensions = SUFFIX


def collection_exports(
    collections: Iterable[bpy.types.Collection] | None = None,
) -> list[StoredExport]:
    """Lists what the Southpaw exporters of these collections, or of the file, would write.

    As in Blender, the exporters of a linked or overridden collection belong to its own file.
    """
    with _registered():
        return [
            _stored(collection, exporter.export_properties)
            for collection in (bpy.data.collections if collections is None else collections)
            if not collection.library and not collection.override_library
            for exporter in collection.exporters
            if exporter.export_properties
            and exporter.export_properties.bl_rna.identifier == _OPERATOR
        ]


def _stored(collection: bpy.types.Collection, properties: bpy.types.bpy_struct) -> StoredExport:
    filepath = properties.filepath or f"//{_UNSAFE.sub('_', collection.name)}{SUFFIX}"
    return StoredExport(filepath, {**chosen_options(properties), "collection": collection.name})


@contextmanager
def _registered() -> Iterator[None]:
    """Blender says whose an exporter is only while its handler and operator are registered."""
    with ExitStack() as stack:
        if not hasattr(bpy.types, IO_FH_southpaw.bl_idname):
            for blender_class in (EXPORT_SCENE_OT_southpaw, IO_FH_southpaw):
                bpy.utils.register_class(blender_class)
                stack.callback(bpy.utils.unregister_class, blender_class)
        yield
