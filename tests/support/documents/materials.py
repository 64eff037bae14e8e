"""A material with inputs beyond the first release's, between two that have none."""

from southpaw.paw import model
from southpaw.paw.enums import Channel, ColorSpace, Container, MaterialFlag

from .. import format as formats


def document():
    lacquer = model.Material(
        "Lacquer",
        MaterialFlag.VERTEX_EMISSION,
        factors={"coat": (0.75,), "coat_tint": (1.0, 0.5, 0.25), "specular": (2.0,)},
        maps={"coat": model.Texture(0, Channel.RED), "specular": model.Texture(0, Channel.BLUE)},
        extra_maps={"lightmap": model.Texture(0, uv_set="Second")},
    )
    return formats.document(
        [],
        materials=[model.Material(), lacquer, model.Material("Sign", MaterialFlag.UNLIT)],
        images=[model.Image("Mask", Container.PNG, 1, 1, ColorSpace.DATA, b"png")],
    )
