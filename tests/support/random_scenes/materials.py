"""Random materials, most of which need a bake."""

import bpy
import numpy as np

from support.looks import new_material
from support.materials import Tree, painted


def add_material(builder):
    owner = builder.pick("MESH")
    if not owner or owner.data.library:
        return
    owner.data.materials.clear()
    tree = new_material(owner, name="Pattern")
    shader = tree.bsdf
    for name in builder.random.sample(
        ["Base Color", "Roughness", "Metallic", "Emission Color", "Normal"], 2
    ):
        source = pattern(builder, tree)
        if name == "Normal":
            source = tree.add("Bump", {"Height": source, "Distance": 0.05})
        tree.feed(shader, {name: source, "Emission Strength": 2.0 * (name == "Emission Color")})
    if builder.chance(0.3):
        for frame in (2, 10):
            shader.inputs["IOR"].default_value = builder.random.uniform(1.2, 2)
            shader.inputs["IOR"].keyframe_insert("default_value", frame=frame)


def add_layered_material(builder):
    """Gives an object, which may be an override, a material of its own with a second layer."""
    if not (owner := builder.pick("MESH")) or not owner.material_slots:
        return
    tree = new_material(name="Layers")
    owner.material_slots[0].link = "OBJECT"
    owner.material_slots[0].material = tree.material
    kind = builder.random.choice(["alpha", "normal map", "mix", "vertex colours", "image"])
    if kind == "alpha":
        tree.feed(tree.bsdf, {"Alpha": pattern(builder, tree)})
    elif kind == "normal map":
        tilt = packed(np.tile([0.6, 0.45, 0.95, 1], (4, 4, 1)), "Non-Color")
        tree.feed(tree.bsdf, {"Normal": tree.add("NormalMap", {"Color": tree.texture(tilt)})})
    elif kind == "mix":
        metal = tree.add("BsdfPrincipled", {"Metallic": 1, "Base Color": (0.9, 0.5, 0.2, 1)})
        mix = tree.add("MixShader", {0: pattern(builder, tree), 1: tree.bsdf, 2: metal})
        tree.feed(tree.output, {"Surface": mix})
    elif kind == "image":
        mapping = {"Vector": tree.add("TexCoord").outputs["UV"], "Location": builder.vector()}
        texture = tree.texture(_hill(), tree.add("Mapping", mapping), interpolation="Linear")
        tree.feed(tree.bsdf, {"Base Color": texture})
    elif not owner.data.library:
        colors = owner.data.color_attributes.new("Paint", "BYTE_COLOR", "POINT")
        for element in colors.data:
            element.color = (*np.abs(builder.vector()), 1)
        tree.feed(tree.bsdf, {"Base Color": tree.add("VertexColor", layer_name=colors.name)})


def add_world(builder):
    world = bpy.context.scene.world = bpy.data.worlds.new("Sky")
    if not world.node_tree:
        world.use_nodes = True
    tree, background = Tree(world.node_tree), world.node_tree.nodes["Background"]
    tree.feed(background, {"Strength": builder.random.uniform(0.5, 3)})
    if builder.chance(0.7):
        clouds = tree.add("TexNoise", {"Scale": 1, "Detail": 0})
        tree.feed(background, {"Color": clouds.outputs["Color"]})


def pattern(builder, tree):
    places = tree.add("TexCoord").outputs
    vector = builder.random.choice(
        [places["UV"], places["Object"], places["Generated"], tree.add("NewGeometry").outputs[0]]
    )
    kind = builder.random.choice(["noise", "noise", "image", "object"])
    if kind == "noise":
        return tree.add("TexNoise", {"Vector": vector, "Scale": 0.7, "Detail": 0}).outputs["Color"]
    if kind == "object":
        return tree.add("ObjectInfo").outputs["Random"]
    return tree.texture(_hill(), vector, interpolation="Linear").outputs["Color"]


def _hill():
    across, down = np.meshgrid(*[np.sin(np.linspace(0, np.pi, 48))] * 2)
    return packed(np.dstack([across, down, across * down, np.ones_like(down)]))


def packed(pixels, color_space="sRGB"):
    image = painted(pixels)
    image.pack()
    image.colorspace_settings.name = color_space
    return image
