"""The code that runs in a worker process, inside Blender."""
