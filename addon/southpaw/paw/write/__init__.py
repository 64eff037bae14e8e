"""Writes a `Document` as a .paw file."""
