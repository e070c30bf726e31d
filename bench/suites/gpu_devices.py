"""What starting the GPU costs, and whether `--device auto` knows when it is worth that."""

import os
import shutil
from unittest.mock import patch

from common import Table, gpu_name
from folder_jobs import Job, folders, seconds

DEVICES = ["cpu", "gpu", "auto"]


def timed(command, outputs, device):
    taken = seconds(*command, "--device", device)
    shutil.rmtree(outputs)
    return taken


def run(setup):
    table = Table(f"{gpu_name()} and {os.cpu_count()} cores, seconds for the whole process.", ["Camera photos to 1600 px", *DEVICES])
    with folders(setup, Job("", setup.camera_photos, 1, 1600)) as (_, outputs, command):
        with patch.dict(os.environ, CUDA_CACHE_PATH=str(setup.scratch / "empty-cache")):
            table.add("1, with no kernel compiled yet", "", f"{timed(command, outputs, 'gpu'):.2f}", "")
    for count in (1, 10, 30, 60, 100, 3000):
        with folders(setup, Job("", setup.camera_photos, count, 1600)) as (_, outputs, command):
            # The driver's start varies over time, so the devices take turns.
            rounds = [[timed(command, outputs, device) for device in DEVICES] for _ in range(5 if count <= 100 else 1)]
            table.add(f"{count:,}", *(f"{min(times):.2f}" for times in zip(*rounds)))
    return table
