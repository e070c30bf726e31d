"""Folders of JPEGs, written as JPEG at quality 85."""

from folder_jobs import Job, run_jobs


def run(setup):
    cameras = setup.camera_photos
    return run_jobs(
        setup,
        [
            Job("Camera photos to 256 px", cameras, 3000, 256),
            Job("Camera photos to 1600 px", cameras, 3000, 1600),
            Job("Camera photos, same size", cameras, 3000, 0),
        ],
    )
