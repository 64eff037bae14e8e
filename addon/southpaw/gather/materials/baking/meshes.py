"""Temporary Blender meshes and objects, made from the arrays that the file is made from."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import bpy
import numpy as np

from ....arrays import Floats, Ints, Matrices
from ....cache import digest
from ...borrow.copies import Copies
from ...buffers import attribute_items, read_cache
from ...versions import HAS_FREE_NORMALS


@dataclass(frozen=True)
class BakeMesh:
    """All of a mesh that Cycles gets to see."""

    positions: Floats
    corner_vertices: Ints
    face_starts: Ints
    """The first corner of each face."""
    normals: Floats | None = None
    """(corners, 3)."""
    uv_maps: Mapping[str, Floats] = field(default_factory=dict)
    """(corners, 2) for each name. The first is the default, here and in `colors`."""
    colors: Mapping[str, Floats] = field(default_factory=dict)
    """Linear (corners, 4) for each name."""
    texture_space: Floats | None = None
    """(2, 3): the centre and half size of the box in which Generated coordinates run to 1."""
    undeformed: Floats | None = None
    """The positions that Generated coordinates come from, if they are not `positions`."""
    edges: Ints | None = None
    corner_edges: Ints | None = None

    @property
    def digest(self) -> str:
        layers = (*self.uv_maps.values(), *self.colors.values())
        arrays = (self.positions, self.corner_vertices, self.face_starts, self.normals, *layers)
        return digest(
            *self.uv_maps, *self.colors, *arrays, self.texture_space, self.undeformed, self.edges
        )

    def make_object(self, copies: Copies, matrix: Matrices) -> bpy.types.Object:
        mesh = copies.keep(bpy.data.meshes.new("Southpaw"))
        mesh.vertices.add(len(self.positions))
        mesh.loops.add(len(self.corner_vertices))
        mesh.polygons.add(len(self.face_starts))
        mesh.vertices.foreach_set("co", _flat(self.positions))
        mesh.loops.foreach_set("vertex_index", self.corner_vertices.astype(np.int32))
        mesh.polygons.foreach_set("loop_start", self.face_starts.astype(np.int32))
        if self.edges is not None and self.corner_edges is not None:
            mesh.edges.add(len(self.edges))
            mesh.edges.foreach_set("vertices", self.edges.ravel())
            mesh.loops.foreach_set("edge_index", self.corner_edges)
        mesh.update(calc_edges=self.edges is None)
        if self.normals is not None:
            _set_normals(mesh, self.normals)
        for name, uvs in self.uv_maps.items():
            attribute_items(mesh.attributes.new(name, "FLOAT2", "CORNER")).foreach_set(
                "vector", _flat(uvs)
            )
        if self.uv_maps:
            mesh.uv_layers[0].active = mesh.uv_layers[0].active_render = True
        for name, colors in self.colors.items():
            if name not in mesh.attributes:  # A built-in one, such as the position, is there.
                added = mesh.attributes.new(name, "FLOAT_COLOR", "CORNER")
                attribute_items(added).foreach_set("color", _flat(colors))
        if mesh.color_attributes:
            mesh.color_attributes.render_color_index = 0
        if self.texture_space is not None:
            mesh.use_auto_texspace = False
            mesh.texspace_location, mesh.texspace_size = self.texture_space.tolist()
        owner = placed_object(copies, mesh, matrix)
        if self.undeformed is not None:  # Generated coordinates ignore shape keys.
            mesh.vertices.foreach_set("co", _flat(self.undeformed))
            owner.shape_key_add(from_mix=False)
            key = owner.shape_key_add(from_mix=False)
            key.points.foreach_set("co", _flat(self.positions))
            key.value = 1
        return owner


def _set_normals(mesh: bpy.types.Mesh, normals: Floats) -> None:
    """Before 4.5, Cycles tears a mesh with custom normals apart, so plain shading goes first."""
    if HAS_FREE_NORMALS:
        added = mesh.attributes.new("custom_normal", "FLOAT_VECTOR", "CORNER")
        attribute_items(added).foreach_set("vector", _flat(normals))
        return
    for shade in (mesh.shade_flat, mesh.shade_smooth):
        shade()
        if np.allclose(
            read_cache(mesh.corner_normals, "vector", np.float32, 3), normals, atol=1e-3
        ):
            return
    mesh.normals_split_custom_set(normals.tolist())


def placed_object(
    copies: Copies, mesh: bpy.types.Mesh | None, matrix: Matrices
) -> bpy.types.Object:
    """An object can take a matrix with shear only as the inverse of its parent's."""
    owner = copies.keep(bpy.data.objects.new("Southpaw", mesh))
    owner.parent = copies.keep(bpy.data.objects.new("Southpaw", None))
    owner.matrix_parent_inverse = matrix.T.tolist()
    return owner


def grid(columns: int, rows: int) -> tuple[Floats, Ints, Ints]:
    """Returns the points (n, 2), corners and face starts of quads that fill the unit square."""
    points = np.dstack(np.meshgrid(np.linspace(0, 1, columns + 1), np.linspace(0, 1, rows + 1)))
    firsts = np.arange(rows)[:, None] * (columns + 1) + np.arange(columns)
    corners = firsts.reshape(-1, 1) + np.array([0, 1, columns + 2, columns + 1])
    return points.reshape(-1, 2), corners.ravel(), np.arange(0, corners.size, 4)


def _flat(values: Floats) -> Floats:
    return np.nan_to_num(values.astype(np.float32).ravel(), posinf=0, neginf=0)
