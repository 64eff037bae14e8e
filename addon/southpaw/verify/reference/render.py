"""The dependency graph of a render, which is Blender's own answer to what is drawn."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import bpy

from ...errors import Error
from .changes import Changes

Seek = Callable[[float], bpy.types.Depsgraph]
"""Evaluates a frame. What it gave before is then no longer valid."""

_ENGINE = "SOUTHPAW_VERIFY"
_HANDLERS = ("frame_change", "render", "depsgraph_update")
_STROKES = ("GPENCIL", "GREASEPENCIL")
_VIEWPORT_SETTINGS = {
    "show_render": "show_viewport",
    "render_levels": "levels",
    "render_steps": "steps",
}


def render(
    scene: bpy.types.Scene, layer: bpy.types.ViewLayer, look: Callable[[Seek], None]
) -> None:
    """Runs `look` in place of a render engine."""
    outcome: list[BaseException | None] = []
    lagging = any(map(_drives_itself, bpy.data.objects))

    class Engine(bpy.types.RenderEngine):
        bl_idname = bl_label = _ENGINE

        def render(self, depsgraph: bpy.types.Depsgraph) -> None:
            def seek(frame: float) -> bpy.types.Depsgraph:
                for _ in range(2 if lagging else 1):
                    self.frame_set(int(frame // 1), frame % 1)
                return depsgraph

            try:
                strokes.close()
                look(seek)
                outcome.append(None)
            except BaseException as error:  # noqa: BLE001, as Blender would only print it.
                outcome.append(error)
            finally:
                scene.frame_current, scene.frame_subframe = now

    now = scene.frame_current, scene.frame_subframe
    with Changes() as changes, Changes() as strokes:
        # Blender draws Grease Pencil that it sees at the start itself, and aborts without a GPU.
        for each in bpy.data.objects:
            if each.type in _STROKES:
                strokes.set(each, "hide_render", True)
        bpy.utils.register_class(Engine)
        changes.callback(bpy.utils.unregister_class, Engine)
        _render_nothing_else(changes, scene, layer)
        bpy.ops.render.render(scene=scene.name, layer=layer.name)
    if not outcome:
        raise Error(f"Cannot verify: Blender does not render scene {scene.name!r}.")
    if outcome[0]:
        raise outcome[0]


def _drives_itself(owner: bpy.types.Object) -> bool:
    """A driver that reads its own object can get the value of the frame before."""
    curves = owner.animation_data.drivers if owner.animation_data else ()
    variables = (each for curve in curves for each in curve.driver.variables)
    return any(e.id == owner for variable in variables for e in variable.targets)


def _render_nothing_else(
    changes: Changes, scene: bpy.types.Scene, layer: bpy.types.ViewLayer
) -> None:
    for each in scene.view_layers:
        changes.set(each, "use", each == layer)
    for name in ("compositing", "sequencer", "freestyle", "multiview", "border", "persistent_data"):
        changes.set(scene.render, f"use_{name}", False)
    changes.set(scene.render, "engine", _ENGINE)
    changes.callback(_remove_images_but, set(bpy.data.images))
    changes.keep(scene, "camera")
    if scene.camera is None:
        lens = bpy.data.cameras.new(_ENGINE)
        scene.camera = bpy.data.objects.new(_ENGINE, lens)
        changes.callback(bpy.data.batch_remove, [scene.camera, lens])


def _remove_images_but(kept: set[bpy.types.Image]) -> None:
    if added := set(bpy.data.images) - kept:
        bpy.data.batch_remove(added)


@contextmanager
def without_handlers() -> Iterator[None]:
    """No script hears of the frames and renders."""
    with Changes() as changes:
        for name in dir(bpy.app.handlers):
            if name.startswith(_HANDLERS):
                handlers = getattr(bpy.app.handlers, name)
                changes.callback(handlers.extend, handlers[:])
                handlers.clear()
        yield


def use_viewport_settings(changes: Changes, scene: bpy.types.Scene) -> None:
    """The ways in which an export departs from a render by design."""
    changes.set(scene.render, "use_simplify", False)
    for modifier in (modifier for each in bpy.data.objects for modifier in each.modifiers):
        for name, viewport in _VIEWPORT_SETTINGS.items():
            if hasattr(modifier, name):
                changes.set(modifier, name, getattr(modifier, viewport))
        if modifier.type == "OCEAN":
            changes.set(modifier, "resolution", modifier.viewport_resolution)
    for curve in bpy.data.curves:
        changes.set(curve, "render_resolution_u", 0)
        changes.set(curve, "render_resolution_v", 0)
    for ball in bpy.data.metaballs:
        changes.set(ball, "render_resolution", ball.resolution)
    for tree in bpy.data.node_groups:
        for node in [each for each in tree.nodes if each.type == "IS_VIEWPORT" and not each.mute]:
            _answer_yes(changes, tree, node.outputs[0])


def _answer_yes(changes: Changes, tree: bpy.types.NodeTree, question: Any) -> None:
    changes.keep(tree.nodes, "active")
    answer = tree.nodes.new("FunctionNodeInputBool")
    answer.boolean = True
    changes.callback(tree.nodes.remove, answer)
    for socket in [link.to_socket for link in question.links if not link.is_muted]:
        changes.callback(tree.links.new, question, socket)
        tree.links.new(answer.outputs[0], socket)


def use_object_mode(changes: Changes, scene: bpy.types.Scene, layer: bpy.types.ViewLayer) -> None:
    """In Edit Mode even a render leaves out modifiers and the pose."""
    active = layer.objects.active
    if active is None or active.mode in ("OBJECT", "POSE"):
        return

    def enter(mode: str, dyntopo: bool = False) -> None:
        with bpy.context.temp_override(scene=scene, view_layer=layer, active_object=active):
            bpy.ops.object.mode_set(mode=mode)
            if dyntopo and not active.use_dynamic_topology_sculpting:
                bpy.ops.sculpt.dynamic_topology_toggle()

    def select(objects: list[bpy.types.Object]) -> None:
        for each in layer.objects:
            each.select_set(each in objects, view_layer=layer)

    changes.callback(select, layer.objects.selected[:])
    changes.callback(enter, active.mode, active.use_dynamic_topology_sculpting)
    # A mode comes back only on what is selected, and so does the Pose Mode of a painted rig.
    modes = (active.mode, "POSE") if "WEIGHT" in active.mode else (active.mode,)
    changes.callback(select, [each for each in layer.objects if each.mode in modes])
    enter("OBJECT")
