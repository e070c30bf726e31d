"""Whole processes, folder to folder in memory: warpix beside libvips."""

import os
import shutil
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from common import Table, processor
from PIL import Image, ImageOps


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


def new_table():
    import pyvips

    return Table(
        f"{os.cpu_count()} cores of {processor()}, images a second, start-up included.",
        ["Job", "Files", "warpix", f"libvips {pyvips.version(0)}.{pyvips.version(1)}", "Speed-up", "Size against libvips", "Mean difference"],
    )


def seconds(*command):
    start = time.perf_counter()
    subprocess.run(command, check=True)
    return time.perf_counter() - start


def upright(path):
    return np.asarray(ImageOps.exif_transpose(Image.open(path)).convert("RGB"))


def add_row(setup, table, job):
    source, ours, theirs = (setup.scratch / name for name in ("in", "warpix", "libvips"))
    source.mkdir()
    for number in range(job.count):
        file, path = job.files[number % len(job.files)], source / f"{number:06}{job.files[0].suffix}"
        shutil.copy(file, path) if number < len(job.files) else os.link(source / f"{number % len(job.files):06}{path.suffix}", path)

    resize = ["--resize", str(job.side)] if job.side else []
    # The first run fills the driver's cache of compiled kernels, which a user pays for once.
    command = [setup.binaries / "warpix", source, "-o", f"{ours}/", "--quiet", *resize, *job.flags]
    seconds(*command)
    shutil.rmtree(ours)
    our_time = seconds(*command)
    their_time = seconds(sys.executable, Path(__file__).with_name("vips_folder.py"), source, theirs, str(job.side), job.vips_suffix)

    outputs = [sorted(folder.iterdir()) for folder in (ours, theirs)]
    if any(len(paths) != job.count for paths in outputs):
        table.problems.append(f"{job.name}: outputs are missing")
    our_bytes, their_bytes = (sum(path.stat().st_size for path in paths) for paths in outputs)
    # Two lossy encodes, after resamplers that differ, are a few levels apart.
    difference = table.difference(job.name, *(upright(paths[0]) for paths in outputs), limit=4)
    rates = (f"{job.count / taken:,.0f}" for taken in (our_time, their_time))
    table.add(job.name, f"{job.count:,}", *rates, f"{their_time / our_time:.1f}x", f"{our_bytes / their_bytes:.2f}", difference)
    for folder in (source, ours, theirs):
        shutil.rmtree(folder)


def run_jobs(setup, jobs):
    table = new_table()
    for job in filter(lambda job: setup.wants(job.name), jobs):
        add_row(setup, table, job)
    return table
