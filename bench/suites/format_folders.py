"""Folders of each format but JPEG, written in that format.

libvips gets quick settings that give files of about the same size. Its wheel reads no BMP, PNM, HEIC or JPEG XL.
"""

import os

from folder_jobs import Job, run_jobs
from PIL import Image

#: How the inputs are saved, warpix's flags, and libvips's suffix.
FORMATS = {
    "PNG": (".png", {}, (), ".png[compression=2,filter=up]"),
    "WebP": (".webp", {"quality": 90}, (), ".webp[Q=85,effort=2]"),
    "Lossless WebP": (".webp", {"lossless": True, "method": 1, "quality": 20}, ("--lossless",), ".webp[lossless,effort=1,Q=20]"),
    "TIFF": (".tif", {"compression": "tiff_lzw", "tiffinfo": {317: 2}}, (), ".tif[compression=deflate,level=2]"),
    "Uncompressed TIFF": (".tif", {}, ("--compression", "none"), ".tif"),
    "GIF": (".gif", {}, (), ".gif[effort=1,dither=0]"),
    "AVIF": (".avif", {"quality": 80, "speed": 10}, (), ".avif[Q=85,effort=1,bitdepth=8]"),
}
#: Files for each core, where an encoder is too slow for 24.
FEWER = {"Lossless WebP": 6, "GIF": 3, "AVIF": 2}


def jobs(setup):
    photos = [Image.open(path).reduce(2) for path in setup.camera_photos]
    for name, (extension, options, flags, vips_suffix) in FORMATS.items():
        count = FEWER.get(name, 24) * os.cpu_count()
        files = [setup.scratch / f"{name} {number}{extension}" for number in range(min(count, len(photos)))]
        for photo, path in zip(photos, files):
            photo.info.clear()
            photo.save(path, **options)
        for side, size in ((0, "same size"), (800, "to 800 px")):
            yield Job(f"{name}, 3 MP, {size}", files, count, side, flags, vips_suffix)


def run(setup):
    return run_jobs(setup, jobs(setup))
