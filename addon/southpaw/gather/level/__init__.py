"""Reads what a level holds besides what is drawn: bodies, colliders, joints, curves and points."""
