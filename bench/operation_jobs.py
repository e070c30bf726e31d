"""Each operation as a folder job, from camera JPEGs to JPEGs."""

import os

from common import draw_logo
from folder_jobs import Job, run_jobs
from PIL import ExifTags, Image
from vips_operations import OPERATIONS


def run_operations(setup, device, files_per_core, peer_files_per_core):
    draw_logo()
    # libvips would leave a turned photo as it is stored.
    photos = [path for path in setup.camera_photos if Image.open(path).getexif().get(ExifTags.Base.Orientation, 1) == 1]
    count, peer_count = files_per_core * os.cpu_count(), peer_files_per_core * os.cpu_count()
    jobs = (Job(name, photos, count, 0, ("--device", device), operation=name, peer_count=peer_count) for name in OPERATIONS)
    return run_jobs(setup, jobs).worst_first("Speed-up")
