"""Remembers what each .blend was last exported from, so that a batch can skip it."""
