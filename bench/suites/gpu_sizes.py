"""The smallest and the largest jobs with a GPU at hand, in the one format whose codec runs on it."""

from size_jobs import run_sizes


def run(setup):
    return run_sizes(setup, "auto", ["JPEG"]).with_gpu()
