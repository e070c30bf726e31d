"""The rest of the per-pixel operations, each as the NPP call that is quickest for it."""

from ctypes import c_float, c_int, c_void_p

import numpy as np
import torch
from gpu_peers import Row, cv_cuda, npp, npp_function, plane, size
from vips_operations import LUMA, hue_matrix

GREATER_OR_EQUAL = 3
SRGB_TO_P3 = [[0.822462, 0.177538, 0], [0.033194, 0.966806, 0], [0.017083, 0.072397, 0.910520]]


def palette(function):
    """NPP's quickest way to any curve is 256 levels for each channel."""
    levels = (function(torch.linspace(0, 1, 256, device="cuda")).clamp(0, 1) * 255).round().to(torch.uint8)
    tables = (c_void_p * 3)(*[levels.data_ptr()] * 3)

    def call(source, _, out, keep=levels):
        npp_function("LUTPalette_8u_C3R")(*plane(source), *plane(out), size(source), tables, c_int(8))

    return call


def twist(rows):
    matrix = (c_float * 12)(*np.pad(rows, [(0, 0), (0, 1)]).flat)
    return lambda source, _, out: npp_function("ColorTwist32f_8u_C3R")(*plane(source), *plane(out), size(source), matrix)


def line(name, steps, slope, offset):
    peers = [npp(palette(lambda level: level * slope + offset)), cv_cuda(lambda cv, x: cv.convertto(x, cv.Type.U8, slope, 255 * offset))]
    return Row(name, steps, peers)


def threshold(source, spare, out):
    luma = spare.view(-1, *out.shape[1:])[: len(out)]
    npp_function("ColorToGray_8u_C3C1R")(*plane(source), *plane(luma), size(source), (c_float * 3)(*LUMA))
    npp_function("CompareC_8u_C1R")(*plane(luma), 128, *plane(out), size(source), GREATER_OR_EQUAL)


def with_alpha(frame):
    return np.dstack([frame, frame[::-1, :, 1]])


def flatten(source, spare, out):
    """On black, which is NPP's easiest case."""
    npp_function("AlphaPremul_8u_AC4R")(*plane(source), *plane(spare), size(source))
    npp_function("SwapChannels_8u_C4C3R")(*plane(spare), *plane(out), size(source), (c_int * 3)(0, 1, 2))


def to_display_p3():
    """Linear light is held in 8 bits, which is NPP's quickest and costs it precision in the shadows."""
    to_linear = palette(lambda v: torch.where(v > 0.04045, ((v + 0.055) / 1.055) ** 2.4, v / 12.92))
    to_stored = palette(lambda v: torch.where(v > 0.0031308, 1.055 * v ** (1 / 2.4) - 0.055, v * 12.92))
    mix = twist(SRGB_TO_P3)

    def call(source, spare, out):
        to_linear(source, None, out)
        mix(out, None, spare)
        to_stored(spare, None, out)

    return npp(call, limit=4)


ROWS = [
    line("Brightness", "brightness=1.2", 1.2, 0),
    line("Contrast", "contrast=1.2", 1.2, -0.1),
    line("Levels", "levels=0.1,0.9", 1.25, -0.125),
    # NPP truncates where warpix rounds.
    Row("Hue", "hue=20", [npp(twist(hue_matrix(20)), limit=0.6)]),
    Row("Threshold", "threshold=0.5", [npp(threshold, (4000, 6000, 1), limit=1)]),
    Row("Flatten, RGBA8", "flatten=", [npp(flatten, (4000, 6000, 3), limit=0.6)], ("--background=black",), source=with_alpha, varied=False),
    Row("To Display P3", "to-profile=", [to_display_p3()]),
    Row("To 16-bit", "depth=16", [cv_cuda(lambda cv, x: cv.convertto(x, cv.Type.U16, 257), limit=0)]),
]
