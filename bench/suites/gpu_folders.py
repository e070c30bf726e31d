"""Folders of JPEGs, written as JPEG at quality 85."""

from concurrent.futures import ThreadPoolExecutor

from folder_jobs import Job, run_jobs, upright
from PIL import Image


def small(photo):
    return photo.resize((500, 375), Image.LANCZOS, reducing_gap=3)


def on_white(photo):
    """Wide flat margins are the hardest case for a parallel Huffman decoder."""
    shot = Image.new("RGB", (4000, 3000), "white")
    shot.paste(photo.crop((1000, 700, 3000, 2300)), (1000, 700))
    return shot


def variants(setup, change, **options):
    """The camera photos, changed and saved with Pillow's `options`."""
    paths = [setup.scratch / f"{change.__name__}-{photo.name}" for photo in setup.camera_photos]

    def make(photo, path):
        change(Image.fromarray(upright(photo))).save(path, quality=90, **options)

    with ThreadPoolExecutor() as pool:
        list(pool.map(make, setup.camera_photos, paths))
    return paths


def jobs(setup):
    cameras = setup.camera_photos
    yield Job("Camera photos to 256 px", cameras, 3000, 256, peer_count=600)
    yield Job("Camera photos to 1600 px", cameras, 3000, 1600, peer_count=600)
    yield Job("Camera photos, same size", cameras, 3000, 0, peer_count=600)
    for name, count, side, change, options in [
        ("500x375 to 224 px", 50_000, 224, small, {}),
        ("Product shots on white to 1600 px", 1000, 1600, on_white, {"optimize": True}),
        ("Progressive photos to 1600 px", 240, 1600, Image.Image.copy, {"progressive": True}),
    ]:
        if setup.wants(name):
            yield Job(name, variants(setup, change, **options), count, side, peer_count=max(240, count // 5))


def run(setup):
    return run_jobs(setup, jobs(setup)).with_gpu()
