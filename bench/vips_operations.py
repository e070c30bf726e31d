"""Each operation as warpix's flags, and as the quickest way to the same picture in libvips.

libvips has no bilateral filter and no 3D table, and its dilate and erode take only black and white.
"""

import math
from dataclasses import dataclass
from typing import Callable

LUMA = [0.2126, 0.7152, 0.0722]


@dataclass
class Operation:
    flags: str
    #: Takes the module `pyvips` and an RGB8 image.
    vips: Callable
    #: The mean difference in levels past which the two compute different things.
    limit: float = 2.5
    #: Whether libvips can do it while it reads the file from top to bottom.
    streams: bool = True


def curve(flags, function):
    """A table of 256 levels."""
    return Operation(flags, lambda vips, image: image.maplut((function(vips.Image.identity() / 255) * 255 + 0.5).cast("uchar")))


def matrix(flags, rows):
    return Operation(flags, lambda _, image: image.recomb(rows).cast("uchar"))


def luma(image):
    return image.recomb([LUMA]).cast("uchar").copy(interpretation="b-w")


def blur(image, sigma):
    """This amplitude cuts the window at three sigmas."""
    return image.gaussblur(sigma, min_ampl=0.011)


def rank(name, side, index):
    return Operation(f"--{name} {side}", lambda _, image: image.rank(side, side, index))


def convolve(rows):
    flags = "--convolve " + ";".join(",".join(map(str, row)) for row in rows)
    return Operation(flags, lambda vips, image: image.conv(vips.Image.new_from_list(rows, sum(map(sum, rows))), precision="integer"))


def hue_matrix(degrees):
    """A turn about the grey axis, and then the luma put back."""
    cosine, sine = math.cos(math.radians(degrees)), math.sin(math.radians(degrees)) / math.sqrt(3)
    turn = [[(1 - cosine) / 3 + (cosine, -sine, sine)[(column - row) % 3] for column in range(3)] for row in range(3)]
    lost = [LUMA[column] - sum(LUMA[row] * turn[row][column] for row in range(3)) for column in range(3)]
    return [[weight + back for weight, back in zip(row, lost)] for row in turn]


def linear_half(_, image):
    return image.colourspace("scrgb").resize(0.5).colourspace("srgb")


def cover(_, image):
    return image.thumbnail_image(48, height=48, crop="centre")


def pad(_, image):
    return image.thumbnail_image(2000).gravity("centre", 2000, 2000, extend="white")


def trim(_, image):
    return image.crop(*image.find_trim(threshold=0, background=image(0, 0), line_art=True))


def rotate(vips, image):
    return image.rotate(3, interpolate=vips.Interpolate.new("bicubic"), background=255)


def shear(vips, image):
    area = [0, 0, image.width, image.height]
    return image.affine([1, 0.1, 0, 1], oarea=area, interpolate=vips.Interpolate.new("bicubic"), background=255)


def auto_level(vips, image):
    image = image.copy_memory()
    least, greatest = (image.stats()(column, 0)[0] for column in (0, 1))
    return image.maplut(((vips.Image.identity() - least) * (255 / (greatest - least)) + 0.5).cast("uchar"))


def with_luma(change):
    def apply(_, image):
        image = image.copy_memory()
        before = luma(image).copy_memory()
        return (image + (change(before) - before)).cast("uchar")

    return apply


def clahe(grey):
    return grey.hist_local(grey.width // 8, grey.height // 8, max_slope=2)


def overlay(vips, image):
    return image.composite2(vips.Image.new_from_file("logo.png"), "over")[:3]


OPERATIONS = {
    "Resize to half": Operation("--resize 50%", lambda _, image: image.resize(0.5)),
    "Resize to half, linear light": Operation("--resize 50% --linear", linear_half),
    "Enlarge by half": Operation("--resize 150% --filter bicubic", lambda _, image: image.resize(1.5, kernel="cubic"), limit=5),
    "Cover 48x48": Operation("--cover 48x48", cover),
    "Pad to 2000x2000": Operation("--pad 2000x2000", pad),
    "Crop": Operation("--crop 40x40+9+9", lambda _, image: image.crop(9, 9, 40, 40)),
    "Trim": Operation("--trim", trim, streams=False),
    "Quarter turn": Operation("--rotate 90", lambda _, image: image.rot90(), streams=False),
    "Rotate 3 degrees": Operation("--rotate 3 --filter bicubic", rotate, limit=4, streams=False),
    "Shear": Operation("--warp 1,0.1,0,0,1,0 --filter bicubic", shear),
    "Flip left and right": Operation("--flip h", lambda _, image: image.fliphor()),
    "Flip top and bottom": Operation("--flip v", lambda _, image: image.flipver(), streams=False),
    "Brightness": curve("--brightness 1.2", lambda level: level * 1.2),
    "Contrast": curve("--contrast 1.2", lambda level: (level - 0.5) * 1.2 + 0.5),
    "Gamma": curve("--gamma 2.2", lambda level: level ** (1 / 2.2)),
    "Levels": curve("--levels 10%,90%", lambda level: (level - 0.1) / 0.8),
    "Saturation": matrix("--saturation 1.3", [[1.3 * (row == column) - 0.3 * LUMA[column] for column in range(3)] for row in range(3)]),
    "Hue": matrix("--hue 20", hue_matrix(20)),
    "Threshold": Operation("--threshold 50%", lambda _, image: (image.recomb([LUMA]) >= 127.5).copy(interpretation="b-w")),
    "Grey": Operation("--gray", lambda _, image: luma(image)),
    "Invert": Operation("--invert", lambda _, image: image.invert()),
    "Lab shift": Operation("--lab-shift 5,10,-10", lambda _, image: (image.colourspace("lab") + [5, 10, -10]).colourspace("srgb")),
    "To Display P3": Operation("--to-profile p3", lambda _, image: image.icc_transform("p3", input_profile="srgb")),
    "Auto-level": Operation("--auto-level", auto_level),
    "Equalize": Operation("--equalize", with_luma(lambda grey: grey.hist_equal())),
    # libvips slides its window, where warpix blends tiles.
    "CLAHE": Operation("--clahe 2", with_luma(clahe), limit=math.inf),
    "Blur, sigma 1": Operation("--blur 1", lambda _, image: blur(image, 1)),
    "Blur, sigma 5": Operation("--blur 5", lambda _, image: blur(image, 5)),
    "Blur, sigma 20": Operation("--blur 20", lambda _, image: blur(image, 20)),
    # libvips sharpens only the lightness. These slopes and limits make it a plain unsharp mask.
    "Sharpen": Operation("--sharpen 1", lambda _, image: image.sharpen(sigma=1, m1=1, m2=1, y2=100, y3=100)),
    "Median 3x3": rank("median", 3, 4),
    "Median 5x5": rank("median", 5, 12),
    "Median 15x15": rank("median", 15, 112),
    "Dilate 5x5": rank("dilate", 5, 24),
    "Erode 5x5": rank("erode", 5, 0),
    # libvips adds the two gradients' sizes, where warpix takes their length.
    "Edges": Operation("--edges", lambda _, image: image.sobel(), limit=math.inf),
    "Convolve 3x3": convolve([[0, -1, 0], [-1, 5, -1], [0, -1, 0]]),
    "Convolve 7x7": convolve([[1 + (row * column) % 3 for column in range(-3, 4)] for row in range(-3, 4)]),
    "Overlay": Operation("--overlay logo.png --gravity northwest", overlay),
}
