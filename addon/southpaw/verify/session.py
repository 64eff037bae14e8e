"""Takes Blender through the stored pose and every clip, and holds the file against each."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

import bpy

from ..options import Options
from ..paw.enums import Motion
from ..paw.read.clips import Clip
from ..paw.read.scene import Scene
from ..report import Code
from .checks.cameras import check_cameras
from .checks.deformed import DeformedMeshes, is_deformed, is_own_mesh, unpose
from .checks.events import event_faults
from .checks.levels import check_folded, folded_levels
from .checks.lights import check_lights
from .checks.morphs import check_morphs
from .checks.nodes import Frames
from .checks.properties import check_properties
from .checks.rigid import RigidMeshes
from .findings import Fault, Findings
from .moment import Moment
from .reference import clips
from .reference.actions import catch_up, leave_tweak_mode, stop_all
from .reference.changes import Changes
from .reference.drawn import Drawn, read_drawn
from .reference.render import Seek, render, use_object_mode, use_viewport_settings, without_handlers
from .reference.scope import Scope
from .sizes import Sizes

_IK_FACTOR = 20
"""Between frames, Blender's IK solver hops whenever it takes another number of steps."""
_NOT_TRIANGLES = ("CURVES", "GPENCIL", "GREASEPENCIL", "POINTCLOUD", "VOLUME")


