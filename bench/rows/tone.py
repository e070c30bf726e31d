"""Tone and colour, histograms and overlays."""

from ctypes import c_float, c_int

import torch
from gpu_peers import Peer, Row, cv_cuda, npp, npp_function, plane, size

LUMA = [0.2126, 0.7152, 0.0722]
SATURATE = [[1.3 * (row == column) - 0.3 * LUMA[column] for column in range(3)] + [0] for row in range(3)]
FIVE = "brightness=1.1 contrast=1.1 saturation=1.3 hue=20 gamma=1.2"


def twist(source, _, out):
    matrix = (c_float * 12)(*sum(SATURATE, []))
    npp_function("ColorTwist32f_8u_C3R")(*plane(source), *plane(out), size(source), matrix)


def cv_twist(frames):
    import cvcuda

    tensor, matrix = cvcuda.as_tensor(frames, "NHWC"), cvcuda.as_tensor(torch.tensor(SATURATE, device="cuda"), "HW")
    return lambda: cvcuda.color_twist(tensor, matrix)


def gamma_table():
    """NPP's quickest way to any curve is a palette of 256 levels for each channel."""
    from ctypes import c_void_p

    levels = (torch.linspace(0, 1, 256, device="cuda") ** (1 / 2.2) * 255).round().to(torch.uint8)
    tables = (c_void_p * 3)(*[levels.data_ptr()] * 3)

    def call(source, _, out, keep=levels):
        npp_function("LUTPalette_8u_C3R")(*plane(source), *plane(out), size(source), tables, c_int(8))

    return call


def gray(source, _, out):
    npp_function("ColorToGray_8u_C3C1R")(*plane(source), *plane(out), size(source), (c_float * 3)(*LUMA))


def invert(source, _, out):
    npp_function("Not_8u_C3R")(*plane(source), *plane(out), size(source))


def to_float(frames):
    import cvcuda

    tensor = cvcuda.as_tensor(frames, "NHWC")
    return lambda: cvcuda.convertto(tensor, cvcuda.Type.F32, scale=1 / 255)


ROWS = [
    # NPP truncates where warpix rounds.
    Row("Colour matrix", "saturation=1.3", [npp(twist, limit=0.6), Peer("CV-CUDA", cv_twist)]),
    Row("Gamma", "gamma=2.2", [npp(gamma_table())]),
    Row("Invert", "invert=", [npp(invert, limit=0)]),
    Row("Grey", "gray=", [npp(gray, (4000, 6000, 1), limit=0.6)]),
    Row("Five per-pixel operations", FIVE, []),
    Row("To float", "depth=32", [Peer("CV-CUDA", to_float)]),
    Row("Auto-level", "auto-level=", []),
    # CV-CUDA equalizes each channel by itself, which shifts colours. warpix equalizes luma.
    Row("Equalize", "equalize=", [cv_cuda(lambda cv, x: cv.histogrameq(x, cv.Type.U8), limit=255)]),
    Row("CLAHE", "clahe=2", []),
    Row("Overlay of 1000x1000", "overlay=1000", []),
    Row("Statistics", "stats=", []),
    Row("Comparison", "compare=", []),
]
