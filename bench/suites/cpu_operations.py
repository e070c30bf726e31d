"""Each operation with `--device cpu`, from camera JPEGs to JPEGs, the smallest gain first."""

import os

from common import draw_logo
from folder_jobs import Job, run_jobs
from PIL import ExifTags, Image
from vips_operations import OPERATIONS


def run(setup):
    draw_logo()
    # libvips would leave a turned photo as it is stored.
    photos = [path for path in setup.camera_photos if Image.open(path).getexif().get(ExifTags.Base.Orientation, 1) == 1]
    jobs = (Job(name, photos, 3 * os.cpu_count(), 0, ("--device", "cpu"), operation=name) for name in OPERATIONS)
    table = run_jobs(setup, jobs)
    table.rows.sort(key=lambda row: float(row[table.columns.index("Speed-up")].rstrip("x")))
    return table
