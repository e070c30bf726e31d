"""The examples beside CUDA C++, and a typed launch beside the driver's own call."""

import subprocess

from common import Table


def run(setup):
    """The program prints its own tables."""
    text = subprocess.check_output(setup.binaries / "bench-toolkit", text=True).strip()
    return Table(text, [], problems=["an example differs from its peer"] * ("| NO |" in text))
