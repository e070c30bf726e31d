"""Histograms, overlays and measures."""

from ctypes import c_float, c_int

import numpy as np
import torch
from gpu_peers import FRAMES, Peer, Row, cv_cuda, npp, npp_function, plane, scratch, size


def colourless(frame):
    return frame[..., 1:2].repeat(3, axis=2)


def clahe(cv, frames):
    """CV-CUDA's CLAHE takes one channel, so colour goes to luma and chroma, and back."""
    luma, *chroma = cv.split(cv.advcvtcolor(frames, cv.ColorConversion.RGB2YUV, cv.ColorSpec.BT709))
    return cv.advcvtcolor(cv.merge([cv.clahe(luma, 2.0, (8, 8)), *chroma]), cv.ColorConversion.YUV2RGB, cv.ColorSpec.BT709)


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


def measure(name, call, **options):
    """`call(frame, its mirror image)` returns figures, which become a row of floats as warpix's do."""

    def prepare(frames):
        mirror = frames[0].flip(1)
        return lambda: torch.stack([call(frame, mirror).cpu() for frame in frames]).view(FRAMES, 1, -1, 1) / 255

    return Peer(name, prepare, align=np.float32, **options)


def statistics(source, _):
    found, ends = scratch("moments", 48).view(torch.float64).view(3, 2), extremes(source)
    for channel, moments in enumerate(found):
        npp_function("Mean_StdDev_8u_C3CR")(*plane(source), size(source), channel + 1, work(), moments, moments[1:])
    return torch.cat([ends.view(2, 3).T, found], dim=1)


def for_each_channel(function, a, b):
    found = scratch(function, 12).view(torch.float32)
    npp_function(f"{function}_8u_C3R")(*plane(a), *plane(b), size(a), found, work())
    return found


def comparison(ssim):
    """The PSNR of all channels together, and the SSIM as a percentage."""

    def call(a, b):
        psnr, similarity = for_each_channel("PSNR", a, b), ssim(a, b)
        psnr, similarity = psnr.cpu(), similarity.cpu()
        return torch.stack([-10 * (10 ** (psnr / -10)).mean().log10(), 100 * similarity.mean()])

    return call


def shrunk_ssim(a, b):
    return for_each_channel("SSIM", a, b)


def full_ssim(a, b, bell=(torch.arange(-5, 6, device="cuda") ** 2 / -4.5).softmax(0)):
    """NPP's filters make the windows' means, and PyTorch does the arithmetic around them."""

    def blur(image):
        rows, out = torch.empty_like(image[:, 10:]), torch.empty_like(image[10:, 10:])
        npp_function("FilterRow_32f_C3R")(*plane(image[:, 5:]), *plane(rows), size(rows), bell, 11, 5)
        npp_function("FilterColumn_32f_C3R")(*plane(rows[5:]), *plane(out), size(out), bell, 11, 5)
        return out

    a, b = a.float(), b.float()
    a, b, squares, product = map(blur, (a, b, (a * a).addcmul_(b, b), a * b))
    light, both = (a * a).addcmul_(b, b), a.mul_(b)
    above = product.sub_(both).add_(58.5225 / 2).mul_(both.add_(6.5025 / 2))
    return 4 * above.div_(squares.sub_(light).add_(58.5225).mul_(light.add_(6.5025))).mean()


ROWS = [
    Row("Auto-level", "auto-level=", [npp(auto_level, limit=0.6)]),
    # CV-CUDA equalizes each channel by itself, and warpix luma. That is the same on a frame with no colour.
    Row("Equalize", "equalize=", [cv_cuda(lambda cv, x: cv.histogrameq(x, cv.Type.U8))], comparable=colourless),
    # CV-CUDA rounds luma, chroma and each tile's curve to 8 bits.
    Row("CLAHE", "clahe=2", [cv_cuda(clahe, limit=1)]),
    Row("Overlay of 1000x1000", "overlay=1000", [npp(overlay)]),
    Row("Statistics", "stats=", [measure("NPP", statistics, limit=0.001)]),
    Row("PSNR and SSIM", "compare=", [measure("NPP and PyTorch", comparison(full_ssim), limit=0.01)]),
    # NPP's own SSIM first shrinks the images until the shorter side is about 256, so its figure is another.
    Row("PSNR and SSIM, NPP's shrunk", "compare=", [measure("NPP", comparison(shrunk_ssim), limit=50)], varied=False),
]
