"""Small node trees, what Cycles makes of them, and what an engine makes of the file."""

import tempfile
from pathlib import Path

import bpy
import numpy as np

from southpaw.paw.enums import Channel, ColorSpace, Wrap

LUMINANCE = np.array([0.2126, 0.7152, 0.0722])
POINTS = 48


class Tree:
    """Builds nodes. An input takes a value, an output socket, or a node for its first output."""

    def __init__(self, tree):
        self.tree = tree

    def add(self, kind, inputs=None, **settings):
        node = self.tree.nodes.new(kind if kind.startswith("Node") else f"ShaderNode{kind}")
        for name, value in settings.items():
            setattr(node, name, value)
        return self.feed(node, inputs or {})

    def feed(self, node, inputs):
        for key, value in inputs.items():
            sockets = [socket for socket in node.inputs if socket.enabled]
            socket = sockets[key] if isinstance(key, int) else node.inputs[key]
            if isinstance(value, bpy.types.Node):
                value = next(output for output in value.outputs if output.enabled)
            if isinstance(value, bpy.types.NodeSocket):
                self.tree.links.new(value, socket)
            else:
                socket.default_value = value
        return node

    def texture(self, image, vector=None, **settings):
        inputs = {"Vector": vector} if vector else {}
        return self.add("TexImage", inputs, image=image, **{"interpolation": "Closest"} | settings)

    def math(self, operation, *operands, **settings):
        return self.add("Math", dict(enumerate(operands)), operation=operation, **settings)

    def mix(self, mode, factor, first, second, **settings):
        inputs = {0: factor, 1: first, 2: second}
        return self.add("Mix", inputs, data_type="RGBA", blend_type=mode, **settings)


class Shader(Tree):
    """A new material on triangles that each have one random UV, second UV and colour."""

    def __init__(self, name="Material"):
        self.material = bpy.data.materials.new(name)
        if bpy.app.version < (5, 0):
            self.material.use_nodes = True
        super().__init__(self.material.node_tree)
        self.bsdf = self.tree.nodes["Principled BSDF"]
        self.output = self.tree.nodes["Material Output"]
        random = np.random.default_rng(1)
        self.uvs = {name: random.uniform(-0.4, 1.4, (POINTS, 2)) for name in ("UVMap", "Second")}
        self.colors = random.uniform(0, 1, (POINTS, 4))
        mesh = bpy.data.meshes.new(name)
        corners = [(2 * i + x, y, 0) for i in range(POINTS) for x, y in ((0, 0), (1, 0), (0, 1))]
        mesh.from_pydata(corners, [], np.arange(3 * POINTS).reshape(-1, 3).tolist())
        for name_, uvs in self.uvs.items():
            mesh.uv_layers.new(name=name_).data.foreach_set("uv", uvs.repeat(3, 0).ravel())
        painted = mesh.color_attributes.new("Paint", "FLOAT_COLOR", "CORNER")
        painted.data.foreach_set("color", self.colors.repeat(3, 0).ravel())
        mesh.materials.append(self.material)
        self.object = bpy.data.objects.new(name, mesh)
        bpy.context.scene.collection.objects.link(self.object)

    def set(self, **inputs):
        self.feed(self.bsdf, {name.replace("_", " ").title(): x for name, x in inputs.items()})

    def surface(self, shader):
        self.feed(self.output, {"Surface": shader})

    def cycles(self, kind="EMIT", **settings):
        """What Cycles bakes (POINTS, 3) on the triangles."""
        scene, attributes = bpy.context.scene, self.object.data.color_attributes
        scene.render.engine, scene.cycles.samples = "CYCLES", 1
        attributes.active_color = attributes.new("Baked", "FLOAT_COLOR", "CORNER")
        self.object.select_set(True)
        bpy.context.view_layer.objects.active = self.object
        bpy.ops.object.bake(type=kind, target="VERTEX_COLORS", **settings)
        baked = np.empty(12 * POINTS, np.float32)
        attributes["Baked"].data.foreach_get("color", baked)
        attributes.remove(attributes["Baked"])
        return baked.reshape(POINTS, 3, 4)[:, 0, :3]

    def shade(self, material, use, decode=None):
        """One input (POINTS, 1 or 3) of an exported material, as the manual says to compute it."""
        value = np.ones((POINTS, 1)) * getattr(material, use, 1.0)
        if {"base_color": material.vertex_color, "emission": material.vertex_emission}.get(use):
            value = value * self.colors[:, :3]
        if use == "alpha" and material.vertex_alpha:
            value = value * self.colors[:, 3:]
        if texture := material.maps.get(use):
            uvs = self.uvs[texture.uv_set or "UVMap"] * (1, -1) + (0, 1)
            value = value * sample(texture, uvs, decode or texels)
        return value


