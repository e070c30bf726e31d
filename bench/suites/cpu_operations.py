"""Each operation through the command line, on the CPU."""

from operation_jobs import run_operations


def run(setup):
    return run_operations(setup, "cpu", files_per_core=10, peer_files_per_core=5)
