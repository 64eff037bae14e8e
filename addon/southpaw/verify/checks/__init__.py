"""Each module compares one feature of the file with Blender."""