def sample(texture, uvs, decode):
    """With the nearest filter."""
    image = linear(decode(texture.image), texture.image.color_space)
    at = uvs @ texture.transform[:2] + texture.transform[2]
    inside = ((at >= 0) & (at <= 1)).all(axis=1, keepdims=True)
    if texture.wrap == Wrap.REPEAT:
        at = at % 1
    elif texture.wrap == Wrap.MIRROR:
        at = 1 - abs(at % 2 - 1)
    size = np.array(image.shape[1::-1])
    x, y = np.clip((at * size).astype(int), 0, size - 1).T
    found = image[y, x] * (inside if texture.wrap == Wrap.BORDER else 1)
    if texture.channel == Channel.LUMINANCE:
        return found[:, :3] @ LUMINANCE[:, None]
    return found[:, :3] if texture.channel == Channel.RGB else found[:, [texture.channel - 1]]


def linear(values, color_space=ColorSpace.SRGB):
    result = np.array(values, float)
    if color_space == ColorSpace.SRGB:
        rgb = result[..., :3]
        rgb[:] = np.where(rgb <= 0.04045, rgb / 12.92, ((rgb + 0.055) / 1.055) ** 2.4)
    return result


def texels(image):
    """The stored numbers (height, width, 4) of an exported image, top row first, by Blender."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "image")
        path.write_bytes(image.read())
        loaded = bpy.data.images.load(str(path))
        loaded.colorspace_settings.name, loaded.alpha_mode = "Non-Color", "CHANNEL_PACKED"
        assert tuple(loaded.size) == (image.width, image.height)
        values = np.empty(image.width * image.height * 4, np.float32)
        loaded.pixels.foreach_get(values)
        bpy.data.images.remove(loaded)
    return values.reshape(image.height, image.width, 4)[::-1]


def noise(seed=0, size=(8, 8), alpha=False):
    """Multiples of 1/255 (height, width, 4)."""
    values = np.random.default_rng(seed).integers(8, 256, (*size[::-1], 4)) / 255
    values[..., 3] = values[..., 3] if alpha else 1
    return values


def painted(values, name="Painted", space=None, deep=False):
    """An image with unsaved pixels. `values` are top row first."""
    height, width = values.shape[:2]
    image = bpy.data.images.new(name, width, height, alpha=True, float_buffer=deep)
    if space:
        image.colorspace_settings.name = space
    image.pixels.foreach_set(np.asarray(values, np.float32)[::-1].ravel())
    return image


def saved(path, values, space="sRGB", file_format="PNG", deep=False):
    """An image that Blender wrote to a file, with `values` as its numbers, and has not loaded."""
    path.parent.mkdir(parents=True, exist_ok=True)
    height, width = values.shape[:2]
    alpha = bool(values[..., 3].min() < 1)
    image = bpy.data.images.new("Saved", width, height, alpha=alpha, float_buffer=deep)
    image.colorspace_settings.name, image.alpha_mode = "Non-Color", "CHANNEL_PACKED"
    image.pixels.foreach_set(np.asarray(values, np.float32)[::-1].ravel())
    image.filepath_raw, image.file_format = str(path), file_format
    image.save()
    bpy.data.images.remove(image)
    image = bpy.data.images.load(str(path))
    image.colorspace_settings.name = space
    return image


def warned(export):
    return [(warning.code, warning.subject) for warning in export.report.warnings]
