"""Installs what the tests need and runs them. Other arguments go to pytest."""

import argparse
import os
import sys

import hosts

CORPUS = hosts.ROOT.parent / "shared" / "corpus"
EXTRAS = ("preview", "cook", "cluster", "test", "lint")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    hosts.add_arguments(parser)
    parser.add_argument("--slow", action="store_true", help="include the tests marked slow")
    parser.add_argument("--coverage", action="store_true", help="report branch coverage")
    parser.add_argument("-m", metavar="MARKS", action="append", default=[], help="as in pytest")
    arguments, for_pytest = parser.parse_known_args()
    host = hosts.choose(arguments, EXTRAS)
    if arguments.coverage and host.blender:
        parser.error("--coverage needs the bpy wheel, not a Blender program")

    left_out = {
        "slow": not arguments.slow,
        "host": bool(host.blender),
        "extras": bool(host.blender),
        "corpus": not CORPUS.is_dir() and os.environ.get("CI") != "true",
    }
    marks = [f"({expression})" for expression in arguments.m]
    marks += [f"not {mark}" for mark, is_left_out in left_out.items() if is_left_out]
    if arguments.coverage:
        for_pytest += ["--cov", "--cov-report=term:skip-covered"]
    if host.blender:
        os.environ.setdefault("SOUTHPAW_BLENDER", host.blender)
    return host.run("pytest", "-m", " and ".join(marks), *for_pytest)


if __name__ == "__main__":
    sys.exit(main())
