import os
from pathlib import Path

import pytest

import southpaw
from support.materials import noise, saved
from support.pipeline import link


def test_texture_dir_is_shared_and_names_cannot_collide_or_escape(shader, export, tmp_path):
    images = [saved(tmp_path / side / "wood.png", noise(seed)) for seed, side in enumerate("abc")]
    images[2].name = "../../..\\con:木"
    for name, image in zip(("base_color", "roughness", "metallic"), images, strict=True):
        shader.set(**{name: shader.texture(image)})
    first = export(texture_dir="maps/shared")
    files = export.report.texture_files
    assert {path.parent for path in files} == {(tmp_path / "maps" / "shared").resolve()}
    assert {image.read() for image in first.images} == {
        (tmp_path / side / "wood.png").read_bytes() for side in "abc"
    }
    written = files[0].stat().st_mtime_ns
    files[1].write_bytes(bytes(files[1].stat().st_size))
    for spelling in (tmp_path / "maps" / "shared", "//maps\\shared\\"):
        again = export(texture_dir=spelling)
        assert [image.path for image in again.images] == [image.path for image in first.images]
    assert files[0].stat().st_mtime_ns == written
    assert files[1].read_bytes().startswith(b"\x89PNG")


def test_texture_dir_does_not_write_through_a_link(shader, photo, export, tmp_path):
    shader.set(base_color=shader.texture(photo()))
    export(texture_dir="maps")
    (path,), notes = export.report.texture_files, tmp_path / "notes.txt"
    notes.write_text("mine")
    path.unlink()
    link(path, notes)
    with pytest.raises(southpaw.Error, match="symbolic link"):
        export(texture_dir="maps")
    assert notes.read_text() == "mine"


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


def strictly(shader, path, monkeypatch):
    """The damage shows only when the last image is decoded."""
    sky = path.with_name("sky.hdr")
    image = saved(sky, noise(size=(64, 64)), "Non-Color", "HDR", True)
    sky.write_bytes(sky.read_bytes()[:200])
    shader.set(emission_color=shader.texture(image), emission_strength=1.0)
    return {"strict": True}


def cancelled(shader, path, monkeypatch):
    def progress(share, step):
        if share == 1:
            raise KeyboardInterrupt

    return {"progress": progress}


def held_open(shader, path, monkeypatch):
    """Windows refuses to replace a file that an engine has mapped."""

    def refuse(source, destination, replace=os.replace):
        if Path(destination) == path:
            raise PermissionError(13, "Access is denied")
        replace(source, destination)

    monkeypatch.setattr(os, "replace", refuse)
    return {}


@pytest.mark.parametrize("failure", [strictly, cancelled, held_open])
@pytest.mark.parametrize("earlier", [False, True])
def test_a_failed_export_leaves_texture_dir_as_it_was(
    shader, photo, tmp_path, monkeypatch, failure, earlier
):
    path = tmp_path / "level.paw"
    shader.set(base_color=shader.texture(photo()), metallic=shader.texture(photo(1)))
    if earlier:
        southpaw.export(path, texture_dir="maps/shared").texture_files[0].write_bytes(b"edited")
    shader.set(roughness=shader.texture(photo(2)))
    options = failure(shader, path, monkeypatch)
    before = contents(tmp_path)
    with pytest.raises((southpaw.Error, KeyboardInterrupt), match=r"sky|denied|^$"):
        southpaw.export(path, texture_dir="maps/shared", **options)
    assert contents(tmp_path) == before


def test_another_export_keeps_a_file_that_a_failed_one_also_wrote(shader, photo, export, tmp_path):
    def progress(share, step):
        if share == 1:
            export(texture_dir="maps")
            raise KeyboardInterrupt

    shader.set(base_color=shader.texture(photo()))
    with pytest.raises(KeyboardInterrupt):
        southpaw.export(tmp_path / "failed.paw", texture_dir="maps", progress=progress)
    (image,) = southpaw.load(export.report.path).images
    assert image.read() == (tmp_path / "photo0.png").read_bytes()


def test_a_file_that_another_export_wrote_meanwhile_is_not_replaced(
    shader, photo, export, tmp_path
):
    def progress(share, step):
        if share == 1:
            export(texture_dir="maps")
            os.utime(export.report.texture_files[0], (0, 0))

    shader.set(base_color=shader.texture(photo()))
    southpaw.export(tmp_path / "slow.paw", texture_dir="maps", progress=progress)
    assert [path.stat().st_mtime for path in (tmp_path / "maps").iterdir()] == [0]


@pytest.mark.parametrize("folder", ["a\0b", "photo0.png/maps", "x" * 300])
def test_an_impossible_texture_dir_is_an_error(shader, photo, export, tmp_path, folder):
    shader.set(base_color=shader.texture(photo()))
    with pytest.raises(southpaw.Error, match=r"not a file name|Cannot write .*\.png"):
        export(texture_dir=folder)
    assert [path.name for path in tmp_path.iterdir()] == ["photo0.png"]
