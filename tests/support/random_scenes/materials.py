"""Random materials, most of which need a bake."""

import bpy
import numpy as np

from support.materials import Tree, painted


def add_material(builder):
    owner = builder.pick("MESH")
    if not owner or owner.data.library:
        return
    material = bpy.data.materials.new("Pattern")
    if not material.node_tree:
        material.use_nodes = True
    owner.data.materials.clear()
    owner.data.materials.append(material)
    tree, shader = Tree(material.node_tree), material.node_tree.nodes["Principled BSDF"]
    for name in builder.random.sample(
        ["Base Color", "Roughness", "Metallic", "Emission Color", "Normal"], 2
    ):
        source = _pattern(builder, tree)
        if name == "Normal":
            source = tree.add("Bump", {"Height": source, "Distance": 0.05})
        tree.feed(shader, {name: source, "Emission Strength": 2.0 * (name == "Emission Color")})
    if builder.chance(0.3):
        for frame in (2, 10):
            shader.inputs["IOR"].default_value = builder.random.uniform(1.2, 2)
            shader.inputs["IOR"].keyframe_insert("default_value", frame=frame)


def _pattern(builder, tree):
    places = tree.add("TexCoord").outputs
    vector = builder.random.choice(
        [places["UV"], places["Object"], places["Generated"], tree.add("NewGeometry").outputs[0]]
    )
    kind = builder.random.choice(["noise", "noise", "image", "object"])
    if kind == "noise":
        return tree.add("TexNoise", {"Vector": vector, "Scale": 0.7, "Detail": 0}).outputs["Color"]
    if kind == "object":
        return tree.add("ObjectInfo").outputs["Random"]
    across, down = np.meshgrid(*[np.sin(np.linspace(0, np.pi, 16))] * 2)
    image = painted(np.dstack([across, down, across * down, np.ones_like(down)]))
    image.pack()
    return tree.texture(image, vector, interpolation="Linear").outputs["Color"]
