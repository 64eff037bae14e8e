"""Reads objects: scope, hierarchy, transforms, scatters, cameras, lights and properties."""
