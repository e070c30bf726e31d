"""Each row of the GPU's table again, on a smaller frame and on other types of pixel."""

import numpy as np
from common import Kernels, Table

from suites.gpu_kernels import all_rows


def variants(frame):
    """The first is the measure of the others. Wider pixels get fewer rows, and so the same bytes."""
    yield "RGB8", frame
    yield "1920x1080", frame[:1080, :1920].copy()
    yield "RGBA8", np.dstack([frame, frame[..., 1] | 128])[:3000]
    yield "16-bit", frame[:2000] * np.uint16(257)
    yield "Float", frame[:1000] / np.float32(255)


def run(setup):
    kernels, rows = Kernels(setup, "gpu"), [row for row in all_rows() if row.varied and setup.wants(row.name)]
    table = Table("ms for one frame, and in brackets the time for each byte against RGB8 at 6000x4000.", ["Operation"])
    cells, measures = {row.name: [] for row in rows}, {}
    for name, image in variants(setup.frame):
        table.columns.append(name)
        for row in rows:
            try:
                ms, _ = kernels.time(image, row.steps, row.settings, fetch=False)
                ratio = ms / image.nbytes / measures.setdefault(row.name, ms / image.nbytes)
                cells[row.name].append(f"{ms:.3f} ({ratio:.1f})")
            except RuntimeError as error:
                table.problems.append(f"{row.name}, {name}: {error}")
    for name, times in cells.items():
        table.add(name, *times)
    return table
