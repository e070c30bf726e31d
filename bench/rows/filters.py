"""Filters and geometry."""

import math
from ctypes import byref, c_double, c_float, c_uint

import numpy as np
import torch
from gpu_peers import Pair, Rect, Row, cv_cuda, npp, npp_function, plane, size

# NPP's constants.
REPLICATE, LINEAR, CUBIC, MASK_5X5 = 2, 2, 4, 201


def bordered(name, *arguments, **options):
    """An NPP filter that repeats the edge pixel."""
    return npp(lambda source, _, out: filtered(name, source, out, *arguments), **options)


def filtered(name, source, out, *arguments):
    npp_function(f"{name}_8u_C3R")(*plane(source), size(source), Pair(0, 0), *plane(out), size(source), *arguments, REPLICATE)


def gaussian(name, sigma, *more_peers):
    radius = math.ceil(3 * sigma)
    weights = torch.exp(-0.5 * (torch.arange(-radius, radius + 1, device="cuda") / sigma) ** 2)
    weights, taps = weights / weights.sum(), 2 * radius + 1

    def rows_then_columns(source, spare, out):
        filtered("FilterRowBorder32f", source, spare, weights, taps, radius)
        filtered("FilterColumnBorder32f", spare, out, weights, taps, radius)

    # NPP rounds down, after each pass.
    peers = [npp(rows_then_columns, limit=1.5), bordered("FilterGaussAdvancedBorder", taps, weights, limit=1.5)]
    # CV-CUDA's time grows with the window's area, so it is far behind at a wide one.
    if sigma <= 3:
        peers.append(cv_cuda(lambda cv, x: cv.gaussian(x, (taps, taps), (sigma, sigma), cv.Border.REPLICATE)))
    return Row(name, f"blur={sigma}", [*peers, *more_peers])


def sharpen(sigma):
    radius, scratch = math.ceil(3 * sigma), torch.empty(1 << 20, dtype=torch.uint8, device="cuda")
    bell = torch.exp(-0.5 * (torch.arange(-radius, radius + 1, device="cuda") / sigma) ** 2)
    matrix = -torch.outer(bell, bell) / bell.sum() ** 2
    matrix[radius, radius] += 2

    def unsharp(source, _, out):
        mask = map(c_float, (radius, sigma, 1, 0))
        npp_function("FilterUnsharpBorder_8u_C3R")(*plane(source), Pair(0, 0), *plane(out), size(source), *mask, REPLICATE, scratch)

    as_one_matrix = bordered("FilterBorder32f", matrix, Pair(*matrix.shape), Pair(radius, radius), limit=1)
    return Row(f"Sharpen, sigma {sigma}", f"sharpen={sigma}", [npp(unsharp, limit=1), as_one_matrix])


