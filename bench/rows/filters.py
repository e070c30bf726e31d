"""Filters."""

import math
from ctypes import byref, c_float, c_uint

import torch
from gpu_peers import Pair, Row, cv_cuda, npp, npp_function, plane, size

# NPP's constants.
REPLICATE, MASK_5X5 = 2, 201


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


def morphology(name, side):
    mask = torch.ones(side * side, dtype=torch.uint8, device="cuda")
    peers = [
        bordered(f"{name}Border", mask, Pair(side, side), Pair(side // 2, side // 2)),
        cv_cuda(lambda cv, x: cv.morphology(x, getattr(cv.MorphologyType, name.upper()), (side, side), (-1, -1))),
    ]
    return Row(f"{name} {side}x{side}", f"{name.lower()}={side}", peers)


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


ROWS = [
    # NPP's own 5x5 mask is a little wider than this one.
    gaussian("Gaussian 5x5", 0.66, bordered("FilterGaussBorder", MASK_5X5, limit=2)),
    gaussian("Gaussian, sigma 3", 3),
    gaussian("Gaussian, sigma 10", 10),
    sharpen(1),
    median(3),
    median(5),
    morphology("Dilate", 5),
    morphology("Erode", 5),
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
]
