"""Reads files with Pillow or libvips. For each: a line of JSON, then the frames' samples."""

import json
import sys

import numpy
import pyvips
from PIL import Image, ImageSequence


def pillow(path):
    image = Image.open(path)
    facts = {"profile": list(image.info.get("icc_profile") or b""), "plays": None}
    frames = []
    for frame in ImageSequence.Iterator(image):
        if not frame.mode.startswith(("I;16", "F")):
            frame = frame.convert("RGBA" if frame.has_transparency_data else "RGB")
        frames.append((numpy.atleast_3d(frame), frame.info.get("duration")))
        if image.format == "MPO":  # The other pictures of a JPEG are not frames.
            break
    if len(frames) > 1 and image.format != "TIFF":
        loop = image.info.get("loop")
        # Pillow gives GIF's own number, which counts the plays after the first.
        facts["plays"] = 1 if loop is None else loop + (image.format == "GIF" and loop > 0)
    return facts, frames


def libvips(path):
    first = pyvips.Image.new_from_file(path)
    fields = first.get_fields()
    count = first.get("n-pages") if "n-pages" in fields else 1
    pages = [pyvips.Image.new_from_file(path, page=n) for n in range(count)] if count > 1 else [first]
    profile = first.get("icc-profile-data") if "icc-profile-data" in fields else b""
    pages = [page.colourspace("srgb") if page.interpretation == "cmyk" else page for page in pages]
    frames = [(page.numpy().reshape(page.height, page.width, page.bands), None) for page in pages]
    return {"profile": list(profile), "plays": None}, frames


for path in sys.argv[2:]:
    try:
        facts, frames = {"Pillow": pillow, "Libvips": libvips}[sys.argv[1]](path)
    except Exception as error:
        facts, frames = {"error": str(error)}, []
    facts["frames"] = [{"shape": a.shape, "bytes": a.itemsize, "milliseconds": ms} for a, ms in frames]
    sys.stdout.buffer.write(json.dumps(facts).encode() + b"\n")
    for samples, _ in frames:
        sys.stdout.buffer.write(samples.astype(samples.dtype.newbyteorder("=")).tobytes())
