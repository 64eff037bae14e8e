"""Scenes and options that follow from a seed."""

import random

import bpy

from .animation import add_marker, add_shape_keys, add_simulation, add_strips, bake_simulations
from .duplicates import add_duplicates
from .geometry import add_artists_levels, add_curve, add_particles
from .hierarchy import Builder
from .levels import add_joined_bodies, add_level_data, add_round_collider
from .materials import add_layered_material, add_material, add_world
from .relations import add_constraint, add_driver, bend_bones
from .stacks import add_modifier, add_node_tree

_FEATURES = (
    *[add_modifier] * 5,
    *[add_node_tree, add_constraint, add_driver] * 2,
    *(add_material, add_level_data, bend_bones),
)
_RARE_FEATURES = (
    *[add_curve, add_layered_material, add_shape_keys, add_simulation, add_strips] * 2,
    *(add_particles, add_artists_levels, add_joined_bodies, add_round_collider),
    *(add_marker, add_world, add_modifier, add_node_tree, add_constraint),
)


def plain_scene(seed):
    """Only keys and parents move anything."""
    Builder(seed).build()


def tangled_scene(seed, folder, with_duplicates=False):
    """Objects also read each other, and a third of the scenes link a library like themselves."""
    builder = Builder(seed)
    if builder.chance(0.33):
        _use_library(builder, folder / "library.blend")
    builder.build(most=5)
    _tangle(builder)
    frame = builder.random.randint(1, 12)
    _add_rare_features(builder)
    if with_duplicates:
        add_duplicates(builder)
    for placed in bpy.context.view_layer.objects:
        placed.select_set(builder.chance(0.6))
    bpy.context.scene.frame_set(frame)
    if any(placed.override_library for placed in builder.fixed):
        # Saving has Blender list what each override changes, as its interface does after any edit.
        bpy.ops.wm.save_as_mainfile(filepath=str(folder / "level.blend"), copy=True)


def _tangle(builder):
    for _ in range(builder.random.randint(1, 5)):
        builder.random.choice(_FEATURES)(builder)


def _add_rare_features(builder):
    features = builder.random.sample(_RARE_FEATURES, builder.random.randint(0, 3))
    for add_feature in features:
        add_feature(builder)
    if add_simulation in features:
        bake_simulations(builder)


def _use_library(builder, path):
    """Its objects have the same names as the local ones will."""
    author = Builder(builder.random.random())
    asset = bpy.data.collections.new("Asset")
    bpy.context.scene.collection.children.link(asset)
    author.fill(asset, 3)
    _tangle(author)
    _add_rare_features(author)
    bpy.context.view_layer.update()  # Child Of takes its inverse when it is first evaluated.
    bpy.data.libraries.write(str(path), {asset})
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    with bpy.data.libraries.load(str(path), link=True) as (_, linked):
        linked.collections = ["Asset"]
    asset, context = linked.collections[0], bpy.context
    builder.prefabs.append(asset)
    if builder.chance(0.5):
        override = asset.override_hierarchy_create(
            context.scene, context.view_layer, do_fully_editable=True
        )
        builder.fixed = list(override.all_objects)
        for added in builder.fixed:
            if builder.chance(0.3) and not added.animation_data:
                builder.animate(added)
    elif builder.chance(0.5):
        context.scene.collection.children.link(asset)
        builder.fixed = list(asset.all_objects)


def plain_options(seed):
    pick = random.Random(seed).choice
    return {
        "forward": ("+y", "-y")[seed % 2],
        "scale": pick([1.0, 1.0, 0.1, 40.0]),
        "tangents": pick(["auto", "always"]),
        "clips": pick(["actions", "scene"]),
        "compact": pick([False, False, True]),
    }


_RARE_OPTIONS = {
    "modifiers": "render",
    "frame": 3,
    "bones": "deform",
    "keep_bones": "B1",
    "clip_error": 0.001,
    "prefab_dir": "prefabs",
    "influences": 4,
    "root_motion": True,
    "meshes": False,
    "bake": "none",
    "lods": 2,
    "optimize": True,
    "tangents": "never",
    "attributes": "_*,B1,Pin",
    "max_texture_size": 32,
    "texture_dir": "textures",
}
_RARE_CHOICES = {"clips": ["nla", "nla", "none"], "textures": ["dds", "ktx2", "none"]}


def _rare_options(dice):
    rare = {name: value for name, value in _RARE_OPTIONS.items() if dice.random() < 0.1}
    rare |= {
        name: dice.choice(values) for name, values in _RARE_CHOICES.items() if dice.random() < 0.2
    }
    return rare


def needs_extras(seed):
    """Whether the seed's options need meshoptimizer or the texture compressor."""
    rare = _rare_options(random.Random(f"options {seed}"))
    return "lods" in rare or "optimize" in rare or rare.get("textures") in ("dds", "ktx2")


def tangled_options(seed):
    """Call it once the scene is built, since an option can ask for a part of it."""
    dice = random.Random(f"options {seed}")
    rare = _rare_options(dice)
    local = [collection.name for collection in bpy.data.collections if not collection.library]
    if local and dice.random() < 0.1:
        rare["collection"] = dice.choice(local)
    if bpy.context.selected_objects and dice.random() < 0.1 and "collection" not in rare:
        rare["selection"] = True
    return plain_options(seed) | {"bake_size": 64} | rare
