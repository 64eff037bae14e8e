"""Exports many .blend files in worker processes. Only a worker loads bpy."""
