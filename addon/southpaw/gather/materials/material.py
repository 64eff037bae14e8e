"""Turns the node tree of a material or world into the file's factors and textures."""

import bpy

from ...paw.enums import AlphaMode, MaterialFlag
from ...paw.material_inputs import DIRECTIONS, INPUTS, Factor, Usage
from ...paw.model import Material, Texture
from ...report import Code
from ...snapshot.formulas import ONE, ZERO, Animated, Procedural, Sample, Value, leaves
from . import algebra, functions, sampling
from .directions import MESH_NORMAL, InTangentSpace
from .factoring import TINT_FLAGS, Factoring
from .plain import read_without_nodes
from .reader import NeedsBake, Node
from .shaders import BLACK, Surface, read_absorption
from .surface import has_invisible_back, read_surface

_OCCLUSION_GROUPS = ("gltf material output", "gltf settings")
_LEAST_CUTOFF = 1e-6
"""MASK keeps an alpha that equals the cutoff, but "greater than 0" must not."""
_DEFAULTS = {name: (row.default, row.default[:1]) for name, row in INPUTS.items()}
"""Every default is a number or a grey, which a socket gives as one number."""
_DEFAULT_SKY = (0.05, 0.05, 0.05)
"""This colour of a new world replaces one that is wholly lost."""


def read_world(world: bpy.types.World, parts: Factoring) -> Material:
    """Reads the background like a material that only emits. `parts` notes what needs a bake."""
    if output := parts.reader.output(world):
        if output.origin("Volume"):
            parts.reader.lose(Code.UNSUPPORTED_SHADER, "its volume")
        parts.factors["emission"] = _DEFAULT_SKY
        parts.add(INPUTS["emission"], read_surface(output, "Surface")["emission"])
    return Material(world.name, factors=parts.factors, maps=parts.maps)


def read_material(material: bpy.types.Material, parts: Factoring) -> Material:
    """Returns what factors and images can hold. `parts` notes the inputs that need a bake."""
    reader = parts.reader
    if (output := reader.output(material)) is None:
        reader.lose(Code.UNSUPPORTED_SHADER, "a node tree with no Material Output")
        return read_without_nodes(material)
    surface = read_output(output)
    if output.origin("Displacement") and material.displacement_method != "BUMP":
        reader.lose(Code.UNSUPPORTED_SHADER, "the shape that its displacement gives")
    inputs = {**BLACK, **surface.inputs}
    inputs["alpha"], cutoff = _clipped(surface["alpha"])
    inputs["occlusion"], occlusion_strength = _weakened(inputs.get("occlusion", ONE))
    directions = {name: inputs.pop(name) for name in DIRECTIONS if name in inputs}
    for name, row in INPUTS.items():
        if (value := inputs.get(name)) and value not in _DEFAULTS[name]:
            parts.add(row, value)
    _add_directions(parts, directions)
    if "occlusion" in parts.maps:
        parts.factors["occlusion"] = occlusion_strength

    flags: int = sum(TINT_FLAGS[name] for name in parts.tints)
    flags += MaterialFlag.CULL_BACK_FACES * (
        material.use_backface_culling or has_invisible_back(output)
    )
    flags += MaterialFlag.UNLIT * (
        not surface.reflects and not algebra.equals(surface["emission"], 0)
    )
    varies = "alpha" in parts.maps or "alpha" in parts.tints or type(inputs["alpha"]) is Animated
    if varies or parts.factors.get("alpha", ONE) != ONE:
        alpha_mode = AlphaMode.BLEND if cutoff is None else AlphaMode.MASK
    else:
        alpha_mode = AlphaMode.OPAQUE
    return Material(
        name=material.name,
        flags=MaterialFlag(flags),
        factors={name: part for name, part in parts.factors.items() if _is_stored(name, part)},
        alpha_mode=alpha_mode,
        alpha_cutoff=0.5 if cutoff is None else cutoff,
        color_set=next(iter(parts.tints.values()), ""),
        tangent_set=parts.tangent_set or "",
        maps=parts.maps,
        extra_maps=_labelled_textures(output, parts),
    )


def read_output(output: Node) -> Surface:
    """Reads everything that is plugged into a Material Output."""
    surface = read_surface(output, "Surface")
    inputs = dict(surface.inputs)
    if occlusion := _occlusion(output):
        inputs["occlusion"] = occlusion
    if output.origin("Volume"):
        inputs["absorption"] = read_absorption(output, "Volume")
        if not output.origin("Surface"):
            output.reader.lose(Code.UNSUPPORTED_SHADER, "a volume without a surface")
            inputs["alpha"] = ZERO
    if output.origin("Displacement") and surface.reflects:
        if not output.reader.settings.bakes:
            output.reader.lose(Code.PROCEDURAL_INPUT, "its displacement")
        elif not output.reader.for_cycles:
            normals = (name for name in inputs if INPUTS[name].usage is Usage.NORMAL)
            inputs |= {name: Procedural(False) for name in normals if inputs[name] is MESH_NORMAL}
    return Surface(inputs, surface.reflects)


