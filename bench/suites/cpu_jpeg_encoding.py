"""Camera photos from RGB to JPEG files in memory on one core, beside libjpeg-turbo."""

from timeit import Timer

from common import Table, processor
from jpeg_rates import add_rates, compare_results, copies, libjpeg, numbers
from PIL import Image, features


def libjpeg_rate(photo):
    image = Image.open(photo).convert("RGB")
    count, seconds = Timer(lambda: libjpeg(image)).autorange()
    return count / seconds


def run(setup):
    table = Table(
        f"One core of {processor()}, images a second at quality 85 and 4:2:0. "
        "warpix builds optimal tables, and libjpeg-turbo uses the standard ones.",
        ["Source", "warpix", f"libjpeg-turbo {features.version('libjpeg_turbo')}", "Speed-up"],
    )
    photos = copies(setup)
    ours = numbers(setup.binaries / "bench-encode", "cpu", "1", *photos, RAYON_NUM_THREADS="1")
    add_rates(table, photos, ours, [libjpeg_rate(photo) for photo in photos])
    for photo in photos:
        compare_results(table, photo, "warpix")
    return table
