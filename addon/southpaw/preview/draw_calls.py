"""Turns a scene into a frame, taking every convention from the file's record of the target."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Array, Matrices
from ..paw.read import draws
from ..paw.read.pose import Pose
from ..paw.read.scene import Scene
from ..paw.read.views import Camera
from . import images
from .camera import Viewpoint, framing, through
from .frame import Draw, Frame, Map
from .lights import Lighting, lighting
from .shaders import FRAME_BLOCK, Show
from .surfaces import Surfaces, blends


@dataclass(frozen=True)
class Shot:
    """What to draw, and how. Without a camera, the whole scene is framed."""

    target: str
    size: tuple[int, int]
    pose: Pose
    camera: Camera | None
    show: Show = Show.LIT
    reversed_z: bool = False


@dataclass(frozen=True)
class _Batch:
    """The instances of one mesh from far to near, or the joints of one skinned mesh."""

    first: draws.Draw
    matrices: Matrices
    instances: int
    distance: float


def build_frame(scene: Scene, shot: Shot) -> Frame:
    """Draws the sky, then the solid surfaces, and then the blended ones from far to near."""
    settings = (shot.target, shot.size[0] / shot.size[1], shot.reversed_z)
    drawn = [draw for draw in scene.draws(shot.pose) if not draw.shadow_only]
    eye = (
        through(shot.camera, shot.pose, *settings)
        if shot.camera
        else framing(scene, drawn, *settings)
    )
    light = lighting(scene, shot.pose, eye)
    batches = sorted(_batches(drawn, eye), key=lambda batch: -batch.distance)
    entries = [light.lights, *(batch.matrices for batch in batches)]
    starts = np.cumsum([len(matrices) for matrices in entries]).tolist()
    mirrored_view = bool(np.linalg.det(eye.view) < 0)
    clockwise = (scene.target(shot.target).front_face == "clockwise") ^ mirrored_view
    surfaces = Surfaces(max((batch.first.mesh.vertex_count for batch in batches), default=0))
    calls = [
        call
        for batch, start in zip(batches, starts, strict=False)
        for call in _calls(batch, start, surfaces, clockwise)
        if shot.show == Show.LIT or not call.blend
    ]
    calls.sort(key=lambda call: call.blend)
    environment = Map(images.texels(scene.environment)) if scene.environment else images.WHITE
    background = shot.pose.value(scene.info, "world_color")
    if scene.environment and shot.show == Show.LIT:
        # As a blended draw, the sky writes no depth and is added to the background.
        calls.insert(0, Draw(surfaces.sky(), np.arange(3, dtype=np.uint32), blend=True))
        background = np.zeros(3)
    block = _frame_block(scene, shot, eye, light, environment)
    palette = images.palette(np.concatenate(entries))
    srgb = shot.show in (Show.LIT, Show.COLOR)
    return Frame(
        shot.target,
        *shot.size,
        background,
        block,
        palette,
        environment,
        calls,
        srgb,
        shot.reversed_z,
    )


def _batches(drawn: Sequence[draws.Draw], eye: Viewpoint) -> Iterator[_Batch]:
    groups: dict[Hashable, list[draws.Draw]] = defaultdict(list)
    for draw in drawn:
        blended = any(blends(draw, material) for material in draw.materials)
        alone = blended or draw.skinning is not None or draw.weights.any()
        groups[draw if alone else (draw.mesh, draw.mirrored, *draw.materials)].append(draw)
    for group in groups.values():
        first, matrices = group[0], np.concatenate([draw.matrices for draw in group])
        distances = [*first.mesh.bounds.mean(axis=0), 1] @ matrices @ eye.view[:, 2]
        if first.skinning is None:
            yield _Batch(first, matrices[np.argsort(-distances)], len(matrices), distances.mean())
        else:
            yield _Batch(first, first.skinning, 1, distances.mean())


def _calls(batch: _Batch, start: int, surfaces: Surfaces, clockwise: bool) -> Iterator[Draw]:
    """A blended material is drawn twice: first where it is solid, and then everywhere else."""
    draw = batch.first
    for submesh, material in enumerate(draw.materials):
        if (indices := draw.mesh.triangles(submesh)).size:
            surface, cull = surfaces.of(draw, material), material.cull_back_faces
            call = Draw(surface, indices, start, batch.instances, cull, clockwise ^ draw.mirrored)
            yield call
            if blends(draw, material):
                yield replace(call, blend=True)


def _frame_block(
    scene: Scene, shot: Shot, eye: Viewpoint, light: Lighting, environment: Map
) -> Array:
    target, to_sky = scene.target(shot.target), np.identity(4)
    to_sky[:3, :3] = scene.environment_matrix
    block = np.zeros((), FRAME_BLOCK)
    for name, matrix in ("view", eye.view), ("projection", eye.projection), ("to_sky", to_sky):
        block[name] = matrix.T if target.transpose else matrix
    block["eye"] = eye.world[3, :3]
    block["exposure"] = 1
    block["ambient"] = light.ambient
    block["sky_levels"] = sum(level.width > 4 for level in environment.texels.levels)
    block["depth_range"] = target.depth_range
    block["show"] = shot.show
    block["light_count"] = len(light.lights)
    return block