def median(side):
    scratch, mask = torch.empty(1 << 20, dtype=torch.uint8, device="cuda"), Pair(side, side)

    # NPP's median has no edge rule, so it leaves the edge out.
    def inner(source, _, out):
        source, out = (frame[side // 2 : -(side // 2), side // 2 : -(side // 2)] for frame in (source, out))
        needed = c_uint()
        npp_function("FilterMedianGetBufferSize_8u_C3R")(size(source), mask, byref(needed))
        scratch.resize_(max(needed.value, len(scratch)))
        npp_function("FilterMedian_8u_C3R")(*plane(source), *plane(out), size(source), mask, Pair(side // 2, side // 2), scratch)

    peers = [npp(inner, limit=1.5), cv_cuda(lambda cv, x: cv.median_blur(x, (side, side)))]
    return Row(f"Median {side}x{side}", f"median={side}", peers)


def dilate(side):
    mask = torch.ones(side * side, dtype=torch.uint8, device="cuda")
    peers = [
        bordered("DilateBorder", mask, Pair(side, side), Pair(side // 2, side // 2)),
        cv_cuda(lambda cv, x: cv.morphology(x, cv.MorphologyType.DILATE, (side, side), (-1, -1))),
    ]
    return Row(f"Dilate {side}x{side}", f"dilate={side}", peers)


def rotation(name, filter, npp_mode):
    """On a canvas of the same size. The peers put a pixel's centre at a whole number, and warpix at a half."""
    cosine, sine = math.cos(math.radians(10)), math.sin(math.radians(10))
    ours = np.array([[cosine, -sine, 400], [sine, cosine, -480]])
    theirs = ours.copy()
    theirs[:, 2] += ours[:, :2].sum(axis=1) / 2 - 0.5

    cleared = set()

    def affine(source, _, out):
        # NPP leaves the background as it finds it. Only the untimed first round clears it.
        if out.data_ptr() not in cleared:
            cleared.add(out.zero_().data_ptr())
        whole = Rect(0, 0, source.shape[1], source.shape[0])
        matrix = (c_double * 6)(*theirs.flat)
        npp_function("WarpAffine_8u_C3R")(source, size(source), plane(source)[1], whole, *plane(out), whole, matrix, npp_mode)

    def warp_affine(cv, x):
        mode = getattr(cv.Interp, name.upper())
        return cv.warp_affine(x, theirs.astype(np.float32), mode, border_mode=cv.Border.CONSTANT, border_value=[0])

    steps = "warp=" + ",".join(map(str, ours.flat))
    peers = [npp(affine, limit=1), cv_cuda(warp_affine, limit=1)]
    return Row(f"Rotate 10 degrees, {name}", steps, peers, (f"--filter={filter}", "--background=black"))


def flip(name, way, npp_axis, cv_code):
    mirror = npp(lambda source, _, out: npp_function("Mirror_8u_C3R")(*plane(source), *plane(out), size(source), npp_axis), limit=0)
    return Row(name, f"flip={way}", [mirror, cv_cuda(lambda cv, x: cv.flip(x, cv_code), limit=0)])


def convolve():
    weights = [0, -1, 0, -1, 5, -1, 0, -1, 0]
    peer = bordered("FilterBorder32f", torch.tensor(weights, dtype=torch.float32, device="cuda"), Pair(3, 3), Pair(1, 1))
    return Row("Convolve 3x3", "convolve=" + ",".join(map(str, weights)), [peer])


def edges():
    """NPP is timed on the two gradients alone, which it clips to bytes."""
    sources = []

    def gradients(source, down, across):
        if not sources:
            sources.append(source)
        filtered("FilterSobelHorizBorder", source, down)
        filtered("FilterSobelVertBorder", source, across)

    # The inverted image gives the negative half of each gradient.
    def length(_):
        source, halves = sources[0], sources[0].new_empty((4, *sources[0].shape))
        inverted = 255 - source
        gradients(source, *halves[:2])
        gradients(inverted, *halves[2:])
        return (halves.float().square().sum(0).sqrt() / 4).round().byte().cpu().numpy()

    return Row("Edges", "edges", [npp(gradients, align=length)])


def pad(source, _, out):
    white = (c_uint * 1)(0xFFFFFFFF)
    npp_function("CopyConstBorder_8u_C3R")(*plane(source), size(source), *plane(out), size(out), 250, 0, white)


ROWS = [
    # NPP's own 5x5 mask is a little wider than this one.
    gaussian("Gaussian 5x5", 0.66, bordered("FilterGaussBorder", MASK_5X5, limit=2)),
    gaussian("Gaussian, sigma 3", 3),
    gaussian("Gaussian, sigma 10", 10),
    sharpen(1),
    median(3),
    median(5),
    dilate(5),
    # CV-CUDA's filter is ours. NPP's window is square, and it weighs each channel by itself.
    Row(
        "Bilateral, diameter 9",
        f"bilateral=2,{30 / 255}",
        [
            cv_cuda(lambda cv, x: cv.bilateral_filter(x, 9, 30, 2, cv.Border.REPLICATE)),
            bordered("FilterBilateralGaussBorder", 4, 1, c_float(900), c_float(4), limit=2),
        ],
    ),
    convolve(),
    edges(),
    rotation("cubic", "bicubic", CUBIC),
    rotation("linear", "bilinear", LINEAR),
    flip("Flip left and right", "h", 1, 1),
    flip("Flip top and bottom", "v", 0, 0),
    Row("Pad to 6000x4500", "pad=6000x4500", [npp(pad, (4500, 6000, 3), limit=0)]),
]
