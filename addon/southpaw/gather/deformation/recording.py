"""Records the meshes whose vertices move in a clip, as densely as their motion needs."""

import math
from collections.abc import Generator, Iterator, Sequence
from itertools import pairwise

import numpy as np

from ...arrays import Floats, longest, squared_lengths
from ...report import Code
from ...snapshot.deformation import Deformation, DeformedClip, Sample
from ...threads import chunks
from ..clips.animation import SceneAnimation
from ..clips.plans import ClipPlan
from ..job import Job
from ..meshes.modifiers import SIMULATIONS
from .frames import clips_that_change, key_frames, spread_frames, updated_geometry, whole_frames
from .morph_error import unavoidable_error
from .plain import is_only_carried
from .shapes import Evaluated, ExportedShape

_FIRST_LOOK = 500_000
"""So many vertices are compared at first, over all clips, to find the meshes that really move."""
_SMALLEST_MESH = 500
"""Evaluating any mesh takes at least as long as this many vertices."""
_FEWEST_FRAMES = 6
_FRAMES_AT_ONCE = 16
_NOTICEABLE_TURN = 0.01
"""Custom normals that turn by fewer radians are not worth a morph. Others follow the vertices."""
_MISSED_TURN = 0.1
"""A span is halved if its custom normals are off by more radians than this, on average."""
_MOST_NUMBERS = 1 << 28
"""The samples of one object take at most a gigabyte."""
_MOST_SAMPLES = 4096
_MOST_SAMPLES_A_FRAME = 12
"""A clip gets whichever of these two limits is greater."""
_SHARE_FOR_TIME = 0.5
"""A span may miss this share of the tolerance at the very worst, since the morphs miss some too."""
_SHARE_OF_UNAVOIDABLE = 0.5
"""Where morphs cannot hold a motion, it is followed only to this share of what they will miss."""
_SHORTEST_SPAN = 1 / 32
"""A jump is narrowed down to this many frames."""

Requests = Iterator[Sequence[float]]
"""Work that yields the frames that it needs, and goes on once they have been sampled."""


