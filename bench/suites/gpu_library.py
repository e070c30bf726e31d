"""Each operation through the library on the GPU, with the copies there and back."""

from library_jobs import run_library


def run(setup):
    return run_library(setup, "gpu").with_gpu()
