"""What per-pixel operations cost in a row, against each of them alone."""

from common import Kernels, Table, gpu_name
from rows.per_pixel import FIVE

from suites.gpu_pixel_types import variants


def run(setup):
    kernels, steps = Kernels(setup, "gpu"), FIVE.split()
    table = Table(f"{gpu_name()}, ms for one frame.", ["Frame", *(f"`--{step}`" for step in steps), "All five", "Against the dearest"])
    for name, image in variants(setup.frame):
        if setup.wants(name):
            *alone, together = (kernels.time(image, run, fetch=False)[0] for run in [*steps, FIVE])
            table.add(name, *(f"{ms:.3f}" for ms in [*alone, together]), f"{together / max(alone):.2f}")
    return table
