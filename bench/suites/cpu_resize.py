"""Resampling on one core, beside fast_image_resize, and checked against Pillow."""

import numpy as np
from common import Kernels, Table, processor
from PIL import Image


def run(setup):
    table = Table(
        f"One core of {processor()}, ms for one 6000x4000 RGB8 frame.",
        ["Lanczos3 to", "warpix", "fast_image_resize", "Speed-up", "Mean difference", "From Pillow"],
    )
    kernels = Kernels(setup, "cpu", RAYON_NUM_THREADS="1")
    for width in filter(lambda width: setup.wants(str(width)), [3000, 1601, 1500, 384, 46]):
        ours, result = kernels.time(setup.frame, f"resize={width}x")
        theirs, expected = kernels.time(setup.frame, f"resize={width}x", fast_image_resize=True)
        pillow = np.asarray(Image.fromarray(setup.frame).resize(result.shape[1::-1], Image.LANCZOS))
        name = f"{width}x{len(result)}"
        differences = (table.difference(name, result, other, 0.5) for other in (expected, pillow))
        table.add(name, f"{ours:.1f}", f"{theirs:.1f}", f"{theirs / ours:.1f}x", *differences)
    return table
