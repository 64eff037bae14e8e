import bpy
import numpy as np
import pytest

from support.materials import warned

BLACK, RED = (0, 0, 0, 1), (0.8, 0.1, 0.05, 1)


def principled(shader, ior=1.5, level=0.5, **inputs):
    inputs = {"Base Color": BLACK, "Roughness": 0.0, **inputs}
    return shader.add("BsdfPrincipled", {"IOR": ior, "Specular IOR Level": level, **inputs})


def mixed(shader, factor, first, second):
    return shader.add("MixShader", {0: factor, 1: first, 2: second})


def head_on(material):
    dielectric = material.specular * ((material.ior - 1) / (material.ior + 1)) ** 2
    return dielectric * (1 - material.metallic) + material.base_color * material.metallic


SHADERS = {
    "plain": principled,
    "dense": lambda s: principled(s, 2.4),
    "dull": lambda s: principled(s, 1.8, 0.2),
    "boosted": lambda s: principled(s, 1.33, 1.0),
    "computed": lambda s: principled(s, s.math("ADD", 1.0, 1.0), s.math("SUBTRACT", 1.0, 0.25)),
    "below zero": lambda s: principled(s, 1.5, s.math("SUBTRACT", 0.0, 1.0)),
    "diffuse": lambda s: s.add("BsdfDiffuse"),
    "emission": lambda s: s.add("Emission"),
    "two indices": lambda s: mixed(s, 0.3, principled(s, 1.2), principled(s, 2.4, 0.8)),
    "with air": lambda s: mixed(s, 0.3, principled(s, 1.0), principled(s, 2.0)),
    "with diffuse": lambda s: mixed(s, 0.25, s.add("BsdfDiffuse"), principled(s, 2.0)),
    "with emission": lambda s: mixed(s, 0.25, principled(s, 2.0), s.add("Emission")),
    "with metal": lambda s: mixed(s, 0.5, principled(s, 1.2, Metallic=1.0), principled(s, 2.0)),
    "added": lambda s: s.add("AddShader", {0: s.add("Emission"), 1: principled(s, 2.0, 0.3)}),
}


@pytest.mark.parametrize("name", SHADERS)
def test_head_on_reflectance_is_that_of_cycles(shader, export, name):
    shader.surface(SHADERS[name](shader))
    found = head_on(export().material("Material"))
    expected = shader.cycles("GLOSSY", pass_filter={"COLOR"})[0]
    np.testing.assert_allclose(found, expected, atol=1e-3)


def test_principled_values_are_kept_under_transparency(shader, export):
    shader.surface(mixed(shader, 0.5, shader.add("BsdfTransparent"), principled(shader, 2.0, 0.75)))
    found = export().material("Material")
    assert (found.ior, found.specular, warned(export)) == (2, 1.5, [])


def test_glass_keeps_its_index(shader, export):
    shader.surface(shader.add("BsdfGlass", {"IOR": 1.25}))
    found = export().material("Material")
    assert (found.ior, found.specular) == (1.25, 1)


def principled_glass(shader, color):
    return principled(shader, **{"Base Color": color, "Transmission Weight": 1.0})


GLASSES = {
    "glass": lambda s: s.add("BsdfGlass", {"Color": RED, "Roughness": 0.0}),
    "refraction": lambda s: s.add("BsdfRefraction", {"Color": RED}),
    "principled": lambda s: principled_glass(s, RED),
    "two colours": lambda s: mixed(s, 0.4, principled_glass(s, RED), principled_glass(s, (1,) * 4)),
    "two shaders": lambda s: mixed(s, 0.4, GLASSES["glass"](s), s.add("BsdfGlass", {1: 0.0})),
    "with emission": lambda s: mixed(s, 0.6, principled_glass(s, RED), s.add("Emission")),
}


@pytest.mark.parametrize("name", GLASSES)
def test_glass_passes_the_light_that_it_passes_in_cycles(shader, export, name):
    shader.surface(GLASSES[name](shader))
    found = export().material("Material")
    reflected = 0 if name == "refraction" else 0.04
    expected = shader.cycles("TRANSMISSION", pass_filter={"COLOR"})[0]
    np.testing.assert_allclose(np.sqrt(found.base_color) * (1 - reflected), expected, atol=2e-3)
    assert not warned(export)