class Session:
    def __init__(self, file: Scene, options: Options, scope: Scope, findings: Findings) -> None:
        self._file, self._options, self._scope, self._findings = file, options, scope, findings
        self._cycles = scope.scene.render.engine == "CYCLES"
        self._rigid = RigidMeshes(scope.space, options.lods > 0)
        self._deformed = DeformedMeshes(scope.space, options.lods > 0)
        self._frames = Frames(file, scope.space, options.bones == "all")
        self._deformed_nodes = [node for node in file.nodes if node.mesh and is_deformed(node)]
        self._sizes = Sizes(file)
        self._folded = folded_levels(file) if options.lods else {}
        self.materials: dict[bpy.types.Material, None] = {}
        """Those that were drawn."""

    def run(self) -> None:
        """Leaves Blender's data as it was, however it ends."""
        scene, layer, mode = self._scope.scene, self._scope.layer, self._options.clips
        with without_handlers(), Changes() as changes:
            layer.update()
            use_object_mode(changes, scene, layer)
            catch_up(changes, self._scope)
            check_properties(self._file, scene, self._findings)
            use_viewport_settings(changes, scene)
            for camera in (each for each in bpy.data.objects if each.type == "CAMERA"):
                changes.set(camera, "hide_render", False)
            with Changes() as stopped:
                leave_tweak_mode(stopped)
                plans = list(self._plans())
                stop_all(stopped)
                self._check_unposed()
                self._look(lambda seek: self._check(self._stored(seek)))
                if mode != "scene":
                    self._check_clips(plans)
            if mode == "scene":
                self._check_clips(plans)

    def _look(self, look: Callable[[Seek], None]) -> None:
        render(self._scope.scene, self._scope.layer, look)

    def _stored(self, seek: Seek) -> Moment:
        depsgraph = seek(self._scope.scene.frame_float)
        drawn = read_drawn(depsgraph, self._scope)
        return Moment(depsgraph, drawn, self._file.pose(), self._findings)

    def _check_unposed(self) -> None:
        """All at once; then alone if that fails, since a modifier may aim at another one, posed."""
        names = {node.name for node in self._deformed_nodes}.union(self._folded)
        self._findings.checked["morph"] += sum(len(mesh.morphs) for mesh in self._file.meshes)
        trial = Findings(())
        if names:
            self._look_unposed(names, trial)
        for name in sorted(trial.subjects):
            self._look_unposed({name}, self._findings)

    def _look_unposed(self, names: set[str], findings: Findings) -> None:
        def look(seek: Seek) -> None:
            moment = self._stored(seek)
            drawn = [each for each in moment.drawn if each.name in names and is_own_mesh(each)]
            moment = replace(moment, drawn=drawn, findings=findings)
            matches = self._deformed.check_unposed(moment, self._deformed_nodes)
            check_folded(moment, self._folded, self._scope.space)
            for match in {each.mesh: each for each in matches}.values():
                check_morphs(match, partial(seek, frame), self._scope.space, findings)

        frame, tracks = self._scope.scene.frame_float, self._file.tables["tracks"]
        blinking = tracks["node"][tracks["motion"] == Motion.VISIBLE]
        shown = {self._file.nodes[index].name for index in blinking}
        with Changes() as changes:
            unpose(changes, names)
            for each in (each for each in bpy.data.objects if each.name in shown):
                changes.set(each, "hide_render", False)
            self._look(look)

    def _check(self, moment: Moment) -> None:
        file, scope = self._file, self._scope
        names = {node.name for node in self._deformed_nodes}
        rigid, deformed = list[Drawn](), list[Drawn]()
        for drawn in moment.drawn:
            if drawn.kind in _NOT_TRIANGLES:
                _report_loss(moment, drawn)
            elif drawn.kind == "MESH" and drawn.data.polygons:
                self.materials |= dict.fromkeys(filter(None, drawn.materials))
                name = drawn.name if is_own_mesh(drawn) else None
                if name not in self._folded:
                    (deformed if name in names else rigid).append(drawn)
        draws = defaultdict(list)
        for draw in file.draws(moment.pose):
            draws[not draw.scatter and draw.node.name in names].append(draw)
        rigid += self._deformed.check(moment, deformed, draws[True])
        self._rigid.check(moment, rigid, draws[False])
        self._frames.check(moment)
        check_cameras(moment, file, scope.scene, scope.space)
        check_lights(moment, file, scope.space.unit, self._cycles)

    def _plans(self) -> Iterator[clips.Plan]:
        scene, mode = self._scope.scene, self._options.clips
        exported = clips.exported_blocks({node.name for node in self._file.nodes if not node.bone})
        if mode == "actions":
            yield from clips.action_plans(scene, exported)
        elif mode == "nla":
            yield from clips.track_plans(scene, exported)
        elif mode == "scene":
            yield clips.timeline_plan(scene, exported)

    def _check_clips(self, plans: list[clips.Plan]) -> None:
        stored, scene = {clip.name: clip for clip in self._file.clips}, self._scope.scene
        rate = scene.render.fps / scene.render.fps_base
        for plan in plans:
            if (clip := stored.pop(plan.name, None)) is None:
                if plan.frames:
                    excuse = (Code.UNSUPPORTED_ANIMATION, plan.name)
                    self._findings.add(plan.name, Fault("the file lacks this clip"), [excuse])
                continue
            self._findings.checked["clip"] += 1
            first, last = clip.first_frame, round(clip.first_frame + clip.duration * rate, 3)
            if plan.frames and abs(plan.frames[1] - last) <= 0.001:
                last = plan.frames[1]  # Just past its end, a strip may no longer play.
            if plan.frames and (gap := max(first - plan.frames[0], plan.frames[1] - last)) > 0.01:
                self._findings.add(plan.name, Fault("the clip is too short", gap, "frames"))
            self._findings.checked["event"] += len(clip.events)
            for fault in event_faults(clip, plan.markers, (first, last), rate):
                self._findings.add(plan.name, fault)
            with Changes() as changes:
                if self._options.clips != "scene":
                    changes.set(scene.render, "frame_map_new", scene.render.frame_map_old)
                plan.set_up(changes)
                self._look(partial(self._play, clip, clips.sample_frames(first, last), rate))
        for name in stored:
            self._findings.add(name, Fault("the file has a clip that Blender does not"))

    def _play(self, clip: Clip, frames: list[float], rate: float, seek: Seek) -> None:
        poses = [self._file.pose(clip, (frame - clip.first_frame) / rate) for frame in frames]
        slack = self._sizes.slack([self._file.pose(), *poses])
        loose = {name: size * _IK_FACTOR for name, size in slack.items()}
        between = loose if _solves_ik(clip) else slack
        for frame, pose in zip(frames, poses, strict=True):
            allowed = between if frame % 1 else slack
            depsgraph = seek(frame)
            drawn = read_drawn(depsgraph, self._scope)
            self._check(Moment(depsgraph, drawn, pose, self._findings, clip.name, frame, allowed))
            self._findings.checked["clip frame"] += 1


def _solves_ik(clip: Clip) -> bool:
    moving = {track.node.name for track in clip.tracks if track.node.bone}
    bones = (bone for each in bpy.data.objects if each.pose for bone in each.pose.bones)
    kinds = {each.type for bone in bones if bone.name in moving for each in bone.constraints}
    return not kinds.isdisjoint({"IK", "SPLINE_IK"})


def _report_loss(moment: Moment, drawn: Drawn) -> None:
    """Nothing vanishes silently. With its warning it is no approximation, so it gets no note."""
    excuses = [(Code.UNSUPPORTED_GEOMETRY, name) for name in (drawn.name, drawn.owner)]
    if moment.clip is None and not moment.findings.is_excused(excuses) and _shows_anything(drawn):
        moment.report(drawn.label, Fault(f"its {drawn.kind} geometry is lost without a warning"))


def _shows_anything(drawn: Drawn) -> bool:
    if drawn.kind == "CURVES" and drawn.source.type in ("CURVE", "FONT"):
        return False  # These are the splines, listed beside their mesh.
    if drawn.kind == "VOLUME":
        drawn.data.grids.load()
        return len(drawn.data.grids) > 0
    return len(getattr(drawn.data, "points", [None])) > 0
