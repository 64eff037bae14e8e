"""Rebuilds runtime/js/generated from southpaw.h and the schema. Run it after changing either.

Building needs Debian's clang, lld, wasi-libc and libclang-rt-dev-wasm32. With --check it needs
none of them: the module records a hash of its sources, so the compiler's version does not matter.
"""

import argparse
import base64
import hashlib
import re
import subprocess
import sys
import tempfile
import textwrap
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(ROOT / "addon"))

from generators import javascript  # noqa: E402

_FLAGS = ["--target=wasm32-wasi", "-std=c99", "-Os", "-msimd128", "-nostartfiles"]
_FLAGS += ["-Wall", "-Wextra", "-Werror", "-Wl,--no-entry,--strip-all,--stack-first"]
_NOTICE = "// Made by scripts/build_js.py. MIT licence.\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="change nothing; fail if out of date")
    parser.add_argument("--runtime", type=Path, default=ROOT / "runtime", help="its folder")
    arguments = parser.parse_args()
    folder = arguments.runtime / "js" / "generated"
    texts = {
        "schema.js": f"{_NOTICE}\n{javascript.layouts()}",
        "schema.d.ts": f"{_NOTICE}\n{javascript.declarations()}",
        "wasm.js": f"{_NOTICE}// The SHA-256 of its sources is {_hash(arguments.runtime)}.\n",
    }
    if arguments.check:
        for name, text in texts.items():
            if not (folder / name).read_text("utf-8").startswith(text):
                sys.exit(f"runtime/js/generated/{name} is stale. Run scripts/build_js.py.")
        return
    lines = textwrap.wrap(base64.b64encode(_compile(arguments.runtime)).decode(), 100)
    texts["wasm.js"] += "\nexport const WASM = `\n" + "\n".join(lines) + "`;\n"
    for name, text in texts.items():
        (folder / name).write_text(text, "utf-8", newline="\n")


def _flags(runtime: Path) -> list[str]:
    """The module exports the functions that the JavaScript names, and all those of glue.c."""
    scripts = "".join(path.read_text("utf-8") for path in runtime.glob("js/*.js"))
    glue = (runtime / "js" / "glue.c").read_text("utf-8")
    names = re.findall(r"\bheader\.(paw_\w+|calloc|free)", scripts) + re.findall(r"glue_\w+", glue)
    return [*_FLAGS, *(f"-Wl,--export={name}" for name in sorted(set(names)))]


def _hash(runtime: Path) -> str:
    sources = [(runtime / name).read_text("utf-8") for name in ("southpaw.h", "js/glue.c")]
    return hashlib.sha256("\n".join([*sources, *_flags(runtime)]).encode()).hexdigest()


def _compile(runtime: Path) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        module = Path(folder, "southpaw.wasm")
        source = runtime / "js" / "glue.c"
        subprocess.check_call(["clang", *_flags(runtime), f"-I{runtime}", source, "-o", module])
        return module.read_bytes()


if __name__ == "__main__":
    main()
