"""Camera JPEGs from memory to RGB on the GPU, beside nvJPEG's hardware decoders."""

from common import Table, gpu_name
from jpeg_rates import add_rates, build_peer, numbers

STREAMS = "16"


def run(setup):
    table = Table(f"{gpu_name()}, images a second, upload included.", ["Photo", "warpix", "nvJPEG", "Speed-up"])
    photos = setup.camera_photos
    ours = numbers(setup.binaries / "bench-decode", STREAMS, *photos)
    add_rates(table, photos, ours, numbers(build_peer(setup, "nvjpeg_decode"), *photos))
    return table