def _is_stored(name: str, factor: Factor) -> bool:
    """Blender holds a default such as 0.03 in single precision."""
    default = INPUTS[name].default
    return factor != default and (len(factor) > 1 or abs(factor[0] - default[0]) > 1e-7)


def _add_directions(parts: Factoring, directions: dict[str, Value]) -> None:
    """All directions share the tangents of one UV set, so any that needs another set is baked."""
    for name, value in directions.items():
        if value is MESH_NORMAL:
            continue
        held = [leaf for leaf in leaves(value) if isinstance(leaf, InTangentSpace)]
        if held != [value] or parts.tangent_set not in (None, held[0].uv_set):
            if parts.reader.settings.bakes:
                parts.to_bake.append(name)
                continue
            parts.reader.lose(Code.PROCEDURAL_INPUT, f"a part of its {name.replace('_', ' ')}")
        if not held:
            continue
        row, direction = INPUTS[name], held[0]
        if row.strength:
            parts.add(row, direction.value)
        else:
            turns = direction.value
            parts.add(row, algebra.math("FRACT", turns) if isinstance(turns, tuple) else turns)
        if name not in parts.to_bake and parts.tangent_set is None:
            parts.tangent_set = direction.uv_set
        if row.strength and name in parts.maps:
            parts.add(row, direction.strength)


def _labelled_textures(output: Node, parts: Factoring) -> dict[str, Texture]:
    """An Image Texture node that has a label and feeds nothing is for the engine's own shader."""
    scope, textures = output.scope, {}
    labelled = [node for node in scope.tree.nodes[:] if node.label and node.type == "TEX_IMAGE"]
    feeding = {link.from_node for link in scope.links.values()} if labelled else ()
    for data in labelled:
        node = Node(output.reader, data, scope)
        if data in feeding or data.mute or not node.data.image:
            continue
        try:
            sample = sampling.stored_image(node, data.outputs["Color"])
        except NeedsBake:
            node.lose(Code.UNSUPPORTED_SHADER, "labelled image")
            continue
        if data.label in textures:
            node.lose(Code.UNSUPPORTED_SHADER, "second image with the label")
        elif isinstance(sample, Sample):
            textures[data.label] = parts.texture(sample, Usage.COLOR, bounded=False)
    return textures


def _clipped(alpha: Value) -> tuple[Value, float | None]:
    """Returns what an alpha-clip set-up compares and with what, or else `alpha` and None."""
    inverted = algebra.complemented(alpha)
    test = inverted or alpha
    if not algebra.is_call(test, functions.math):
        return alpha, None
    operation, first, second = test.settings[0], test.arguments[0], test.arguments[-1]
    if operation == "ROUND":
        operation, second = "GREATER_THAN", (0.5,)
    if operation not in ("GREATER_THAN", "LESS_THAN"):
        return alpha, None
    above = (operation == "GREATER_THAN") != (inverted is not None)
    if isinstance(first, tuple):
        first, second, above = second, first, not above
    if not isinstance(second, tuple) or not 0 <= second[0] <= 1:
        return alpha, 0.5
    least = 0.0 if inverted else _LEAST_CUTOFF
    if above:
        return first, max(second[0], least)
    return algebra.complement(first), max(1 - second[0], least)


def _occlusion(output: Node) -> Value | None:
    """Reads the input of the group that Blender's glTF add-on defines for occlusion."""
    for link in output.scope.links.values():
        if link.to_socket.name == "Occlusion":
            group = getattr(link.to_node, "node_tree", None)
            if group and group.name.lower().startswith(_OCCLUSION_GROUPS) and not link.to_node.mute:
                return output.reader.linked(link.to_socket, output.scope)
    return None


def _weakened(occlusion: Value) -> tuple[Value, Factor]:
    """Returns the map and its strength, which glTF's importer expresses as a mix with white."""
    if algebra.is_call(occlusion, functions.lerp):
        white, texels, strength = occlusion.arguments
        if algebra.equals(white, 1) and isinstance(strength, tuple):
            return texels, (min(max(strength[0], 0.0), 1.0),)
    return ONE if isinstance(occlusion, tuple) else occlusion, ONE
