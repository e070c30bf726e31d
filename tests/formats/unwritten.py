"""Writes each compressed kind of file twice: a noisy picture, and one that ends in a flat area."""

import itertools
import struct
import zlib

import numpy
from PIL import Image

y, x = numpy.mgrid[:320, :256]
waves = numpy.dstack([128 + 90 * numpy.sin(x * 0.07 + y * 0.05 + c * 1.3) for c in range(4)])
noisy = (waves + numpy.random.default_rng(1).normal(0, 4, waves.shape)).astype("uint8")


def directory_first(rgb, compression, strip):
    """The peers put a TIFF's directory last, where zeros are plain to see."""
    fields = [(256, rgb.width), (257, rgb.height), (258, 8), (259, compression), (262, 2), (273, 110), (277, 3), (279, len(strip))]
    table = b"".join(struct.pack("<HHII", tag, 4, 1, value) for tag, value in fields)
    return b"II*\0\x08\0\0\0\x08\0" + table + bytes(4) + strip


def run_coded_bmp(gray, end=b"\0\1"):
    runs = lambda row: b"".join(bytes([len(list(run)), level]) for level, run in itertools.groupby(row))
    data = b"".join(runs(row[:128]) + runs(row[128:]) + b"\0\0" for row in gray) + end
    header = struct.pack("<IIIIiiHHII16x", 1078 + len(data), 0, 1078, 40, 256, len(gray), 1, 8, 1, len(data))
    return b"BM" + header + bytes(level for level in range(256) for _ in range(4)) + data


for kind, samples in dict(noisy=noisy, flat=noisy * (y < 24)[..., None]).items():
    rgba, rgb = Image.fromarray(samples), Image.fromarray(samples[..., :3])
    frames = dict(save_all=True, append_images=[rgb.transpose(Image.FLIP_LEFT_RIGHT)])
    for name, image, options in [
        ("baseline.jpg", rgb, {}),
        ("progressive.jpg", rgb, dict(progressive=True)),
        ("still.png", rgb, {}),
        ("animated.png", rgb, frames),
        ("still.gif", rgb, {}),
        ("animated.gif", rgb, frames),
        *((f"lossy-{method}.webp", rgb, dict(method=method)) for method in (0, 4)),
        ("alpha.webp", rgba, {}),
        ("exif.webp", rgb, dict(exif=Image.Exif().tobytes())),
        *((f"lossless-{method}.webp", rgb, dict(lossless=True, method=method)) for method in (0, 4)),
        ("animated.webp", rgb, frames),
        ("animated-lossless.webp", rgb, frames | dict(lossless=True)),
        ("still.avif", rgb, dict(speed=10)),
        ("alpha.avif", rgba, dict(speed=10)),
        ("tiles.avif", rgb, dict(speed=10, tile_rows=1, tile_cols=1)),
        ("directory-last.tif", rgb, dict(compression="tiff_lzw")),
    ]:
        image.save(f"{kind}-{name}", **options)

    files = {"runs.bmp": run_coded_bmp(samples[..., 0]), "deflate.tif": directory_first(rgb, 8, zlib.compress(rgb.tobytes()))}
    files["padded-runs.bmp"] = run_coded_bmp(samples[..., 0], end=bytes(20))
    for name, code in dict(tiff_lzw=5, packbits=32773, zstd=50000).items():
        rgb.save(f"{kind}-{name}.tif", compression=name, strip_size=1 << 30)
        with Image.open(f"{kind}-{name}.tif") as saved:
            saved.fp.seek(saved.tag_v2[273][0])
            files[f"{name}.tif"] = directory_first(rgb, code, saved.fp.read(saved.tag_v2[279][0]))
    for name, file in files.items():
        with open(f"{kind}-{name}", "wb") as out:
            out.write(file)
