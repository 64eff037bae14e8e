"""Reads the open Blender scene into a snapshot."""
