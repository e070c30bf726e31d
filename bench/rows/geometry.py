"""Warps, flips, and changes of the canvas."""

import math
from ctypes import c_double, c_uint

import numpy as np
import torch
from gpu_peers import Peer, Rect, Row, cv_cuda, npp, npp_function, plane, size

# NPP's constants.
MODES, EQUAL = {"linear": 2, "cubic": 4}, 2
COSINE, SINE = math.cos(math.radians(10)), math.sin(math.radians(10))
ROTATION = [[COSINE, -SINE, 400], [SINE, COSINE, -480], [0, 0, 1]]


def shift(pixels):
    return np.array([[1, 0, pixels], [0, 1, pixels], [0, 0, 1]])


def warp(name, ours, mode):
    """On a canvas of the same size. The peers put a pixel's centre at a whole number, and warpix at a half."""
    theirs, is_affine = shift(-0.5) @ ours @ shift(0.5), ours[2] == [0, 0, 1]
    kind, theirs = ("Affine", theirs[:2]) if is_affine else ("Perspective", theirs)
    cleared = set()

    def with_npp(source, _, out):
        # NPP leaves the background as it finds it. Only the untimed first round clears it.
        if out.data_ptr() not in cleared:
            cleared.add(out.zero_().data_ptr())
        whole = Rect(0, 0, source.shape[1], source.shape[0])
        matrix = (c_double * theirs.size)(*theirs.flat)
        npp_function(f"Warp{kind}_8u_C3R")(source, size(source), plane(source)[1], whole, *plane(out), whole, matrix, MODES[mode])

    def with_cv_cuda(cv, x):
        call, flags = getattr(cv, f"warp_{kind.lower()}"), getattr(cv.Interp, mode.upper())
        return call(x, theirs.astype(np.float32), flags, border_mode=cv.Border.CONSTANT, border_value=[0])

    steps = "warp=" + ",".join(map(str, np.ravel(ours)))
    peers = [npp(with_npp, limit=1), cv_cuda(with_cv_cuda, limit=1)]
    return Row(f"{name}, {mode}", steps, peers, (f"--filter=bi{mode}", "--background=black"))


def flip(name, way, npp_axis, cv_code):
    mirror = npp(lambda source, _, out: npp_function("Mirror_8u_C3R")(*plane(source), *plane(out), size(source), npp_axis), limit=0)
    return Row(name, f"flip={way}", [mirror, cv_cuda(lambda cv, x: cv.flip(x, cv_code), limit=0)])


def pad(source, _, out):
    white = (c_uint * 1)(0xFFFFFFFF)
    npp_function("CopyConstBorder_8u_C3R")(*plane(source), size(source), *plane(out), size(out), 250, 0, white)


def cv_pad(cv, x):
    return cv.copymakeborder(x, cv.Border.CONSTANT, [255] * 3, top=250, bottom=250, left=0, right=0)


def crop(source, _, out):
    npp_function("Copy_8u_C3R")(*plane(source[501:, 1001:]), *plane(out), size(out))


def framed(frame):
    return np.pad(frame[300:-300, 500:-500], [(300, 300), (500, 500), (0, 0)], constant_values=255)


def trim(frames):
    """NPP marks the border's pixels, and PyTorch finds the rows and columns that have others."""
    border, plain = frames[0, 0, 0].cpu().pin_memory(), frames.new_empty(frames.shape[1:3])

    def one(frame):
        npp_function("CompareC_8u_C3R")(*plane(frame), border, *plane(plain), size(frame), EQUAL)
        least = torch.cat([plain.amin(1), plain.amin(0)]).cpu().numpy()
        rows, columns = (np.flatnonzero(part == 0) for part in np.split(least, [len(plain)]))
        return frame[None, rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]

    return lambda: [one(frame) for frame in frames][0]


ROWS = [
    warp("Rotate 10 degrees", ROTATION, "cubic"),
    warp("Rotate 10 degrees", ROTATION, "linear"),
    # Neither peer warps with Lanczos, which is our default.
    Row("Rotate 10 degrees, Lanczos3, on a larger canvas", "rotate=10", []),
    warp("Shear", [[1, 0.1, 0], [0, 1, 0], [0, 0, 1]], "cubic"),
    # warpix widens its filter where this shrinks, and the peers don't.
    warp("Perspective", [[1.1, 0.1, -200], [0.02, 1.15, -100], [1e-5, 2e-5, 1]], "cubic"),
    flip("Flip left and right", "h", 1, 1),
    flip("Flip top and bottom", "v", 0, 0),
    Row("Pad to 6000x4500", "pad=6000x4500", [npp(pad, (4500, 6000, 3), limit=0), cv_cuda(cv_pad, limit=0)]),
    Row("Crop to 4000x3000", "crop=4000x3000+1001+501", [npp(crop, (3000, 4000, 3), limit=0)], varied=False),
    Row("Trim", "trim=", [Peer("NPP and PyTorch", trim, limit=0)], source=framed),
]
