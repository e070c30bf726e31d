#!/usr/bin/env python3
"""Times warpix beside its peers, checks that their outputs agree, and writes the tables of the docs.

Each file in suites/ is one table. It has `run(setup)`, which returns a `Table`.
"""

import argparse
import contextlib
import importlib
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from common import Setup

ROOT = Path(__file__).resolve().parent.parent
SUITES = sorted(path.stem for path in (ROOT / "bench/suites").glob("*.py"))


def usable_suites():
    return [name for name in SUITES if shutil.which("nvidia-smi") or not name.startswith("gpu_")]


def replace_table(page, name, table):
    """A table stands between `<!-- NAME -->` and `<!-- end -->`."""
    marked = f"<!-- {name} -->\n{table}\n<!-- end -->"
    text, count = re.subn(f"<!-- {name} -->.*?<!-- end -->", lambda _: marked, page.read_text(), flags=re.S)
    page.write_text(text if count else f"{text}\n{marked}\n")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", type=Path, help="a folder with camera JPEGs of 12 MP or more")
    parser.add_argument("--suites", nargs="+", choices=SUITES, default=usable_suites(), help="[default: all that this machine can run]")
    parser.add_argument("--only", default="", help="run only the rows that match this pattern, and write no docs")
    parser.add_argument("--binaries", type=Path, help="use the programs in this folder, instead of building them")
    parser.add_argument("--page", type=Path, default=ROOT / "docs/benchmarks.md", help="the page to write the tables into")
    arguments = parser.parse_args()

    if not arguments.binaries:
        subprocess.run([ROOT / "x", "build", "--release", "-p", "warpix", "-p", "warpix-bench", "-p", "bench-toolkit"], check=True)
    binaries = (arguments.binaries or ROOT / "target/release").resolve()
    photos = arguments.photos.resolve()

    agreed = True
    for name in arguments.suites:
        with tempfile.TemporaryDirectory(dir="/dev/shm") as scratch, contextlib.chdir(scratch):
            setup = Setup(photos, binaries, Path(scratch), re.compile(arguments.only))
            table = importlib.import_module(f"suites.{name}").run(setup)
        print(f"\n{table}\n", flush=True)
        agreed &= not table.problems
        if not table.problems and not arguments.only:
            replace_table(arguments.page, name, table)
    return 0 if agreed else 1


if __name__ == "__main__":
    sys.exit(main())
