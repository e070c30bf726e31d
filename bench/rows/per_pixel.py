"""Tone, colour and depth."""

import tempfile
from ctypes import c_float, c_int, c_void_p

import numpy as np
import torch
from gpu_peers import Peer, Row, cv_cuda, npp, npp_function, plane, scratch, size
from vips_operations import LUMA, hue_matrix

GREATER_OR_EQUAL = 3
SATURATE = [[1.3 * (row == column) - 0.3 * LUMA[column] for column in range(3)] for row in range(3)]
FIVE = "brightness=1.1 contrast=1.1 saturation=1.3 hue=20 gamma=1.2"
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


def matrix(name, steps, rows):
    """NPP truncates where warpix rounds."""
    on_gpu = torch.tensor([[*row, 0] for row in rows], device="cuda")
    return Row(name, steps, [npp(twist(rows), limit=0.6), cv_cuda(lambda cv, x: cv.color_twist(x, cv.as_tensor(on_gpu, "HW")))])


def gray(source, _, out):
    npp_function("ColorToGray_8u_C3C1R")(*plane(source), *plane(out), size(source), (c_float * 3)(*LUMA))


def invert(source, _, out):
    npp_function("Not_8u_C3R")(*plane(source), *plane(out), size(source))


def graded_cube(side=18):
    """A film-like grade as a .cube file, and as NPP's words. Its points lie on whole levels, as NPP's must."""
    points = np.stack(np.meshgrid(*[np.linspace(0, 1, side)] * 3, indexing="ij")[::-1], axis=-1).reshape(-1, 3)
    mixed = 0.7 * points + 0.3 * (points @ LUMA)[:, None] ** [0.8, 1, 1.3]
    levels = (255 * mixed**2 * (3 - 2 * mixed)).round()
    file = tempfile.NamedTemporaryFile("w", suffix=".cube")
    np.savetxt(file, levels / 255, "%.6f", header=f"LUT_3D_SIZE {side}", comments="")
    file.flush()
    words = torch.tensor(np.pad(levels, [(0, 0), (0, 1)]), dtype=torch.uint8, device="cuda")
    steps = np.linspace(0, 255, side).round().astype(np.uint8)

    # NPP's table takes four channels alone.
    def call(source, _, out, keep=file):
        wide, looked_up = (scratch(name, source.numel() // 3 * 4).view(*source.shape[:2], 4) for name in "ab")
        inputs, sides = (c_void_p * 3)(*[steps.ctypes.data] * 3), (c_int * 3)(side, side, side)
        npp_function("SwapChannels_8u_C3C4R")(*plane(source), *plane(wide), size(source), (c_int * 4)(0, 1, 2, 3), 255)
        npp_function("LUT_Trilinear_8u_C4R")(*plane(wide), *plane(looked_up), size(source), words, inputs, sides)
        npp_function("SwapChannels_8u_C4C3R")(*plane(looked_up), *plane(out), size(source), (c_int * 3)(0, 1, 2))

    return Row(f"3D table, {side} points", f"lut={file.name}", [npp(call, limit=1)])


def to_float(frames):
    results = torch.empty_like(frames, dtype=torch.float32)

    def run():
        for source, out in zip(frames, results):
            npp_function("Scale_8u32f_C3R")(*plane(source), *plane(out), size(source), c_float(0), c_float(1))
        return results

    return run


def line(name, steps, slope, offset):
    peers = [npp(palette(lambda level: level * slope + offset)), cv_cuda(lambda cv, x: cv.convertto(x, cv.Type.U8, slope, 255 * offset))]
    return Row(name, steps, peers)


def threshold(source, spare, out):
    luma = spare.view(-1, *out.shape[1:])[: len(out)]
    gray(source, None, luma)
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
    Row("Gamma", "gamma=2.2", [npp(palette(lambda level: level ** (1 / 2.2))), cv_cuda(lambda cv, x: cv.gamma_contrast(x, 1 / 2.2))]),
    Row("Invert", "invert=", [npp(invert, limit=0), cv_cuda(lambda cv, x: cv.invert(x), limit=0)]),
    matrix("Colour matrix", "saturation=1.3", SATURATE),
    matrix("Hue", "hue=20", hue_matrix(20)),
    # CV-CUDA's grey has Rec. 601's weights.
    Row("Grey", "gray=", [npp(gray, (4000, 6000, 1), limit=0.6), cv_cuda(lambda cv, x: cv.cvtcolor(x, cv.ColorConversion.RGB2GRAY), limit=8)]),
    Row("Threshold", "threshold=0.5", [npp(threshold, (4000, 6000, 1), limit=1)]),
    Row("Flatten, RGBA8", "flatten=", [npp(flatten, (4000, 6000, 3), limit=0.6)], ("--background=black",), source=with_alpha, varied=False),
    Row("Five per-pixel operations", FIVE, []),
    graded_cube(),
    graded_cube(52),
    Row("To Display P3", "to-profile=", [to_display_p3()]),
    Row("To 16-bit", "depth=16", [cv_cuda(lambda cv, x: cv.convertto(x, cv.Type.U16, 257), limit=0)]),
    Row("To float", "depth=32", [Peer("NPP", to_float), cv_cuda(lambda cv, x: cv.convertto(x, cv.Type.F32, 1 / 255), parts=2)]),
]
