"""Samples clips straight from their F-curves, which is many times faster than playing them."""
