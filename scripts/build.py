"""Builds the wheel, the extension zip, and a zip with the cook packages for each platform."""

from __future__ import annotations

import argparse
import json
import shutil
import sys
import tempfile
import zipfile
from dataclasses import dataclass
from pathlib import Path

import hosts

PYTHONS = ("3.11", "3.13")
"""Those of the supported Blenders. Blender installs the wheels that fit its own."""


@dataclass(frozen=True)
class Platform:
    wheel_tags: tuple[str, ...]
    packages: tuple[str, ...] = ("almeshopt", "ispc_texcomp")
    """Those of the cook extra that have a wheel there."""


PLATFORMS = {
    "linux-x64": Platform(("manylinux_2_28_x86_64", "manylinux2014_x86_64")),
    "windows-x64": Platform(("win_amd64",)),
    "windows-arm64": Platform(("win_arm64",), ("ispc_texcomp",)),
    "macos-arm64": Platform(("macosx_11_0_arm64",), ("ispc_texcomp",)),
    "macos-x64": Platform(("macosx_11_0_x86_64",), ("ispc_texcomp",)),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    hosts.add_arguments(parser)
    parser.add_argument("-o", "--output", type=Path, default=hosts.ROOT / "dist")
    parser.add_argument(
        "--platforms",
        nargs="*",
        choices=PLATFORMS,
        default=None,
        help="all by default; name none for the plain zip alone",
    )
    arguments = parser.parse_args()
    host = hosts.choose(arguments)
    platforms = PLATFORMS if arguments.platforms is None else arguments.platforms
    wheel = build_wheel(host, arguments.output.absolute())
    archives = [build_zip(host, wheel, platform) for platform in (None, *platforms)]
    print("\nBuilt:", wheel, *archives, sep="\n  ")


def build_wheel(host: hosts.Host, output: Path) -> Path:
    output.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as folder:
        host.pip("wheel", "--no-deps", "--ignore-requires-python", "--wheel-dir", folder, ".")
        return Path(shutil.copy(next(Path(folder).glob("*.whl")), output))


def build_zip(host: hosts.Host, wheel: Path, platform: str | None) -> Path:
    """Lays the extension out from the wheel, so that both hold the same files."""
    version = wheel.name.split("-")[1]
    label = f"-{platform.replace('-', '_')}" if platform else ""
    archive = wheel.with_name(f"southpaw-{version}{label}.zip")
    with tempfile.TemporaryDirectory(dir=wheel.parent) as folder, zipfile.ZipFile(wheel) as files:
        files.extractall(folder)
        source = Path(folder, "southpaw")
        for name in ("blender_manifest.toml", "LICENSE"):
            shutil.copy(hosts.ROOT / name, source)
        if platform:
            add_wheels(host, source, platform)
        extension(host, "build", "--source-dir", source, "--output-filepath", archive)
    extension(host, "validate", archive)
    return archive


def add_wheels(host: hosts.Host, source: Path, name: str) -> None:
    """Downloads one platform's cook packages and lists them in the manifest."""
    platform, folder = PLATFORMS[name], source / "wheels"
    options = ["--no-deps", "--only-binary=:all:", f"--dest={folder}"]
    options += [f"--platform={tag}" for tag in platform.wheel_tags]
    for version in PYTHONS:
        host.pip("download", *options, f"--python-version={version}", *platform.packages)
    wheels = [f"./wheels/{wheel.name}" for wheel in sorted(folder.iterdir())]
    manifest = source / "blender_manifest.toml"
    added = f"platforms = {json.dumps([name])}\nwheels = {json.dumps(wheels)}\n"
    manifest.write_text(added + manifest.read_text("utf-8"), "utf-8")


def extension(host: hosts.Host, command: str, *arguments: str | Path) -> None:
    if host.run("extension_command", command, *arguments):
        sys.exit(f"Blender's extension {command} failed, for the reason that it gave above.")


if __name__ == "__main__":
    try:
        main()
    except hosts.Unavailable as reason:
        sys.exit(str(reason))
