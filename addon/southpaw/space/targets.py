"""What each graphics API expects of a projection, a matrix upload and a front face."""

from dataclasses import dataclass

from ..errors import UsageError, not_found

PACKINGS = ("row_major", "column_major")
ORDERS = ("v*M", "M*v")


def needs_transpose(packing: str, order: str) -> bool:
    """Says whether to transpose a stored matrix for a shader with this packing and order."""
    order = order.replace(" ", "")
    if packing not in PACKINGS:
        raise UsageError(not_found("packing", packing, PACKINGS))
    if order not in ORDERS:
        raise UsageError(not_found("multiply order", order, ORDERS))
    return (packing == "column_major") == (order == "v*M")


@dataclass(frozen=True)
class Target:
    """One graphics API, as an engine sets it up."""

    name: str
    depth_range: tuple[float, float] = (0, 1)
    flip_y: bool = False
    packing: str = "column_major"
    """The shader packing that `transpose` assumes. HLSL must declare `row_major` to match."""
    transpose_on_cpu: bool = False
    """The API's upload call may refuse to transpose, as in OpenGL ES 2 and WebGL 1."""
    front_face: str = "clockwise"
    texture_v_sign: float = -1
    """A render target is sampled at v = 0.5 + 0.5 * texture_v_sign * clip.y / clip.w."""
    half_pixel_offset: float = 0
    """Pixels to move the picture left and up, so that pixel centres fall as on other APIs."""

    @property
    def transpose(self) -> bool:
        """Whether to transpose on upload for a shader that multiplies `v * M`."""
        return needs_transpose(self.packing, "v*M")


TARGETS = {
    target.name: target
    for target in (
        Target("d3d9", packing="row_major", half_pixel_offset=0.5),
        Target("d3d11", packing="row_major"),
        Target("d3d12", packing="row_major"),
        Target("opengl", depth_range=(-1, 1), texture_v_sign=1),
        Target("opengl_clip_control", texture_v_sign=1),
        Target("gles", depth_range=(-1, 1), texture_v_sign=1, transpose_on_cpu=True),
        Target("vulkan", flip_y=True, texture_v_sign=1),
        Target("vulkan_flipped_viewport"),
        Target("metal"),
        Target("webgpu"),
    )
}


def find_target(target: str | Target) -> Target:
    """Returns the target of this name."""
    if isinstance(target, Target):
        return target
    if target not in TARGETS:
        raise UsageError(not_found("target", target, TARGETS))
    return TARGETS[target]
