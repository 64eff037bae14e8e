"""Reads actions, NLA tracks or the timeline as clips. `animation.py` is the way in.

`plans.py` decides what plays in each clip, and `dependencies.py` finds what that changes. Values
are then sampled from F-curves (`curves/`) where these are enough, or else by having Blender play
the clip in a temporary scene (`playback/`).
"""
