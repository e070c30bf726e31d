"""Whole processes, folder to folder in memory: warpix beside libvips."""

import os
import resource
import shutil
import subprocess
import sys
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


def new_table():
    import pyvips

    return Table(
        f"{os.cpu_count()} cores of {processor()}, images a second.",
        ["Job", "Files", "warpix", f"libvips {pyvips.version(0)}.{pyvips.version(1)}", "Speed-up", "In CPU time", "Size against libvips", "Mean difference"],
    )


def seconds(*command):
    start = time.perf_counter()
    subprocess.run(["timeout", str(TIMEOUT), *command], check=True)
    return time.perf_counter() - start


def children_cpu_seconds():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def rate(count, taken):
    return f"{count / taken:,.0f}" if count / taken >= 10 else f"{count / taken:.2g}"


def upright(path):
    return np.asarray(ImageOps.exif_transpose(Image.open(path)).convert("RGB"))


@contextmanager
def folders(setup, job):
    """The job's inputs, the folder for warpix's outputs, and the command that writes them."""
    source, ours = setup.scratch / "in", setup.scratch / "warpix"
    source.mkdir()
    for number in range(job.count):
        file, path = job.files[number % len(job.files)], source / f"{number:06}{job.files[0].suffix}"
        shutil.copy(file, path) if number < len(job.files) else os.link(source / f"{number % len(job.files):06}{path.suffix}", path)

    resize = ["--resize", str(job.side)] if job.side else []
    operation = OPERATIONS[job.operation].flags.split() if job.operation else []
    yield source, ours, [setup.binaries / "warpix", source, "-o", f"{ours}/", "--quiet", *resize, *operation, *job.flags]
    for folder in (source, ours):
        shutil.rmtree(folder, ignore_errors=True)


def add_row(table, job, source, ours, command):
    theirs = source.with_name("libvips")
    # The first run fills the driver's cache of compiled kernels, which a user pays for once.
    seconds(*command)
    shutil.rmtree(ours)
    before = children_cpu_seconds()
    our_time = seconds(*command)
    our_cpu_time = children_cpu_seconds() - before
    peer = [Path(__file__).with_name("vips_folder.py"), source, theirs, str(job.side), job.vips_suffix, *filter(None, [job.operation])]
    their_time, their_cpu_time = map(float, subprocess.check_output([sys.executable, *peer], timeout=TIMEOUT).split())

    outputs = [sorted(folder.iterdir()) for folder in (ours, theirs)]
    if any(len(paths) != job.count for paths in outputs):
        table.problems.append(f"{job.name}: outputs are missing")
    our_bytes, their_bytes = (sum(path.stat().st_size for path in paths) for paths in outputs)
    # Two lossy encodes, after resamplers that differ, are a few levels apart.
    limit = 1 + OPERATIONS[job.operation].limit if job.operation else 4
    difference = table.difference(job.name, *same_size(*(upright(paths[0]) for paths in outputs)), limit)
    rates = (rate(job.count, taken) for taken in (our_time, their_time))
    gains = f"{their_time / our_time:.1f}x", f"{their_cpu_time / our_cpu_time:.1f}x"
    table.add(job.name, f"{job.count:,}", *rates, *gains, f"{our_bytes / their_bytes:.2f}", difference)
    shutil.rmtree(theirs)


def run_jobs(setup, jobs):
    table = new_table()
    for job in filter(lambda job: setup.wants(job.name), jobs):
        with folders(setup, job) as prepared:
            add_row(table, job, *prepared)
    return table
