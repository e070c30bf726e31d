"""The most memory that folder jobs take, as they grow and under a limit."""

import re
import subprocess
import time
from dataclasses import replace
from pathlib import Path

from common import Table, gpu_name
from folder_jobs import TIMEOUT, folders

from suites.gpu_folders import jobs


def peaks(command):
    """Seconds, and the most MiB on the host and on the GPU. The GPU must have no other user."""
    query = ["nvidia-smi", "-i", "0", "--query-gpu=memory.used", "--format=csv,noheader,nounits", "-lms", "10"]
    watcher = subprocess.Popen(query, stdout=subprocess.PIPE, text=True)
    idle = int(watcher.stdout.readline())
    start, process, host = time.perf_counter(), subprocess.Popen(command), 0
    # What `wait4` reports would include this process's own peak.
    while process.poll() is None:
        if found := re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text()):
            host = int(found[1]) >> 10
        if time.perf_counter() - start > TIMEOUT:
            process.kill()
        time.sleep(0.005)
    taken = time.perf_counter() - start
    watcher.terminate()
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    return taken, host, max(map(int, watcher.stdout)) - idle


def run(setup):
    table = Table(
        f"{gpu_name()}, MiB on the host / on the GPU.",
        ["Job", "Files", "A tenth of them", "All", "`--memory 1GiB`", "Images a second then"],
    )
    for job in filter(lambda job: setup.wants(job.name), jobs(setup)):
        with folders(setup, replace(job, count=job.count // 10)) as (_, _, command):
            tenth = peaks(command)
        with folders(setup, job) as (_, _, command):
            whole, limited = peaks(command), peaks([*command, "--memory=1GiB", "--overwrite"])
        cells = (f"{host:,} / {gpu:,}" for _, host, gpu in (tenth, whole, limited))
        table.add(job.name, f"{job.count:,}", *cells, f"{job.count / limited[0]:,.0f}")
    return table
