"""Each operation through the library, on the CPU."""

from library_jobs import run_library


def run(setup):
    return run_library(setup, "cpu")
