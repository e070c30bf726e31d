"""From one icon to a panorama, and from one file to 100,000, of pictures that nothing was tuned to."""

import pyvips
from folder_jobs import Job, run_jobs

#: libvips's suffix for inputs and outputs, and warpix's flags for the like.
FORMATS = {
    "JPEG": (".jpg[Q=85]", ()),
    "PNG": (".png[compression=2,filter=up]", ()),
    "WebP": (".webp[Q=85,effort=2]", ()),
    "TIFF": (".tif", ("--compression", "none")),
    "GIF": (".gif[effort=1]", ()),
}
#: Width, height, files, the outputs' longer side, and formats.
CASES = [
    (64, 64, 1, 0, FORMATS),
    (64, 64, 100_000, 32, ["JPEG", "PNG"]),
    (1920, 1080, 1, 800, FORMATS),
    (12_000, 8000, 1, 0, ["JPEG", "PNG", "TIFF"]),
    (50_000, 10_000, 1, 0, ["JPEG"]),
    (50_000, 10_000, 1, 4000, ["JPEG", "TIFF"]),
]


def jobs(setup, device, formats):
    for width, height, count, side, names in CASES:
        for name in (name for name in names if name in formats):
            title, (suffix, flags) = f"{name}, {width}x{height}" + f" to {side} px" * bool(side), FORMATS[name]
            if not setup.wants(title):
                continue
            tile = pyvips.Image.new_from_array(setup.mosaic(min(width, 4000), min(height, 4000)), interpretation="srgb")
            stem = setup.scratch / "picture"
            tile.embed(0, 0, width, height, extend="mirror").write_to_file(f"{stem}{suffix}")
            path = stem.with_suffix(suffix.partition("[")[0])
            yield Job(title, [path], count, side, ("--device", device, *flags), suffix, limit=6, peer_count=min(count, 5000))
            path.unlink()


def run_sizes(setup, device, formats=FORMATS):
    return run_jobs(setup, jobs(setup, device, formats)).worst_first("Speed-up")
