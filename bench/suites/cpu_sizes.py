"""The smallest and the largest jobs, on the CPU."""

from size_jobs import run_sizes


def run(setup):
    return run_sizes(setup, "cpu")
