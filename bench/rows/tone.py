"""Tone and colour, histograms and overlays."""

import tempfile
from ctypes import c_float, c_int, c_void_p
from functools import cache

import numpy as np
import torch
from gpu_peers import FRAMES, Peer, Row, cv_cuda, npp, npp_function, plane, size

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


def cv_to_float(frames):
    """In two halves, as a tensor of CV-CUDA's holds less than 2 GiB."""
    convert = cv_cuda(lambda cv, x: cv.convertto(x, cv.Type.F32, 1 / 255))
    halves = [convert.prepare(half) for half in frames.chunk(2)]
    return lambda: [run() for run in halves][0]


def colourless(frame):
    return frame[..., 1:2].repeat(3, axis=2)


def clahe(cv, frames):
    """CV-CUDA's CLAHE takes one channel, so colour goes to luma and chroma, and back."""
    luma, *chroma = cv.split(cv.advcvtcolor(frames, cv.ColorConversion.RGB2YUV, cv.ColorSpec.BT709))
    return cv.advcvtcolor(cv.merge([cv.clahe(luma, 2.0, (8, 8)), *chroma]), cv.ColorConversion.YUV2RGB, cv.ColorSpec.BT709)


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
    # NPP truncates where warpix rounds.
    Row("Colour matrix", "saturation=1.3", [npp(twist, limit=0.6), Peer("CV-CUDA", cv_twist)]),
    Row("Gamma", "gamma=2.2", [npp(gamma_table())]),
    Row("Invert", "invert=", [npp(invert, limit=0)]),
    Row("Grey", "gray=", [npp(gray, (4000, 6000, 1), limit=0.6)]),
    Row("Five per-pixel operations", FIVE, []),
    graded_cube(),
    graded_cube(52),
    Row("To float", "depth=32", [Peer("NPP", to_float), Peer("CV-CUDA", cv_to_float)]),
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
