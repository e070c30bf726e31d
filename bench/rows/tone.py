"""Tone and colour, histograms and overlays."""

from ctypes import c_float, c_int, c_void_p
from functools import cache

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
    levels = (torch.linspace(0, 1, 256, device="cuda") ** (1 / 2.2) * 255).round().to(torch.uint8)
    tables = (c_void_p * 3)(*[levels.data_ptr()] * 3)

    def call(source, _, out, keep=levels):
        npp_function("LUTPalette_8u_C3R")(*plane(source), *plane(out), size(source), tables, c_int(8))

    return call


def gray(source, _, out):
    npp_function("ColorToGray_8u_C3C1R")(*plane(source), *plane(out), size(source), (c_float * 3)(*LUMA))


def invert(source, _, out):
    npp_function("Not_8u_C3R")(*plane(source), *plane(out), size(source))


def clahe(frames):
    import cvcuda

    tensor = cvcuda.as_tensor(frames[..., 1:2].contiguous(), "NHWC")
    return lambda: cvcuda.clahe(tensor, 2.0, (8, 8))


@cache
def scratch(name, length=256):
    """Memory that NPP works in or leaves a few numbers in. Its bytes start as mid-grey."""
    return torch.full((length,), 128, dtype=torch.uint8, device="cuda")


def work():
    """More than any of these functions asks for."""
    return scratch("work", 1 << 32)


def extremes(source):
    found = scratch("extremes")
    npp_function("MinMax_8u_C3R")(*plane(source), size(source), found, found[3:], work())
    return found[:6]


def auto_level(source, _, out):
    found = extremes(source).tolist()
    slope = 255 / (max(found) - min(found))
    rows = [[slope * (row == column) for column in range(3)] + [-slope * min(found)] for row in range(3)]
    npp_function("ColorTwist32f_8u_C3R")(*plane(source), *plane(out), size(source), (c_float * 12)(*sum(rows, [])))


def overlay(source, _, out):
    """A copy, and then a blend of the middle with a grey square."""
    npp_function("Copy_8u_C3R")(*plane(source), *plane(out), size(source))
    below, middle = source[1500:2500, 2500:3500], out[1500:2500, 2500:3500]
    layer, over = scratch("layer", 3_000_000).view(1000, 1000, 3), c_int(0)
    npp_function("AlphaCompC_8u_C3R")(*plane(layer), 128, *plane(below), 255, *plane(middle), size(layer), over)


def statistics(source, *_):
    found = scratch("moments")
    extremes(source)
    for channel in (1, 2, 3):
        npp_function("Mean_StdDev_8u_C3CR")(*plane(source), size(source), channel, work(), found, found[8:])
    found.cpu()


def comparison(source, *_):
    found = scratch("measures")
    for measure in ("PSNR", "SSIM"):
        npp_function(f"{measure}_8u_C3R")(*plane(source), *plane(source), size(source), found, work())
    found.cpu()


def black(image):
    return image * 0


ROWS = [
    # NPP truncates where warpix rounds.
    Row("Colour matrix", "saturation=1.3", [npp(twist, limit=0.6), Peer("CV-CUDA", cv_twist)]),
    Row("Gamma", "gamma=2.2", [npp(gamma_table())]),
    Row("Invert", "invert=", [npp(invert, limit=0)]),
    Row("Grey", "gray=", [npp(gray, (4000, 6000, 1), limit=0.6)]),
    Row("Five per-pixel operations", FIVE, []),
    Row("To float", "depth=32", []),
    Row("Auto-level", "auto-level=", [npp(auto_level, limit=0.6)]),
    # CV-CUDA equalizes each channel by itself, which shifts colours. warpix equalizes luma.
    Row("Equalize", "equalize=", [cv_cuda(lambda cv, x: cv.histogrameq(x, cv.Type.U8), limit=255)]),
    # CV-CUDA's CLAHE takes grey alone, so it gets the green channel: a third of the bytes.
    Row("CLAHE", "clahe=2", [Peer("CV-CUDA", clahe, limit=255, align=lambda image: image.repeat(3, axis=2))]),
    Row("Overlay of 1000x1000", "overlay=1000", [npp(overlay)]),
    # A measurement's result is a black pixel on both sides: the tests check the figures.
    Row("Statistics", "stats=", [npp(statistics, (1, 1, 1), align=black)]),
    Row("PSNR and SSIM", "compare=", [npp(comparison, (1, 1, 1), align=black)]),
]
