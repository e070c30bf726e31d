"""Each operation through the command line, on the GPU."""

from operation_jobs import run_operations


def run(setup):
    return run_operations(setup, "gpu", files_per_core=20, peer_files_per_core=1).with_gpu()
