"""Random hierarchies of meshes, rigs, cameras, lights, instances and scatters."""

import random

import bpy
from mathutils import Euler, Matrix

from support import scenes


class Builder:
    """`objects` lists what it made, each after all that it depends on."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.prefabs, self.meshes, self.objects = [], [], []
        self.skins = {}
        self.fixed = []
        """Objects from a library, which depend on nothing local."""

    def chance(self, probability):
        return self.random.random() < probability

    def pick(self, *kinds):
        """Picks an object that may be changed, or None."""
        overrides = [added for added in self.fixed if added.override_library]
        fitting = [
            added for added in (*self.objects, *overrides) if added.type in (kinds or [added.type])
        ]
        return self.random.choice(fitting) if fitting else None

    def target_for(self, owner, *kinds):
        """Picks an object that the owner can depend on, or makes a moving one."""
        earlier = self.objects[: self.objects.index(owner)] if owner in self.objects else []
        earlier += (
            self.fixed
            if owner in self.objects and owner.name in bpy.context.scene.collection.objects
            else []
        )
        fitting = [added for added in earlier if added.type in (kinds or [added.type])]
        if fitting and self.chance(0.7):
            return self.random.choice(fitting)
        target = scenes.add("Target", self.mesh() if kinds else None, self.beside(owner))
        self.animate(target)
        return target

    def beside(self, owner):
        """The collection for an object that goes with the owner."""
        own = (found for found in owner.users_collection if not found.name.startswith("RigidBody"))
        return None if owner.override_library else next(own)

    def vector(self, size=1.0):
        return [self.random.uniform(-size, size) for _ in range(3)]

    def scale(self):
        factors = [self.random.uniform(0.4, 2) for _ in range(3)]
        factors = factors if self.chance(0.5) else factors[:1] * 3
        return [-factor if self.chance(0.2) else factor for factor in factors]

    def build(self, most=7):
        scene = bpy.context.scene
        scene.unit_settings.scale_length = self.random.choice([1, 1, 0.01, 2.5])
        scene.unit_settings.system = self.random.choice(["METRIC", "NONE", "IMPERIAL"])
        scene.render.resolution_x = self.random.choice([640, 1080, 1920])
        scene.render.pixel_aspect_y = self.random.choice([1, 1, 1.5])
        scene.render.fps, scene.render.fps_base = self.random.choice([(24, 1), (30, 1.001)])
        scene.frame_end = 12
        for number in range(self.random.randint(0, 2)):
            prefab = scenes.collection(f"Prefab{number}", instance_offset=self.vector(2))
            self.fill(prefab, 3)
            scenes.layer(prefab).exclude = self.chance(0.5)
            self.prefabs.append(prefab)
        self.fill(scene.collection, most)
        scene.frame_set(self.random.randint(1, 12))

    def fill(self, collection, most):
        placed = []
        makers = [self.solid] * 3 + [self.empty, self.camera, self.light, self.instance]
        for _ in range(self.random.randint(1, most)):
            added = self.random.choice([*makers, self.scatter, self.character])(collection)
            self.place(added, self.random.choice(placed) if placed and self.chance(0.6) else None)
            if self.chance(0.2):
                self.animate(added)
            placed.append(added)
            self.objects += [added, *self.skins.pop(added, ())]

    def place(self, added, parent):
        added.location, added.rotation_euler = self.vector(5), self.vector(3)
        added.scale, added.hide_render = self.scale(), self.chance(0.1)
        added.hide_viewport = self.chance(0.1)
        if self.chance(0.2):
            added.delta_location, added.delta_rotation_euler = self.vector(), self.vector()
        added.parent = parent
        if parent and parent.type == "ARMATURE" and self.chance(0.7):
            added.parent_type = "BONE"
            added.parent_bone = self.random.choice(parent.data.bones.keys())
        if parent and self.chance(0.5):
            turn = Euler(self.vector(3))
            added.matrix_parent_inverse = Matrix.LocRotScale(self.vector(), turn, self.scale())

    def animate(self, target):
        for frame in (1, 5, 11):
            target.location, target.rotation_euler = self.vector(), self.vector()
            target.keyframe_insert("location", frame=frame)
            target.keyframe_insert("rotation_euler", frame=frame)

    def mesh(self):
        points = [[a + b for a, b in zip(point, self.vector(0.2), strict=True)] for point in _PRISM]
        data = scenes.mesh(points, _PRISM_FACES)
        if self.chance(0.5):
            data.shade_smooth()
        for corner in data.uv_layers.new().uv:
            corner.vector = self.vector(2)[:2]
        for _ in range(self.random.randint(0, 2)):
            data.materials.append(bpy.data.materials.new("Paint"))
        for face in data.polygons:
            face.material_index = self.random.randint(0, 1)
        return data

    def solid(self, collection):
        if not self.meshes or self.chance(0.6):
            self.meshes.append(self.mesh())
        added = scenes.add("Solid", self.random.choice(self.meshes), collection)
        if self.chance(0.3):
            added.modifiers.new("Modifier", self.random.choice(["MIRROR", "ARRAY", "SUBSURF"]))
        return added

    def empty(self, collection):
        return scenes.add("Empty", None, collection)

    def camera(self, collection):
        lens = bpy.data.cameras.new("Camera")
        lens.type = self.random.choice(["PERSP", "ORTHO"])
        lens.sensor_fit = self.random.choice(["AUTO", "HORIZONTAL", "VERTICAL"])
        lens.lens, (lens.shift_x, lens.shift_y, _) = self.random.uniform(10, 90), self.vector(0.3)
        return scenes.add("Camera", lens, collection)

    def light(self, collection):
        kind = self.random.choice(["SUN", "POINT", "SPOT", "AREA"])
        return scenes.add("Light", bpy.data.lights.new("Light", kind), collection)

    def instance(self, collection):
        if not self.prefabs:
            return self.empty(collection)
        return scenes.instance("Instance", self.random.choice(self.prefabs), collection)

    def scatter(self, collection):
        owner, source = scenes.add("Scatter", self.mesh(), collection), self.solid(collection)
        if self.chance(0.4):
            owner.instance_type, source.parent = self.random.choice(["VERTS", "FACES"]), owner
            owner.show_instancer_for_render = self.chance(0.5)
            return owner
        if self.prefabs and self.chance(0.4):
            source = self.random.choice(self.prefabs)
        return scenes.scatter(owner, source, Scale=self.scale(), Rotation=self.vector(3))

    def character(self, collection):
        joints = [self.vector() for _ in range(4)]
        bones = {f"B{n}": (joints[n], joints[n + 1], f"B{n - 1}") for n in range(3)}
        rig = scenes.rig(bones, into=collection)
        for bone in rig.pose.bones:
            bone.bone.inherit_scale = self.random.choice(["FULL", "FULL", "NONE", "ALIGNED"])
            bone.rotation_mode, bone.rotation_euler = "XYZ", self.vector()
            bone.scale = [abs(factor) for factor in self.scale()]
            if self.chance(0.4):
                self.animate(bone)
        body = scenes.add("Body", self.mesh(), collection)
        self.place(body, None)
        body.parent = rig if self.chance(0.7) else None
        body.modifiers.new("Armature", "ARMATURE").object = rig
        for name in bones:
            group = body.vertex_groups.new(name=name)
            for vertex in self.random.sample(range(len(_PRISM)), 3):
                group.add([vertex], self.random.uniform(0.1, 1), "REPLACE")
        if self.chance(0.5):
            body.shape_key_add()
            key = body.shape_key_add()
            key.data[0].co, key.value = self.vector(), self.random.random()
        self.skins[rig] = [body]
        return rig


_PRISM = [(0, 0, 0), (1, 0, 0), (0, 1, 0), (0, 0, 2), (1, 0, 2), (0, 1, 2)]
_PRISM_FACES = [(0, 2, 1), (3, 4, 5), (0, 1, 4, 3), (1, 2, 5, 4), (2, 0, 3, 5)]
