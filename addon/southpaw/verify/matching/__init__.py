"""Pairs rows and triangles whatever their order."""
