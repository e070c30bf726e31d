"""Folders of camera JPEGs with `--device cpu`, written as JPEG at quality 85."""

import os

from folder_jobs import Job, run_jobs


def run(setup):
    sides = {"to 256 px": 256, "to 1600 px": 1600, "at the same size": 0}
    count = 10 * len(setup.camera_photos) * os.cpu_count()
    return run_jobs(setup, (Job(f"Camera photos {name}", setup.camera_photos, count, side, ("--device", "cpu")) for name, side in sides.items()))
