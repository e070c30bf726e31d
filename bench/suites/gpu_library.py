"""Each operation through the library on the GPU, with the copies there and back."""

from jpeg_rates import gpu_name
from library_jobs import run_library


def run(setup):
    return run_library(setup, "gpu", f"{gpu_name()} and ")
