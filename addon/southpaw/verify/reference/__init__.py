"""What Blender renders, read with no code of the exporter."""
