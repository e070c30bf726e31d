"""Camera JPEGs from memory to RGB on the GPU, beside nvJPEG's hardware decoders."""

import subprocess
from pathlib import Path
from statistics import harmonic_mean

from common import Table
from PIL import Image, JpegImagePlugin

STREAMS = 16
SAMPLINGS = ["4:4:4", "4:2:2", "4:2:0", "other"]


def numbers(*command):
    return [float(line) for line in subprocess.check_output(command, text=True).split()]


def describe(path):
    image = Image.open(path)
    sampling = SAMPLINGS[JpegImagePlugin.get_sampling(image)]
    return f"{image.width * image.height / 1e6:.0f} MP, {sampling}, {path.stat().st_size / 1e6:.1f} MB"


def run(setup):
    # The scratch folder is in memory, where programs often may not run.
    peer = setup.binaries / "nvjpeg_decode"
    source = Path(__file__).parent.parent / "peers/nvjpeg_decode.cpp"
    subprocess.run(["nvcc", "-O2", source, "-lnvjpeg", "-o", peer], check=True)
    photos = setup.camera_photos
    ours = numbers(setup.binaries / "bench-decode", str(STREAMS), *photos)
    theirs = numbers(peer, *photos)

    gpu = subprocess.check_output(["nvidia-smi", "-i", "0", "--query-gpu=name", "--format=csv,noheader"], text=True)
    table = Table(f"{gpu.strip()}, images a second, upload included.", ["Photo", "warpix", "nvJPEG", "Speed-up"])
    rows = [*zip(map(describe, photos), ours, theirs), ("All in turn", harmonic_mean(ours), harmonic_mean(theirs))]
    for name, our_rate, their_rate in rows:
        table.add(name, f"{our_rate:,.0f}", f"{their_rate:,.0f}", f"{our_rate / their_rate:.1f}x")
    return table
