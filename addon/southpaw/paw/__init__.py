"""The .paw format: its schema, the writer and the reader. Nothing here imports bpy."""
