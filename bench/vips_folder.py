"""A folder job in libvips, one process for each core: vips_folder.py IN OUT FILES LONGER_SIDE SUFFIX [OPERATION].

A side of 0 keeps the size. SUFFIX is the extension with libvips's options, such as `.jpg[Q=85]`.
It prints the job's seconds by the clock and of CPU time, without the start of Python and of libvips.
"""

import multiprocessing
import os
import sys
import time
from pathlib import Path

from vips_operations import OPERATIONS

source, target, count, side, suffix = *map(Path, sys.argv[1:3]), *map(int, sys.argv[3:5]), sys.argv[5]
operation = OPERATIONS[sys.argv[6]] if sys.argv[6:] else None
paths = sorted(source.iterdir())[:count]
processes = min(os.cpu_count(), len(paths))
os.environ["VIPS_CONCURRENCY"] = str(os.cpu_count() // processes)


def start():
    global pyvips
    import pyvips

    pyvips.cache_set_max(0)
    started.wait()


def convert(path):
    before = time.process_time()
    if side:
        image = pyvips.Image.thumbnail(str(path), side)
    elif not operation:
        image = pyvips.Image.new_from_file(str(path), access="sequential")
    else:
        access = {"access": "sequential"} if operation.streams else {"memory": True}
        image = operation.vips(pyvips, pyvips.Image.new_from_file(str(path), **access))
    image.write_to_file(str(target / path.stem) + suffix)
    return time.process_time() - before


target.mkdir(exist_ok=True)
context = multiprocessing.get_context("fork")
started = context.Barrier(processes + 1)
with context.Pool(processes, start) as pool:
    started.wait()
    before = time.perf_counter()
    cpu_seconds = sum(pool.map(convert, paths, chunksize=1 + len(paths) // 1000))
    print(time.perf_counter() - before, cpu_seconds)
