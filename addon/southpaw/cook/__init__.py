"""Turns a snapshot into a document that is ready for a GPU. Nothing here imports bpy."""
