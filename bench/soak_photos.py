"""One photo in each kind of file whose reading takes memory in a way of its own."""

import subprocess

import numpy as np
import pyvips
from PIL import ExifTags, Image, ImageCms, ImageFilter, ImageOps


def pillow(mode="RGB", **options):
    return lambda image, path: image.convert(mode).save(path, **options)


def libvips(scale, sample, interpretation, **options):
    def write(image, path):
        scaled = pyvips.Image.new_from_array(np.asarray(image)) * scale
        scaled.cast(sample).copy(interpretation=interpretation).write_to_file(str(path), **options)

    return write


def animation(mode="RGB", **options):
    """The same number of pixels, in twelve frames that differ."""

    def write(image, path):
        width, height = image.width // 3, image.height // 4
        first, *rest = (image.crop((0, top, width, top + height)).convert(mode) for top in range(0, 120, 10))
        first.save(path, save_all=True, append_images=rest, **options)

    return write


def with_alpha(image, path):
    Image.merge("RGBA", [*image.split(), image.convert("L")]).save(path, compress_level=1)


def drawing(image, path):
    """Flat areas with soft edges, in more colours than a palette has."""
    flat = ImageOps.posterize(image.reduce(8).resize(image.size, Image.BICUBIC), 4)
    flat.filter(ImageFilter.BoxBlur(0.5)).save(path, compress_level=1)


def turned(image, path):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    image.save(path, exif=exif)


def jpeg_xl(distance, effort, icc=None):
    def write(image, path):
        source = path.with_name("source.png")
        image.save(source, compress_level=0, icc_profile=icc)
        subprocess.run(["cjxl", f"--distance={distance}", f"--effort={effort}", source, path], check=True, capture_output=True)

    return write


def unusual_profile():
    """sRGB with another curve. JPEG XL has numbers for the usual ones, and then drops the profile."""
    icc = bytearray(ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes())
    gamma = icc.index(b"para") + 12
    icc[gamma : gamma + 4] = (2 << 16).to_bytes(4, "big")
    return bytes(icc)


#: What writes each kind, by the end of its name.
INPUTS = {
    "jpg": pillow(),
    "progressive.jpg": pillow(progressive=True),
    "progressive-444.jpg": pillow(progressive=True, subsampling=0),
    "gray.jpg": pillow("L"),
    "cmyk.jpg": pillow("CMYK"),
    "turned.jpg": turned,
    "png": pillow(compress_level=1),
    "gray.png": pillow("L", compress_level=1),
    "drawing.png": drawing,
    "alpha.png": with_alpha,
    "interlaced.png": libvips(1, "uchar", "srgb", interlace=True, compression=1),
    "16-bit.png": libvips(257, "ushort", "rgb16", compression=0),
    "animated.png": animation(compress_level=1),
    "tif": pillow(),
    "gray.tif": pillow("L"),
    "cmyk.tif": pillow("CMYK"),
    "float.tif": libvips(1 / 255, "float", "scrgb"),
    "pages.tif": animation(),
    "webp": pillow(method=0),
    "lossless.webp": pillow(lossless=True, method=0, quality=0),
    "animated.webp": animation(method=0),
    "gif": pillow("P"),
    "animated.gif": animation("P"),
    "bmp": pillow(),
    "ppm": pillow(),
    "avif": pillow(speed=10),
    "444.avif": pillow(speed=10, subsampling="4:4:4"),
    "lossless.jxl": jpeg_xl(0, 1),
    "icc.jxl": jpeg_xl(1, 3, unusual_profile()),
}


def save(image, path):
    """Writes `image` as the kind that follows the first dot of the name."""
    INPUTS[path.name.split(".", 1)[1]](image, path)