def record_deformations(
    job: Job, animation: SceneAnimation, shapes: Sequence[ExportedShape]
) -> list[Deformation]:
    """Returns the deformation of those shapes that the file would otherwise miss."""
    recordings = {shape.owner: _Recording(job, shape) for shape in shapes}
    for plan, owners in clips_that_change(animation, list(recordings)):
        updated = updated_geometry(animation, plan, owners)
        work = sum(max(recordings[owner].shape.vertex_count, _SMALLEST_MESH) for owner in updated)
        count = max(_FIRST_LOOK // max(work * len(animation.plans), 1), _FEWEST_FRAMES)
        first_look = sorted({*spread_frames(plan, count), *key_frames(plan, count)})
        clips = [
            _ClipRecording(recordings[owner], plan, first_look if owner in updated else None)
            for owner in owners
        ]
        _play(job, animation, plan, clips)
    found = (recording.deformation() for recording in recordings.values())
    return [deformation for deformation in found if deformation]


def _play(
    job: Job, animation: SceneAnimation, plan: ClipPlan, clips: Sequence["_ClipRecording"]
) -> None:
    """Evaluates each frame once for all the meshes that ask for it."""
    work = {clip: clip.record() for clip in clips}
    while wanted := {
        clip: set(frames) for clip in work if (frames := next(work[clip], None)) is not None
    }:
        frames = sorted(set().union(*wanted.values()))
        owners = [clip.shape.owner for clip in wanted]
        for frame, evaluated in zip(frames, animation.play(plan, owners, frames), strict=False):
            job.progress(0.4, f"Recording deformation in {plan.name}")
            for clip in [clip for clip in wanted if frame in wanted[clip]]:
                if not clip.take(frame, evaluated):
                    del wanted[clip], work[clip]
            if not wanted:
                break


class _Recording:
    """Collects the samples of one object over all clips."""

    def __init__(self, job: Job, shape: ExportedShape) -> None:
        self.job, self.shape = job, shape
        self.clips: list[DeformedClip] = []
        self.missed = 0.0
        self._has_other_faces = False
        rows = shape.vertex_count, len(shape.sampled_normals)
        self.room = _MOST_NUMBERS // (3 * sum(rows) + 1)
        """How many more samples fit."""
        # Without shape keys, the file's mesh is the one of the stored pose.
        stored = shape.sample(shape.stored()) if shape.mesh.shape_keys else None
        self.samples = [stored or Sample(*(np.zeros((count, 3), np.float32) for count in rows))]
        if shape.mesh.shape_keys and not stored:
            self._has_other_faces = self.has_warning(Code.APPROXIMATE_MORPH)  # That names the key.
            self.warn_of_topology("on the stored frame")

    def has_warning(self, code: Code) -> bool:
        name = self.shape.owner.name
        return any((found.code, found.subject) == (code, name) for found in self.job.warnings)

    def warn_of_topology(self, when: str) -> None:
        """An object gets one such warning, however many clips change its faces."""
        text = (
            f"its faces change {when}, which morphs cannot do, so the file keeps one set of faces "
            "there. Keep the topology fixed, or switch between objects."
        )
        if not self._has_other_faces:
            self.job.warnings.add(Code.UNSUPPORTED_ANIMATION, self.shape.owner.name, text)
        self._has_other_faces = True

    def deformation(self) -> Deformation | None:
        shape = self.shape
        if not self.clips and longest(self.samples[0].positions) <= shape.tolerance.distance:
            return None
        normals = np.arange(len(shape.mesh.normals.data))
        rows = shape.sampled_normals.searchsorted(normals, "right") - 1
        return Deformation(
            shape.owner.name,
            shape.nodes,
            self.samples,
            rows,
            self.clips,
            shape.tolerance,
            self.missed,
        )


class _ClipRecording:
    """Samples one object in one clip.

    The clip is cut into spans, each with a sample in its middle, and played as a parabola through
    the three. A span is halved until that is close enough.
    """

    def __init__(
        self, recording: _Recording, plan: ClipPlan, first_look: Sequence[float] | None
    ) -> None:
        """`first_look` is None if Blender holds the geometry still throughout the clip."""
        self._recording, self._plan, self._first_look = recording, plan, first_look
        self.shape = recording.shape
        self._samples: dict[float, Sample] = {}
        frames = first_look or [plan.start]
        self._value_frames = {frames[at] for at in (0, len(frames) // 3, len(frames) // 2, -1)}
        """On these, its UVs, colours and materials are compared too."""

    def take(self, frame: float, evaluated: Evaluated) -> bool:
        """Samples a frame, and tells whether the mesh still has its faces."""
        recording = self._recording
        if (sample := self.shape.sample(evaluated)) is None:
            recording.warn_of_topology(f"in the clip {self._plan.name!r}")
            return False
        self._samples[frame] = sample
        if frame in self._value_frames:
            self.shape.check_values(evaluated)
            if self.shape.folds_faces(evaluated, sample):
                recording.warn_of_topology(f"in the clip {self._plan.name!r}")
        return True

    def record(self) -> Requests:
        plan = self._plan
        yield self._first_look or [plan.start]
        if self._is_still() and not (yield from self._moves_on_other_frames()):
            return
        if self._first_look is None:
            self._keep([plan.start])
            return
        room = max(self._recording.room, 16)
        step = 2 ** max(math.ceil(math.log2(plan.frame_count / room)), 0)
        keys = whole_frames(plan, 2 * step if step > 1 else 1)
        yield self._missing(keys)
        room = min(room, max(int(_MOST_SAMPLES_A_FRAME * plan.frame_count), _MOST_SAMPLES))
        tolerance = self.shape.tolerance.distance
        unavoidable = unavoidable_error([self._samples[key] for key in keys], tolerance)
        tolerance = max(tolerance, _SHARE_OF_UNAVOIDABLE * unavoidable)
        keys += yield from self._refine(list(pairwise(keys)), room, tolerance)
        self._keep(sorted(keys))

    def _moves_on_other_frames(self) -> Generator[Sequence[float], None, bool]:
        """Looks at the whole frames that the first look left out, and keeps no still samples."""
        is_named = self._recording.has_warning(Code.UNSUPPORTED_ANIMATION)
        if self._first_look is None or is_named or is_only_carried(self.shape.owner, self._plan):
            return False
        frames = self._missing(whole_frames(self._plan))
        for part in chunks(len(frames), _FRAMES_AT_ONCE):
            self._samples.clear()
            yield frames[part]
            if not self._is_still():
                return True
        return False

    def _refine(
        self, spans: list[tuple[float, float]], room: int, tolerance: float
    ) -> Generator[Sequence[float], None, list[float]]:
        """Samples the middles of the spans, and returns the frames at which it halved any."""
        samples = self._samples
        # A simulation has nothing of its own between whole frames.
        shortest = 2 if self.shape.modifier_types & SIMULATIONS else _SHORTEST_SPAN
        for start, end in spans:
            if shortest < 1 and _are_equal(samples[start], samples[end]):
                samples.setdefault((start + end) / 2, samples[start])
        expected: dict[tuple[float, float], Floats | None] = dict.fromkeys(spans)
        cuts: list[float] = []
        frame_count = self._plan.frame_count
        while spans := [(start, end) for start, end in expected if end - start >= shortest]:
            yield self._missing([(start + end) / 2 for start, end in spans])
            halves: dict[tuple[float, float], Floats | None] = {}
            for start, end in spans:
                middle, guess = (start + end) / 2, expected[start, end]
                first, centre, last = (samples[frame].positions for frame in (start, middle, end))
                error = 2 * longest(centre - (first + last) / 2)
                if guess is not None:
                    error = min(error, longest(centre - guess))
                if error <= _SHARE_FOR_TIME * tolerance and not self._turns_within(start, end):
                    continue
                # A few of the shortest spans are jumps, but many are noise.
                is_noise = end - start < 2 * _SHORTEST_SPAN and len(spans) > 8 * frame_count
                if is_noise or len(samples) + len(halves) > room:
                    self._recording.missed = max(self._recording.missed, error / 2)
                    continue
                cuts.append(middle)
                halves[start, middle] = (3 * first + 6 * centre - last) / 8
                halves[middle, end] = (3 * last + 6 * centre - first) / 8
            expected = halves
        return cuts

    def _turns_within(self, start: float, end: float) -> bool:
        """Tells whether custom normals leave the straight way between the samples of two frames."""
        if not self.shape.has_custom_normals:
            return False
        frames = start, (start + end) / 2, end
        first, centre, last = (self._samples[frame].normals for frame in frames)
        return bool(squared_lengths(centre - (first + last) / 2).mean() > _MISSED_TURN**2)

    def _missing(self, frames: Sequence[float]) -> list[float]:
        return [frame for frame in frames if frame not in self._samples]

    def _is_still(self) -> bool:
        """Tells whether all samples so far are like the stored pose."""
        stored, shape = self._recording.samples[0], self.shape
        for sample in self._samples.values():
            if longest(sample.positions - stored.positions) > shape.tolerance.noticeable:
                return False
            if (
                shape.has_custom_normals
                and longest(sample.normals - stored.normals) > _NOTICEABLE_TURN
            ):
                return False
        return True

    def _keep(self, keys: Sequence[float]) -> None:
        """Hands the samples at these frames, and halfway between them, to the whole recording."""
        recording, numbers = self._recording, dict[int, int]()

        def number(frame: float) -> int:
            if (sample := self._samples.get(frame)) is None:
                return -1
            if id(sample) not in numbers:
                numbers[id(sample)] = len(recording.samples)
                recording.samples.append(sample)
            return numbers[id(sample)]

        render = recording.job.scene.render
        times = (np.array(keys) - self._plan.start) * render.fps_base / render.fps
        middles = np.array([number((start + end) / 2) for start, end in pairwise(keys)], np.intp)
        clip = DeformedClip(self._plan.index, times, np.array(list(map(number, keys))), middles)
        recording.clips.append(clip)
        recording.room -= len(numbers)


def _are_equal(first: Sample, second: Sample) -> bool:
    same_positions = np.array_equal(first.positions, second.positions)
    return same_positions and np.array_equal(first.normals, second.normals)
