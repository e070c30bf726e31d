"""Each row of the GPU's table again, on a smaller frame and on other types of pixel."""

import re

import numpy as np
from common import Kernels, Table, gpu_name

from suites.gpu_kernels import all_rows


def variants(frame):
    """The first is the measure of the others. Wider pixels get fewer rows, and so the same bytes."""
    yield "RGB8", frame
    yield "1920x1080", frame[:1080, :1920].copy()
    yield "RGBA8", np.dstack([frame, frame[..., 1] | 128])[:3000]
    yield "16-bit", frame[:2000] * np.uint16(257)
    yield "Float", frame[:1000] / np.float32(255)


def in_proportion(steps, image):
    """Sizes in `steps` are for 6000x4000."""
    scales = image.shape[1] / 6000, image.shape[0] / 4000

    def scaled(match):
        sides = (side and str(round(int(side) * scale)) for side, scale in zip(match[2].split("x"), scales))
        return match[1] + "x".join(sides)

    return re.sub(r"(resize=|cover=|stretch=|pad=|overlay=)([\dx]+)", scaled, steps)


def run(setup):
    kernels, rows = Kernels(setup, "gpu"), [row for row in all_rows() if row.varied and setup.wants(row.name)]
    table = Table(f"{gpu_name()}, ms for one frame, and in brackets the time for each byte against RGB8 at 6000x4000.", ["Operation"])
    cells, measures = {row.name: [] for row in rows}, {}

    def time(image, row):
        return kernels.time(image, in_proportion(row.steps, image), row.settings, fetch=False)[0]

    tiny = setup.frame[:64, :96].copy()
    launches = {row.name: time(tiny, row) for row in rows}
    for name, image in variants(setup.frame):
        table.columns.append(name)
        for row in rows:
            ms = time(image, row)
            each = (ms - launches[row.name] * (image.nbytes < setup.frame.nbytes)) / image.nbytes
            cells[row.name].append(f"{ms:.3f} ({max(0, each / measures.setdefault(row.name, each)):.1f})")
    table.columns.append("96x64")
    for name, times in cells.items():
        table.add(name, *times, f"{launches[name]:.3f}")
    return table
