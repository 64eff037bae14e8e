"""Turns samples of clips into tracks, with as few keys as keep the skin where Blender puts it.

`tolerances.py` gives each sampled value its share of the allowed error. `fitting.py` covers it with
lines and cubics, `joining.py` merges those, and `packing.py` stores them.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from ...paw import model
from ...paw.track_kinds import TRACK_KINDS
from ...report import Code, Warnings
from ...snapshot.clips import IDLE, ClipOutline, Keep
from ...snapshot.scene import Snapshot
from ...snapshot.signals import RootSubject, Subject, ValueSubject
from .tracks import Fitted, TrackFitter


def cook_clips(
    snapshot: Snapshot,
    clip_error: float,
    warnings: Warnings,
    extra_tracks: Mapping[int, Sequence[model.Track]],
) -> list[model.Clip]:
    """`extra_tracks` has the finished weight tracks of deformed meshes, by the clip's number."""
    if not (animation := snapshot.animation):
        return []
    outlines = {
        number: outline
        for number, outline in enumerate(animation.outlines)
        if outline.keep is not Keep.IF_IT_DEFORMS or extra_tracks.get(number)
    }
    if not outlines:
        return []
    fitter = TrackFitter(snapshot, clip_error, animation.outlines[0].clip.frame_rate)
    fitted = defaultdict[int, list[Fitted]](list)
    for signals in animation.source.signals(outlines):
        for result in fitter.fit(signals):
            fitted[result.subject.clip].append(result)

    clips = []
    for number, outline in outlines.items():
        own, extra = fitted[number], extra_tracks.get(number, ())
        if any(result.unproven for result in own):
            text = (
                "something in it shakes between frames, so the clip is exact only on them. "
                "Smooth the noise or the constraint that causes it, or bake the action."
            )
            warnings.add(Code.APPROXIMATE_CLIP, outline.clip.name, text, "action")
        if own or extra or outline.keep is Keep.ALWAYS:
            clips.append(_clip(outline, own, fitted[IDLE], extra))
    return clips


def _clip(
    outline: ClipOutline,
    own: Sequence[Fitted],
    idle: Sequence[Fitted],
    extra: Sequence[model.Track],
) -> model.Clip:
    left_alone = [
        result
        for result in (idle if outline.idle_holders else ())
        if isinstance(subject := result.subject, Subject)
        and (subject.node, TRACK_KINDS[subject.motion].holder) in outline.idle_holders
    ]
    tracks, value_tracks, root_motions = list(extra), [], []
    for subject, keys, _ in (*left_alone, *own):
        if isinstance(subject, ValueSubject):
            value = subject.value
            value_tracks.append(
                model.ValueTrack(value.name, value.owner_kind, value.owner, value.custom, *keys)
            )
        elif isinstance(subject, RootSubject):
            root_motions.append(model.RootMotion(subject.node, subject.pivot, *keys))
        else:
            tracks.append(model.Track(subject.node, subject.motion, *keys, subject.morph))
    # An instancer's visibility reaches the nodes of other objects, so both may have a track.
    latest = {(track.node, track.motion, track.morph): track for track in tracks}
    ordered = [latest[key] for key in sorted(latest)]
    return replace(
        outline.clip, tracks=ordered, value_tracks=value_tracks, root_motions=root_motions
    )
