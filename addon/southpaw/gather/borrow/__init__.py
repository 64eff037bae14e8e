"""Borrows the user's scene for an export, and leaves it as it was.

Assigning a property tags its data-block as edited, and Blender then discards the cache of every
simulation that depends on it. So settings are changed without a tag (`quiet`), and are seen only by
a dependency graph of the export's own (`private`). What must change more is copied (`copies`).
`stage` puts these together.
"""
