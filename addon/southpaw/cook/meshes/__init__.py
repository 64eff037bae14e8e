"""Turns Blender's meshes into indexed ones that a GPU can draw."""
