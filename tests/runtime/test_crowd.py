"""examples/crowd.c agrees with the Python reader on every platform, within its instructions."""

import re

import numpy as np
import pytest

import southpaw
from support.documents import rigs
from support.format import encoded, matrix
from support.header import HEADER, build
from support.project import ROOT, need, need_program, run

pytestmark = pytest.mark.host

CROWD = HEADER.parent / "examples" / "crowd.c"
ROBOT = ROOT.parent / "shared/corpus/godot-tps-demo/enemies/red_robot/model/red_robot.blend"
ARGUMENTS = ["crowd.paw", "Hero", "A", "B", "40", "7"]

WASI = """
import { readFileSync } from "node:fs";
import { WASI } from "node:wasi";
const wasi = new WASI({ version: "preview1", args: process.argv.slice(2), preopens: { ".": "." } });
const imports = { wasi_snapshot_preview1: wasi.wasiImport };
wasi.start((await WebAssembly.instantiate(readFileSync(process.argv[2]), imports)).instance);
"""


def checksum(scene, top, clip_a, clip_b, count, frames):
    """Returns what the example should print, and the size of the numbers that it sums."""
    rig, clips, matrices = scene.rig(top), (scene.clip(clip_a), scene.clip(clip_b)), []
    skinned = [node for node in sorted(rig.nodes, key=lambda node: node.depth) if node.skin]
    sets = {node if node.skin.floating else node.skin: node for node in skinned}
    for character in range(int(count)):
        a, b = (clip.time((int(frames) - 1) / 60 + character * 0.37, loop=True) for clip in clips)
        pose = rig.pose(clips[0], a).layer(clips[1], b, (character % 7 + 1) / 8)
        pose = pose.placed(matrix((character % 32, 0, character // 32)))
        matrices += [pose.skinning_matrices(node).ravel() for node in sets.values()]
    numbers = np.concatenate(matrices)
    terms = numbers * (np.arange(len(numbers)) % 17 + 1)
    return pytest.approx(terms.sum(), abs=1e-5 * np.linalg.norm(terms))


@pytest.fixture(scope="module")
def level():
    data = encoded(rigs.document(seed=4, bones=30))
    return data, checksum(southpaw.load(data), *ARGUMENTS[1:])


@pytest.fixture
def agrees(level, tmp_path):
    """Tells whether a command prints the Python reader's checksum."""
    (tmp_path / ARGUMENTS[0]).write_bytes(level[0])
    return lambda *command: float(run([*command, *ARGUMENTS], tmp_path)) == level[1]


def test_the_checksum_is_the_python_readers(agrees, tmp_path):
    assert agrees(build("gcc -std=c99", tmp_path / "crowd", source=CROWD))


@pytest.mark.slow
def test_arm_agrees(agrees, tmp_path):
    program = build("aarch64-linux-gnu-gcc", tmp_path / "crowd", "-O1", "-static", source=CROWD)
    assert agrees(need_program("qemu-aarch64"), program)


@pytest.mark.slow
@pytest.mark.parametrize("simd", ["-mno-simd128", "-msimd128"])
def test_webassembly_agrees(agrees, tmp_path, simd):
    need_program("wasm-ld")
    program = build("clang --target=wasm32-wasi", tmp_path / "crowd.wasm", simd, source=CROWD)
    (tmp_path / "wasi.mjs").write_text(WASI)
    assert agrees(need_program("node"), "--no-warnings", "wasi.mjs", program)


def build_as_msvc(folder, processor, *flags):
    """Clang then defines _MSC_VER and not __GNUC__. Microsoft's C library is only declared."""
    maths = [f"double {name}(double);" for name in ("cos", "fabs", "floor", "sin", "sqrt", "tan")]
    maths += [f"double {name}(double, double);" for name in ("copysign", "fmax", "fmin")]
    maths += ["float sqrtf(float);", "#define HUGE_VALF __builtin_inff()"]
    (folder / "math.h").write_text("\n".join([*maths, "#define HUGE_VAL __builtin_inf()\n"]))
    (folder / "string.h").write_text(
        "void *memcpy(void *, const void *, size_t), *memmove(void *, const void *, size_t);"
        "void *memset(void *, int, size_t); int memcmp(const void *, const void *, size_t);"
        "int strcmp(const char *, const char *); size_t strlen(const char *);\n"
    )
    command = f"clang --target={processor}-pc-windows-msvc -fms-compatibility -ffreestanding"
    flags = ["-c", f"-I{folder}", "-Wvla", "-Wgnu", "-Wno-language-extension-token", *flags]
    return build(
        command, folder / f"{processor}.obj", *flags, source=CROWD.parents[1] / "southpaw.c"
    )


@pytest.mark.slow
@pytest.mark.parametrize("processor", ["i686", "aarch64"])
def test_it_builds_by_msvcs_rules(tmp_path, processor):
    assert build_as_msvc(tmp_path, processor).stat().st_size


@pytest.mark.slow
def test_a_build_by_msvcs_rules_agrees(agrees, tmp_path):
    """LLVM's code is finished for this machine, which works as no struct is passed by value."""
    code = build_as_msvc(tmp_path, "x86_64", "-emit-llvm").rename(tmp_path / "library.bc")
    flags = ["-DSOUTHPAW_IMPLEMENTED", "-Wno-override-module", "-no-pie", code]
    assert agrees(build("clang", tmp_path / "crowd", *flags, source=CROWD))


def instructions(program, folder, *arguments):
    """Returns those of one character in one frame."""
    counts = []
    for frames in ("1", "41"):
        command = [need_program("valgrind"), "--tool=callgrind", program, *arguments, "10", frames]
        counts.append(int(re.search(r"Collected : (\d+)", run(command, folder))[1]))
    return (counts[1] - counts[0]) / 400


@pytest.fixture(scope="module")
def optimized(tmp_path_factory):
    return build("gcc", tmp_path_factory.mktemp("crowd") / "crowd", "-O2", source=CROWD)


@pytest.mark.slow
def test_a_character_costs_the_same_in_a_large_level(optimized, tmp_path):
    counts = []
    for bystanders in (0, 5000):
        (tmp_path / "crowd.paw").write_bytes(encoded(rigs.document(4, 30, bystanders)))
        counts.append(instructions(optimized, tmp_path, *ARGUMENTS[:4]))
    assert counts[1] == pytest.approx(counts[0], rel=0.1)


@pytest.mark.slow
@pytest.mark.corpus
def test_a_real_character_takes_at_most_13700_instructions(optimized, tmp_path):
    import bpy

    need(ROBOT.exists(), f"the corpus file {ROBOT}")
    bpy.ops.wm.open_mainfile(filepath=str(ROBOT))
    southpaw.export(tmp_path / "robot.paw", bones="deform", bake="none")
    scene = southpaw.load(tmp_path / "robot.paw")
    busiest = sorted(scene.clips, key=lambda clip: len(clip.tracks))[-2:]
    arguments = ["robot.paw", "Armature", *(clip.name for clip in busiest)]
    assert float(run([optimized, *arguments, "9", "5"], tmp_path)) == checksum(
        scene, *arguments[1:], 9, 5
    )
    assert instructions(optimized, tmp_path, *arguments) <= 13_700
