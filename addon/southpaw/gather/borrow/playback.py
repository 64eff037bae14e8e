"""Brings animation up to the current frame, without losing edits that are not keyed yet."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from typing import Any

import bpy

from ..clips.dependencies import animated_blocks
from ..job import Job
from ..objects.losses import is_emitted
from ..versions import action_curves
from .changes import Changes


class Playback:
    """Make it before anything is revealed, and call `catch_up` afterwards."""

    def __init__(self, changes: Changes, job: Job) -> None:
        self._job = job
        self.animated = animated_blocks()
        self._playing, self._stale = self._sorted(self.animated)
        self._values: dict[bpy.types.ID, dict[str, Any]] = {}
        changes.callback(self._finish)
        self._mutes = changes.enter_context(Changes())
        if switches := list(_viewport_switches(self.animated)):
            self._remember()
            for curve in switches:
                self._mutes.set(curve, "mute", True)

    def release(self) -> None:
        """Lets all curves play again, as clips need. The next evaluation may hide objects."""
        self._mutes.close()

    def catch_up(self, objects: Iterable[bpy.types.Object]) -> None:
        """What was hidden has missed frame changes, and a simulation just loaded its cache."""
        systems = (system for each in objects for system in each.particle_systems)
        emitted = bpy.data.particles and any(is_emitted(each.settings) for each in systems)
        revealed, _ = self._sorted(self._stale)
        if emitted or revealed or self._job.scene.rigidbody_world:
            self._remember()
            self._job.scene.frame_current = self._job.scene.frame_current
        if self._values:
            self._job.evaluate()
            self._restore(self._playing, but="hide_viewport")

    def _sorted(self, blocks: Collection[bpy.types.ID]) -> tuple[list[Any], list[Any]]:
        """Those that Blender evaluates now, and the rest."""
        if not blocks:
            return [], []
        depsgraph, groups = self._job.evaluate(), (list[Any](), list[Any]())
        for block in blocks:
            groups[not block.evaluated_get(depsgraph).is_evaluated].append(block)
        return groups

    def _remember(self) -> None:
        for block in () if self._values else (*self._playing, *self._stale):
            values = self._values[block] = {}
            for path in {curve.data_path for curve in _keyed_curves(block)}:
                with suppress(ValueError):  # An action can name what is gone.
                    values[path] = _value(block, path)

    def _restore(self, blocks: Iterable[bpy.types.ID], but: str = "") -> None:
        for block in blocks:
            for path, value in self._values[block].items():
                if path != but and _value(block, path) != value:
                    _set_value(block, path, value)

    def _finish(self) -> None:
        if self._values:
            self._job.evaluate()
            self._restore(self._values)


def _keyed_curves(block: bpy.types.ID) -> Iterator[bpy.types.FCurve]:
    animation = block.animation_data
    strips = (strip for track in animation.nla_tracks for strip in track.strips)
    for action in {animation.action, *(strip.action for strip in strips)} - {None}:
        yield from action_curves(action)


def _viewport_switches(blocks: Iterable[bpy.types.ID]) -> Iterator[bpy.types.FCurve]:
    """The curves that would hide a revealed object again, and the drivers that would notice it."""
    for each in (block for block in blocks if block.id_type == "OBJECT"):
        if each.hide_viewport or each.hide_render:
            curves = (*each.animation_data.drivers, *_keyed_curves(each))
            yield from (curve for curve in curves if curve.data_path == "hide_viewport")
        for curve in each.animation_data.drivers:
            targets = (target for variable in curve.driver.variables for target in variable.targets)
            if curve.data_path == "hide_render" and "hide_viewport" in (
                e.data_path for e in targets
            ):
                yield curve


def _value(block: bpy.types.ID, path: str) -> Any:
    value = block.path_resolve(path)
    return value if isinstance(value, str) or not hasattr(value, "__len__") else list(value)


def _set_value(block: bpy.types.ID, path: str, value: Any) -> None:
    """Setting even an equal value would clear a simulation's cache, so callers compare first."""
    if path.endswith('"]'):
        holder_path, _, key = path[:-2].rpartition('["')
        holder = block.path_resolve(holder_path) if holder_path else block
        holder[bpy.utils.unescape_identifier(key)] = value
        block.update_tag()
    else:
        holder_path, _, name = path.rpartition(".")
        setattr(block.path_resolve(holder_path) if holder_path else block, name, value)
