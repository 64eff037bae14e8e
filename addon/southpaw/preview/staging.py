"""Turns a scene into a frame, taking every convention from the file's record of the target."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Floats, Matrices
from ..paw import enums as e
from ..paw.read import draws
from ..paw.read.pose import Pose
from ..paw.read.scene import Scene
from ..paw.read.views import Camera
from ..space.targets import Target
from .camera import Viewpoint, framing, through
from .frame import PALETTE_WIDTH, Draw, Frame, Map, Show, Texels
from .images import level
from .lights import Lighting, lighting
from .surfaces import Surfaces

_SOLID = 0.99
"""From this alpha up, a blended surface also hides what lies behind it."""


@dataclass(frozen=True)
class Shot:
    """What to draw, and how."""

    target: str
    size: tuple[int, int]
    pose: Pose
    camera: Camera | None
    show: Show = Show.LIT
    reversed_z: bool = False


@dataclass(frozen=True)
class _Batch:
    """Instances of one mesh, or the joints of one skinned mesh."""

    first: draws.Draw
    matrices: Matrices
    """From far to near, if they are instances."""
    instances: int
    distance: float


def stage(scene: Scene, shot: Shot) -> Frame:
    """Solid surfaces come first, then blended ones from far to near."""
    target, pose = scene.target(shot.target), shot.pose
    picture = (shot.target, shot.size[0] / shot.size[1], shot.reversed_z)
    eye = through(shot.camera, pose, *picture) if shot.camera else framing(scene, pose, *picture)
    light = lighting(scene, pose, eye)
    batches = sorted(_batches(scene.draws(pose), eye), key=lambda batch: -batch.distance)
    entries = [light.lights, np.identity(4)[None], *(batch.matrices for batch in batches)]
    starts = np.cumsum([len(each) for each in entries])
    clockwise = (target.front_face == "clockwise") ^ bool(np.linalg.det(eye.view) < 0)
    surfaces = Surfaces(scene)
    calls = [
        call
        for batch, start in zip(batches, starts[1:], strict=False)
        for call in _calls(batch, start, surfaces, clockwise)
    ]
    calls.sort(key=lambda call: call.blend)
    _share(calls, scene, shot, eye, light, surfaces.environment)
    if scene.environment and shot.show == Show.LIT:
        centred = replace(eye, view=np.vstack([eye.view[:3], (0, 0, 0, 1)]))
        calls.insert(0, _sky(centred, target, starts[0], surfaces))
        _share(calls[:1], scene, shot, centred, light, surfaces.environment)
    srgb, texels = shot.show <= Show.COLOR, palette(np.concatenate(entries))
    return Frame(shot.target, *shot.size, scene.world_color, texels, calls, srgb, shot.reversed_z)


def _batches(drawn: Sequence[draws.Draw], eye: Viewpoint) -> Iterator[_Batch]:
    groups: dict[Hashable, list[draws.Draw]] = defaultdict(list)
    for draw in drawn:
        blends = any(material.alpha_mode == e.AlphaMode.BLEND for material in draw.materials)
        alone = blends or draw.skinning is not None or draw.weights.any()
        groups[draw if alone else (draw.mesh, draw.mirrored, *draw.materials)].append(draw)
    for group in groups.values():
        first, matrices = group[0], np.concatenate([draw.matrices for draw in group])
        distances = [*first.mesh.bounds.mean(axis=0), 1] @ matrices @ eye.view[:, 2]
        if first.skinning is None:
            yield _Batch(first, matrices[np.argsort(-distances)], len(matrices), distances.mean())
        else:
            yield _Batch(first, first.skinning, 1, distances.mean())


def _calls(batch: _Batch, start: int, surfaces: Surfaces, clockwise: bool) -> Iterator[Draw]:
    first, mesh = batch.first, batch.first.mesh
    deltas = surfaces.deltas(mesh, first.weights)
    for submesh, material in enumerate(first.materials):
        if not (indices := mesh.triangles(submesh)).size:
            continue
        surface = surfaces.of(mesh, material, first.skinning is not None, deltas)
        surface.constants["palette"][0] = start
        call = Draw(
            surface.attributes,
            indices,
            batch.instances,
            surface.maps,
            surface.constants,
            cull=material.cull_back_faces,
            clockwise=clockwise ^ first.mirrored,
        )
        if material.alpha_mode == e.AlphaMode.BLEND:
            blended = replace(call, constants=call.constants.copy(), blend=True)
            blended.constants["palette"][2], call.constants["emission"][3] = 1, _SOLID
            yield blended
        yield call


def _sky(eye: Viewpoint, target: Target, identity: int, surfaces: Surfaces) -> Draw:
    """Fills the picture. As a blended draw, it writes no depth."""
    depth = sum(target.depth_range) / 2
    corners = [(-1, -1, depth, 1), (3, -1, depth, 1), (-1, 3, depth, 1)]
    points = corners @ np.linalg.pinv(eye.view @ eye.projection)
    sky, indices = surfaces.sky(points[:, :3] / points[:, 3:]), np.arange(3, dtype=np.uint32)
    sky.constants["palette"][0] = identity
    return Draw(sky.attributes, indices, 1, sky.maps, sky.constants, blend=True)


def _share(
    calls: list[Draw], scene: Scene, shot: Shot, eye: Viewpoint, light: Lighting, sky: Map
) -> None:
    """Sets the constants that belong to the whole frame."""
    target, to_sky = scene.target(shot.target), np.identity(4)
    to_sky[:3, :3] = scene.environment_matrix
    matrices = {"view": eye.view, "projection": eye.projection, "to_sky": to_sky}
    shared = {name: each.T if target.transpose else each for name, each in matrices.items()}
    shared["eye"] = eye.world[3]
    shared["ambient"] = np.array(
        [*light.ambient, sum(each.width > 4 for each in sky.texels.levels)]
    )
    shared["picture"] = np.array([*target.depth_range, shot.show, 0])
    for call in calls:
        call.constants["palette"][1] = len(light.lights)
        for name, value in shared.items():
            call.constants[name] = value


def palette(entries: Floats) -> Texels:
    """Matrices and lights (n, 4, 4) as a texture."""
    rows = np.zeros((len(entries) * 4 // PALETTE_WIDTH + 1, PALETTE_WIDTH, 4), np.float32)
    rows.reshape(-1, 4, 4)[: len(entries)] = entries
    return Texels("rgba32float", [level(rows)])
