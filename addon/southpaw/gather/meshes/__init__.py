"""Reads meshes, with their weights and morph targets."""
