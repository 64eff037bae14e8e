"""Image files and arrays of texels, for both gather and cook. Nothing here knows Blender."""
