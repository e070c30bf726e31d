"""Whole processes, folder to folder in memory: warpix beside libvips."""

import math
import os
import resource
import shutil
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from common import Table, processor, same_size
from PIL import Image, ImageOps
from vips_operations import OPERATIONS

#: Seconds after which a process counts as hung.
TIMEOUT = 300


@dataclass
class Job:
    name: str
    #: The distinct inputs. The folder has `count` links to them.
    files: list
    count: int
    #: The longer side of the outputs, or 0 to keep the size.
    side: int
    flags: tuple = ()
    vips_suffix: str = ".jpg[Q=85]"
    #: One of `OPERATIONS`.
    operation: str = ""
    #: In mean levels. Two lossy encodes, after resamplers that differ, are a few apart.
    limit: float = 4
    #: How many of the files libvips gets, where all would take too long.
    peer_count: int = 0

    def __post_init__(self):
        self.peer_count = self.peer_count or self.count


def new_table():
    import pyvips

    return Table(
        f"{os.cpu_count()} cores of {processor()}, images a second.",
        ["Job", "Files", "warpix", f"libvips {pyvips.version(0)}.{pyvips.version(1)}", "Speed-up", "In CPU time", "Size against libvips", "Mean difference"],
    )


def seconds(*command):
    start = time.perf_counter()
    with subprocess.Popen(command) as process:
        # `wait` with a timeout polls, which is too coarse for a job of milliseconds.
        watchdog = threading.Timer(TIMEOUT, process.kill)
        watchdog.start()
        status, taken = process.wait(), time.perf_counter() - start
        watchdog.cancel()
    if status:
        raise subprocess.CalledProcessError(status, command)
    return taken


def children_cpu_seconds():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def rate(per_second):
    return f"{per_second:,.0f}" if per_second >= 10 else f"{per_second:.2g}"


def upright(path):
    return np.asarray(ImageOps.exif_transpose(Image.open(path)).convert("RGB"))


def compared(path):
    """An output's pixels. Of a panorama, the first rows."""
    if math.prod(Image.open(path).size) < 50e6:
        return upright(path)
    import pyvips

    image = pyvips.Image.new_from_file(str(path), access="sequential")
    return image.crop(0, 0, image.width, 500).numpy()


@contextmanager
def folders(setup, job):
    """The job's inputs, the folder for warpix's outputs, and the command that writes them."""
    source, ours = setup.scratch / "in", setup.scratch / "warpix"
    source.mkdir()
    for number in range(job.count):
        file, path = job.files[number % len(job.files)], source / f"{number:06}{job.files[0].suffix}"
        shutil.copyfile(file, path) if number < len(job.files) else os.link(source / f"{number % len(job.files):06}{path.suffix}", path)

    resize = ["--resize", str(job.side)] if job.side else []
    operation = OPERATIONS[job.operation].flags.split() if job.operation else []
    yield source, ours, [setup.binaries / "warpix", source, "-o", f"{ours}/", "--quiet", *resize, *operation, *job.flags]
    for folder in (source, ours):
        shutil.rmtree(folder, ignore_errors=True)


def time_warpix(command, outputs):
    """Seconds by the clock and of CPU time."""
    shutil.rmtree(outputs, ignore_errors=True)
    before = children_cpu_seconds()
    return seconds(*command), children_cpu_seconds() - before


def time_libvips(job, source, outputs):
    arguments = [source, outputs, str(job.peer_count), str(job.side), job.vips_suffix, *filter(None, [job.operation])]
    command = [sys.executable, Path(__file__).with_name("vips_folder.py"), *arguments]
    return tuple(map(float, subprocess.check_output(command, timeout=TIMEOUT).split()))


def best(run):
    """The quickest of up to five runs. A run of a quarter of a second or more stands alone."""
    runs = [run()]
    while len(runs) < 5 and sum(clock for clock, _ in runs) < 0.25:
        runs.append(run())
    return min(runs)


def add_row(table, job, source, ours, command):
    theirs = source.with_name("libvips")
    # This fills the driver's cache of compiled kernels, and makes a virtual machine fetch its memory.
    seconds(*command, "--shard", f"1/{math.ceil(job.count / os.cpu_count())}")
    our_times = np.divide(best(lambda: time_warpix(command, ours)), job.count)
    their_times = np.divide(best(lambda: time_libvips(job, source, theirs)), job.peer_count)

    outputs = [sorted(folder.iterdir()) for folder in (ours, theirs)]
    if list(map(len, outputs)) != [job.count, job.peer_count]:
        table.problems.append(f"{job.name}: outputs are missing")
    our_bytes, their_bytes = (sum(path.stat().st_size for path in paths[: job.peer_count]) for paths in outputs)
    limit = 1 + OPERATIONS[job.operation].limit if job.operation else job.limit
    difference = table.difference(job.name, *same_size(*(compared(paths[0]) for paths in outputs)), limit)
    rates = (rate(1 / clock) for clock, _ in (our_times, their_times))
    gains = (f"{gain:.1f}x" for gain in their_times / our_times)
    table.add(job.name, f"{job.count:,}", *rates, *gains, f"{our_bytes / their_bytes:.2f}", difference)
    shutil.rmtree(theirs)


def run_jobs(setup, jobs):
    table = new_table()
    for job in filter(lambda job: setup.wants(job.name), jobs):
        with folders(setup, job) as prepared:
            add_row(table, job, *prepared)
    return table
