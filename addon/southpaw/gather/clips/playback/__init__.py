"""Samples clips by having Blender play them in a temporary scene of copies."""