def test_the_colour_of_a_glass_bsdf_tints_its_reflection(shader, export):
    shader.surface(GLASSES["glass"](shader))
    found = export().material("Material")
    expected = shader.cycles("GLOSSY", pass_filter={"COLOR"})[0]
    np.testing.assert_allclose(head_on(found) * found.specular_tint, expected, atol=1e-3)


def test_an_infinite_index_is_replaced(shader, export):
    shader.surface(principled(shader, shader.math("EXPONENT", 1000.0)))
    assert export().material("Material").ior == 1.5
    assert warned(export) == [("invalid_number", "Material")]


def test_a_mask_between_a_highlight_and_none_is_a_map(shader, photo, export):
    mask = shader.texture(photo(space="Non-Color"))
    shader.surface(mixed(shader, mask, principled(shader), shader.add("Emission")))
    found = 0.04 * shader.shade(export().material("Material"), "specular")
    expected = shader.cycles("GLOSSY", pass_filter={"COLOR"})[:, :1]
    np.testing.assert_allclose(found, expected, atol=2e-4)
    assert not warned(export)


@pytest.mark.skipif(bpy.app.version < (4, 3), reason="The Metallic BSDF is from 4.3.")
@pytest.mark.parametrize("fresnel", ["F82", "PHYSICAL_CONDUCTOR"])
def test_a_metals_colour_is_its_head_on_reflectance(shader, export, fresnel):
    inputs = {"Base Color": RED, "Roughness": 0.0}
    shader.surface(shader.add("BsdfMetallic", inputs, distribution="GGX"))
    shader.tree.nodes[-1].fresnel_type = fresnel
    found = head_on(export().material("Material"))
    np.testing.assert_allclose(found, shader.cycles("GLOSSY", pass_filter={"COLOR"})[0], atol=2e-3)
    assert warned(export) == [("unsupported_shader", "Material")] * (fresnel != "F82")


def test_a_mix_by_no_number_leaves_the_reflection_finite(shader, export):
    infinite = shader.math("EXPONENT", 1000.0)
    factor = shader.math("SUBTRACT", infinite, infinite)
    shader.surface(mixed(shader, factor, shader.bsdf, shader.add("BsdfDiffuse")))
    assert 0 <= export().material("Material").specular <= 1
    assert ("invalid_number", "Material") in warned(export)


def test_a_mix_with_emission_dims_the_coat(shader, export):
    coated = principled(shader, level=0.0, **{"Coat Weight": 1.0, "Coat Roughness": 0.0})
    shader.surface(mixed(shader, 0.75, coated, shader.add("Emission")))
    expected = shader.cycles("GLOSSY", pass_filter={"COLOR"})[0]
    np.testing.assert_allclose(0.04 * export().material("Material").coat, expected, atol=1e-3)


def test_alpha_stops_at_one_before_shaders_are_mixed(shader, export):
    solid = principled(shader, Alpha=shader.math("ADD", 2.0, 1.0))
    shader.surface(mixed(shader, 0.25, shader.add("BsdfTransparent"), solid))
    assert export().material("Material").alpha == 0.25


@pytest.mark.parametrize(("factor", "glossy_first"), [(0.2, False), (0.9, True), (None, False)])
def test_diffuse_with_a_little_gloss_keeps_both_colours(shader, export, factor, glossy_first):
    diffuse = shader.add("BsdfDiffuse", {"Color": RED})
    glossy = shader.add("BsdfAnisotropic", {"Color": (0.8, 0.9, 0.9, 1), "Roughness": 0.0})
    sides = (glossy, diffuse) if glossy_first else (diffuse, glossy)
    shader.surface(mixed(shader, factor or shader.add("Fresnel", {"IOR": 1.7}), *sides))
    passes = ("DIFFUSE", "GLOSSY")
    expected = [shader.cycles(kind, pass_filter={"COLOR"})[0] for kind in passes]
    found = export().material("Material")
    inputs = {"Base Color": (*found.base_color, 1), "Specular Tint": (*found.specular_tint, 1)}
    inputs |= {"Metallic": found.metallic, "Roughness": found.roughness}
    shader.surface(principled(shader, found.ior, found.specular / 2, **inputs))
    shaded = [shader.cycles(kind, pass_filter={"COLOR"})[0] for kind in passes]
    np.testing.assert_allclose(shaded, expected, atol=0.01)


def test_mostly_gloss_stays_a_metal(shader, export):
    shader.surface(mixed(shader, 0.9, shader.add("BsdfDiffuse"), shader.add("BsdfAnisotropic")))
    assert export().material("Material").metallic == pytest.approx(0.9)
