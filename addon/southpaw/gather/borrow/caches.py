"""The point caches of cloth, soft bodies, particles, dynamic paint and rigid bodies."""

import ctypes
from collections.abc import Container, Iterator
from contextlib import contextmanager

import bpy

from ...errors import Error

# From Blender's DNA_pointcache_types.h, where `flag` follows two list pointers.
_FLAG_OFFSET = 2 * ctypes.sizeof(ctypes.c_void_p)
_BAKED, _OUTDATED, _ON_DISK, _IGNORE_CLEAR = 1 << 0, 1 << 1, 1 << 6, 1 << 13


def modifier_caches(modifier: bpy.types.Modifier) -> list[bpy.types.PointCache]:
    """Returns the active cache of each simulation in a modifier."""
    if isinstance(modifier, bpy.types.ClothModifier | bpy.types.SoftBodyModifier):
        return [modifier.point_cache] if modifier.point_cache else []
    if isinstance(modifier, bpy.types.ParticleSystemModifier):
        return [modifier.particle_system.point_cache]
    if isinstance(modifier, bpy.types.DynamicPaintModifier) and modifier.canvas_settings:
        return [surface.point_cache for surface in modifier.canvas_settings.canvas_surfaces]
    return []


def point_caches(owner: bpy.types.Object) -> list[bpy.types.PointCache]:
    """Returns the active caches of all the object's modifiers."""
    return [cache for modifier in owner.modifiers for cache in modifier_caches(modifier)]


def all_point_caches() -> list[bpy.types.PointCache]:
    """Returns the active cache of each simulation in the file."""
    worlds = filter(None, (scene.rigidbody_world for scene in bpy.data.scenes))
    caches = [cache for owner in bpy.data.objects for cache in point_caches(owner)]
    return [*caches, *(world.point_cache for world in worlds)]


@contextmanager
def locked_caches(frame: float | None = None, but: Container[bpy.types.ID] = ()) -> Iterator[None]:
    """Makes the caches that exist now read-only, `but` for those of some data-blocks.

    Even a new dependency graph that only reads would delete frames of unbaked particles. Blender's
    API can neither protect a cache nor take back its being outdated, so its flags are written
    directly, to say that it is baked. Give the `frame` if no other is evaluated: a simulation that
    has not begun by then can then show its first state, which it never caches.
    """
    locked = []
    try:
        for cache in (cache for cache in all_point_caches() if cache.id_data not in but):
            flags = _flags(cache)
            locked.append((flags, flags.value))
            has_begun = frame is None or frame > cache.frame_start
            flags.value |= _IGNORE_CLEAR | _BAKED * has_begun
        yield
    finally:
        for flags, before in locked:
            flags.value = before


def _flags(cache: bpy.types.PointCache) -> ctypes.c_int:
    flags = ctypes.c_int.from_address(cache.as_pointer() + _FLAG_OFFSET)
    shown = (
        _BAKED * cache.is_baked | _OUTDATED * cache.is_outdated | _ON_DISK * cache.use_disk_cache
    )
    if flags.value & (_BAKED | _OUTDATED | _ON_DISK) != shown:
        raise Error(f"Cannot protect the simulation caches of Blender {bpy.app.version_string}.")
    return flags
