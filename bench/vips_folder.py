"""A folder job in libvips, one process for each core: vips_folder.py IN OUT LONGER_SIDE SUFFIX.

A side of 0 keeps the size. SUFFIX is the extension with libvips's options, such as `.jpg[Q=85]`.
"""

import multiprocessing
import os
import sys
from pathlib import Path

os.environ["VIPS_CONCURRENCY"] = "1"
source, target, side, suffix = Path(sys.argv[1]), Path(sys.argv[2]), int(sys.argv[3]), sys.argv[4]


def convert(path):
    import pyvips

    pyvips.cache_set_max(0)
    if side:
        image = pyvips.Image.thumbnail(str(path), side)
    else:
        image = pyvips.Image.new_from_file(str(path), access="sequential")
    image.write_to_file(str(target / path.stem) + suffix)


target.mkdir(exist_ok=True)
with multiprocessing.get_context("fork").Pool() as pool:
    pool.map(convert, sorted(source.iterdir()), chunksize=2)
