"""Exports many .blend files in worker processes. Only a worker loads bpy."""

DEFAULT_TIMEOUT = 1800.0
"""Seconds after which the export of one file fails."""
