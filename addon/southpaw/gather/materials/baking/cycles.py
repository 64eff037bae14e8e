"""A scene of the export's own, in which Cycles bakes and Blender unwraps."""

import io
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, redirect_stdout
from typing import Literal

import bpy
import numpy as np

from ....arrays import Floats
from ....errors import Error
from ...borrow.changes import Changes, without_handlers
from ...borrow.copies import Copies
from ...borrow.paint import unsaved_paint_kept
from ...job import Job
from .meshes import BakeMesh

TARGET_UV = "Southpaw target"
"""The UV map of the baked mesh that says where each face lies in the image."""

_STANDARD_OUTPUT = 1


class CyclesScene:
    """The scene holds nothing of the user's, and lasts as long as `changes`."""

    def __init__(self, job: Job, changes: Changes) -> None:
        without_handlers(changes)
        self._job, self._copies = job, Copies(job, changes)
        self._images: dict[tuple[int, int], bpy.types.Image] = {}
        self.scene = scene = self._copies.keep(bpy.data.scenes.new("Southpaw"))
        scene.frame_current = int(job.frame)  # This chooses the frame of an image sequence.
        scene.render.engine = "CYCLES"
        scene.cycles.use_denoising = scene.cycles.use_adaptive_sampling = False
        scene.cycles.samples = scene.render.threads = 1
        scene.cycles.use_light_tree, scene.cycles.max_bounces = False, 0

    def bake(self, owner: bpy.types.Object, size: tuple[int, int], serial: bool = False) -> Floats:
        """Returns the light (height, width, 4) that the object's material emits, bottom row first.

        With no material it is the world's light, from the direction of each point on the object.
        Alpha is 0 where no face lies.
        """
        scene, width, height = self.scene, *size
        scene.render.threads_mode = "FIXED" if serial else "AUTO"
        if size not in self._images:
            image = bpy.data.images.new(
                "Southpaw", *size, alpha=True, float_buffer=True, is_data=True
            )
            self._images[size] = self._copies.keep(image)
        nodes = owner.active_material.node_tree.nodes
        nodes.active = nodes.new("ShaderNodeTexImage")
        nodes.active.image = self._images[size]
        light = np.zeros((height, width, 4), np.float32)
        self._images[size].pixels.foreach_set(light.ravel().data)  # Blender clears to opaque.
        kind: Literal["ENVIRONMENT", "EMIT"] = "ENVIRONMENT" if scene.world else "EMIT"
        with self._working_on(owner), unsaved_paint_kept():
            bpy.ops.object.bake(type=kind, margin=0, use_clear=False, uv_layer=TARGET_UV)
        nodes.remove(nodes.active)
        self._images[size].pixels.foreach_get(light.ravel())
        return light

    def unwrap(self, mesh: BakeMesh, margin: float) -> Floats:
        """Returns UVs (corners, 2) whose islands have `margin` all round, in the unit square."""
        with Changes() as changes:
            owner = mesh.make_object(Copies(self._job, changes), np.identity(4))
            self.scene.collection.objects.link(owner)
            with self._working_on(owner):
                bpy.ops.object.mode_set(mode="EDIT")
                try:
                    bpy.ops.mesh.select_all(action="SELECT")
                    bpy.ops.uv.smart_project(
                        margin_method="FRACTION", island_margin=margin, correct_aspect=False
                    )
                finally:
                    bpy.ops.object.mode_set(mode="OBJECT")
            uvs = np.empty((len(mesh.corner_vertices), 2), np.float32)
            owner.data.uv_layers[0].uv.foreach_get("vector", uvs.ravel())
        return uvs

    @contextmanager
    def _working_on(self, owner: bpy.types.Object) -> Iterator[None]:
        """Points Blender's operators at this scene and object, and silences them."""
        layer = self.scene.view_layers[0]
        layer.objects.active = owner
        owner.select_set(True, view_layer=layer)
        with (
            bpy.context.temp_override(
                scene=self.scene,
                view_layer=layer,
                selected_objects=[owner],
                object=owner,
                active_object=owner,
                edit_object=owner,
            ),
            _silenced(),
        ):
            try:
                yield
            except RuntimeError as error:
                raise Error(f"Blender could not bake. {str(error).strip()}") from error


@contextmanager
def _silenced() -> Iterator[None]:
    """Without a window, Cycles prints its progress straight to the output of the process."""
    with ExitStack() as stack:
        stack.enter_context(redirect_stdout(io.StringIO()))
        if bpy.app.background:
            kept = os.dup(_STANDARD_OUTPUT)
            stack.callback(os.close, kept)
            stack.callback(os.dup2, kept, _STANDARD_OUTPUT)
            with open(os.devnull, "wb") as nowhere:  # noqa: PTH123
                os.dup2(nowhere.fileno(), _STANDARD_OUTPUT)
        yield
