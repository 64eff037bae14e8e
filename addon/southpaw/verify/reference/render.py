"""The dependency graph of a render, which is Blender's own answer to what is drawn."""

from collections.abc import Callable, Mapping

import bpy

from ...errors import Error
from ...gather.borrow.changes import Changes
from ...gather.versions import action_curves

_ENGINE = "SOUTHPAW_VERIFY"
_STROKES = ("GPENCIL", "GREASEPENCIL")


class Render:
    """A render in progress, which can evaluate any frame."""

    def __init__(self, engine: bpy.types.RenderEngine, depsgraph: bpy.types.Depsgraph) -> None:
        self.engine, self.depsgraph = engine, depsgraph
        own_paths = {path for owner in bpy.data.objects for path in _own_driver_inputs(owner)}
        self._passes = 2 if own_paths or any(map(_keys_a_rule, bpy.data.actions)) else 1
        if not own_paths.isdisjoint(("hide_viewport", "hide_render")):
            self._passes = 5  # Each pass leaves a small chance that the switch is still late.

    def seek(self, frame: float) -> dict[bpy.types.ID, bool]:
        """Evaluates a frame, after which the evaluated data of the last is no longer valid.

        Returns the data-blocks that Blender evaluated again, each with whether its geometry was.
        """
        updated: dict[bpy.types.ID, bool] = {}
        for _ in range(self._passes):
            self.engine.frame_set(int(frame // 1), frame % 1)
            for update in self.depsgraph.updates:
                block = update.id.original
                if block and _may_have_changed(block, update):
                    updated[block] = update.is_updated_geometry or updated.get(block, False)
        return updated


def _may_have_changed(block: bpy.types.ID, update: bpy.types.DepsgraphUpdate) -> bool:
    """Whenever an action is assigned, Blender lists every object."""
    if update.is_updated_transform or not isinstance(block, bpy.types.Object):
        return True
    is_bare_mesh = block.type == "MESH" and block.parent_type == "OBJECT" and not block.modifiers
    is_fixed = is_bare_mesh and not (block.data.shape_keys or block.data.animation_data)
    return bool(block.animation_data) or (update.is_updated_geometry and not is_fixed)


def _keys_a_rule(action: bpy.types.Action) -> bool:
    """A rotation mode or a slider's range can be set after the values that it governs."""
    rules = ("rotation_mode", "slider_min", "slider_max")
    return any(curve.data_path.endswith(rules) for curve in action_curves(action))


def _own_driver_inputs(owner: bpy.types.Object) -> list[str]:
    """Lists the paths that drivers read of their own object, perhaps from the frame before."""
    curves = owner.animation_data.drivers if owner.animation_data else ()
    variables = (variable for curve in curves for variable in curve.driver.variables)
    targets = (target for variable in variables for target in variable.targets)
    return [target.data_path for target in targets if target.id == owner]


def render(
    layer: bpy.types.ViewLayer,
    work: Callable[[Render], None],
    members: Mapping[str, object] | None = None,
) -> None:
    """Starts a render, and runs `work` in place of a render engine that has these `members`."""
    outcome: list[BaseException | None] = []
    scene = layer.id_data
    assert isinstance(scene, bpy.types.Scene)

    class Engine(bpy.types.RenderEngine):
        bl_idname = bl_label = _ENGINE

        def render(self, depsgraph: bpy.types.Depsgraph) -> None:  # type: ignore[override]
            try:
                at_start.close()
                with Changes() as frames:
                    frames.keep(scene, "frame_subframe")
                    frames.keep(scene, "frame_current")
                    if scene.frame_current < 0:  # An assignment can clamp it to 0.
                        frames.callback(self.frame_set, scene.frame_current, scene.frame_subframe)
                    work(Render(self, depsgraph))
                outcome.append(None)
            except BaseException as error:  # noqa: BLE001, as Blender would only print it.
                outcome.append(error)

    with Changes() as changes, Changes() as at_start:
        # Blender draws Grease Pencil that it sees at the start itself, and aborts without a GPU.
        for drawing in bpy.data.objects:
            if drawing.type in _STROKES:
                at_start.set(drawing, "hide_render", True)
        for name, member in (members or {}).items():
            setattr(Engine, name, member)
        bpy.utils.register_class(Engine)
        changes.callback(bpy.utils.unregister_class, Engine)
        _render_nothing_else(changes, scene, layer)
        if scene.camera is None:  # Blender demands one, but no node may then read it.
            lens = bpy.data.cameras.new(_ENGINE)
            camera = bpy.data.objects.new(_ENGINE, lens)
            changes.callback(bpy.data.batch_remove, [camera, lens])
            at_start.set(scene, "camera", camera)
        # Afterwards Blender evaluates the context's scene again, which an empty one makes free.
        idle = bpy.data.scenes.new("Southpaw")
        changes.callback(bpy.data.scenes.remove, idle)
        # The rendered scene is given this frame. An assignment would clamp a negative one to 0.
        idle.frame_set(scene.frame_current)
        with bpy.context.temp_override(scene=idle, view_layer=idle.view_layers[0]):
            bpy.ops.render.render(scene=scene.name, layer=layer.name)
    if not outcome:
        raise Error(f"Cannot verify: Blender does not render scene {scene.name!r}.")
    if outcome[0]:
        raise outcome[0]


def _render_nothing_else(
    changes: Changes, scene: bpy.types.Scene, layer: bpy.types.ViewLayer
) -> None:
    for other in scene.view_layers:
        changes.set(other, "use", other == layer)
    for name in ("compositing", "sequencer", "freestyle", "multiview", "border", "persistent_data"):
        changes.set(scene.render, f"use_{name}", False)
    changes.set(scene.render, "engine", _ENGINE)
    changes.callback(_remove_images_but, set(bpy.data.images))
    changes.keep(scene, "camera")


def _remove_images_but(kept: set[bpy.types.Image]) -> None:
    if added := set(bpy.data.images) - kept:
        bpy.data.batch_remove(added)
