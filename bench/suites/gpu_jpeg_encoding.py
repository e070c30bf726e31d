"""Camera photos from RGB on the GPU to JPEG files in memory, beside nvJPEG."""

from common import Table, gpu_name
from jpeg_rates import add_rates, build_peer, compare_results, copies, numbers

STREAMS = "8"


def run(setup):
    table = Table(
        f"{gpu_name()}, images a second on {STREAMS} streams, at quality 85 and 4:2:0, download included. "
        "warpix builds optimal tables, and nvJPEG uses the standard ones.",
        ["Source", "warpix", "nvJPEG", "Speed-up"],
    )
    photos = copies(setup)
    ours = numbers(setup.binaries / "bench-encode", "gpu", STREAMS, *photos)
    add_rates(table, photos, ours, numbers(build_peer(setup, "nvjpeg_encode"), STREAMS, *photos))
    for photo in photos:
        compare_results(table, photo, "warpix", "nvjpeg")
    return table
