"""Each operation through the library, from an image in memory to another, beside libvips on all cores."""

import os
import time

import numpy as np
import pyvips
from common import Kernels, Table, draw_logo, processor, same_size
from vips_operations import OPERATIONS

SIZES = [(64, 64), (2048, 1536)]
SETTINGS = {"filter", "linear", "gravity"}


def time_warpix(kernels, image, flags):
    flags = [flag.strip().replace(" ", "=") for flag in flags.split("--")[1:]]
    settings = [flag for flag in flags if flag.partition("=")[0] in SETTINGS]
    steps = " ".join(flag for flag in flags if flag not in settings)
    return kernels.time(image, steps, [f"--{flag}" for flag in settings], library=True)


def time_libvips(image, operation):
    """The least of up to nine runs, in a third of a second."""
    source, times = pyvips.Image.new_from_array(image, interpretation="srgb"), []
    while len(times) < 9 and sum(times) < 0.3:
        start = time.perf_counter()
        result = operation.vips(pyvips, source).numpy()
        times.append(time.perf_counter() - start)
    return min(times) * 1e3, np.atleast_3d(result)


def run_library(setup, device):
    draw_logo()
    pyvips.cache_set_max(0)
    columns = [cell for width, height in SIZES for cell in (f"{width}x{height}", "Speed-up")]
    caption = f"{os.cpu_count()} cores of {processor()}, ms for one RGB8 image, and the gain over libvips."
    table, kernels = Table(caption, ["Operation", *columns, "Mean difference"]), Kernels(setup, device)
    images = [setup.mosaic(*size) for size in SIZES]
    for name in filter(setup.wants, OPERATIONS):
        operation, cells = OPERATIONS[name], []
        for image in images:
            ours, result = time_warpix(kernels, image, operation.flags)
            theirs, expected = time_libvips(image, operation)
            cells += [f"{ours:.3f}" if ours < 1 else f"{ours:.1f}", f"{theirs / ours:.1f}x"]
        table.add(name, *cells, table.difference(name, *same_size(result, expected), 2 * operation.limit))
    return table.worst_first("Speed-up")
