"""What the suites that time a JPEG codec share."""

import io
import os
import shutil
import subprocess
from pathlib import Path
from statistics import harmonic_mean

import numpy as np
from PIL import Image, JpegImagePlugin

SAMPLINGS = ["4:4:4", "4:2:2", "4:2:0", "other"]
# Mean levels from libjpeg-turbo's file. nvJPEG starts from the pixels of its own decoder, which differ too.
LIMITS = {"warpix": 1.5, "nvjpeg": 4}


def numbers(*command, **environment):
    output = subprocess.check_output(command, text=True, env=os.environ | environment, timeout=60)
    return [float(line) for line in output.split()]


def describe(path):
    image = Image.open(path)
    sampling = SAMPLINGS[JpegImagePlugin.get_sampling(image)]
    return f"{image.width * image.height / 1e6:.0f} MP, {sampling}, {path.stat().st_size / 1e6:.1f} MB"


def build_peer(setup, name):
    # The scratch folder is in memory, where programs often may not run.
    program, source = setup.binaries / name, Path(__file__).parent / f"peers/{name}.cpp"
    subprocess.run(["nvcc", "-O2", source, "-lnvjpeg", "-o", program], check=True, timeout=60)
    return program


def add_rates(table, photos, ours, theirs):
    rows = [*zip(map(describe, photos), ours, theirs), ("All in turn", harmonic_mean(ours), harmonic_mean(theirs))]
    for name, our_rate, their_rate in rows:
        table.add(name, f"{our_rate:,.0f}", f"{their_rate:,.0f}", f"{our_rate / their_rate:.1f}x")


def copies(setup):
    """The encoders write beside their inputs."""
    return [Path(shutil.copyfile(photo, setup.scratch / photo.name)) for photo in setup.camera_photos]


def libjpeg(image):
    """Pillow's encoder is libjpeg-turbo, here with its standard tables."""
    file = io.BytesIO()
    image.save(file, "JPEG", quality=85, subsampling="4:2:0")
    return file


def compare_results(table, photo, *encoders):
    expected = np.asarray(Image.open(libjpeg(Image.open(photo))))
    for encoder in encoders:
        table.difference(f"{photo.name}, {encoder}", np.asarray(Image.open(f"{photo}.{encoder}.jpg")), expected, LIMITS[encoder])
