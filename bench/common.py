"""What every suite shares: its inputs, its table, and the way to time warpix's kernels."""

import itertools
import json
import os
import re
import subprocess
import sys
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps

Image.MAX_IMAGE_PIXELS = None
SAMPLE_TYPES = {1: np.uint8, 2: np.uint16, 4: np.float32}


@dataclass
class Setup:
    photos: Path
    binaries: Path
    scratch: Path
    only: re.Pattern

    def wants(self, row):
        return bool(self.only.search(row))

    @cached_property
    def camera_photos(self):
        jpegs = sorted(path for path in self.photos.iterdir() if path.suffix.lower() in (".jpg", ".jpeg"))
        return [path for path in jpegs if np.prod(Image.open(path).size) >= 12e6]

    @cached_property
    def frame(self):
        """A photo as 6000x4000 RGB8."""
        return np.asarray(Image.open(self.camera_photos[0]).convert("RGB").resize((6000, 4000)))

    def mosaic(self, width, height):
        """The folder's other pictures side by side, as RGB8."""
        others = itertools.cycle(sorted(set(self.photos.iterdir()) - set(self.camera_photos)))
        canvas, (cell_width, cell_height) = Image.new("RGB", (width, height)), (min(width, 480), min(height, 360))
        for top, left in itertools.product(range(0, height, cell_height), range(0, width, cell_width)):
            canvas.paste(ImageOps.fit(Image.open(next(others)), (cell_width, cell_height)), (left, top))
        return np.asarray(canvas)


@dataclass
class Table:
    caption: str
    columns: list
    rows: list = field(default_factory=list)
    problems: list = field(default_factory=list)

    def add(self, *cells):
        self.rows.append(cells)
        # A long suite shows where it is, and one that is stopped leaves its rows.
        print(*cells, sep=" | ", file=sys.stderr, flush=True)

    def difference(self, what, ours, theirs, limit):
        """The mean difference in 8-bit levels. Past `limit`, the two didn't compute the same thing."""
        if ours.shape != theirs.shape:
            self.problems.append(f"{what}: {ours.shape} against {theirs.shape}")
            return "?"
        mean = np.abs(levels(ours[::7]) - levels(theirs[::7])).mean()
        if not mean <= limit:
            self.problems.append(f"{what}: the outputs differ by {mean:.2f} levels")
        return f"{mean:.2f}"

    def with_gpu(self):
        """Names the GPU before a caption that starts with the cores."""
        self.caption = f"{gpu_name()} and {self.caption}"
        return self

    def worst_first(self, heading):
        """Sorts the rows by their least gain, in the columns with this heading."""
        self.rows.sort(key=lambda row: min(float(cell.rstrip("x")) for name, cell in zip(self.columns, row) if name == heading))
        return self

    def __str__(self):
        lines = [self.columns, ["---"] * len(self.columns), *self.rows] if self.columns else []
        body = [f"| {' | '.join(map(str, line))} |" for line in lines]
        return "\n".join([self.caption, "", *body, *(f"PROBLEM: {problem}" for problem in self.problems)]).strip()


def levels(image):
    full = 1 if image.dtype == np.float32 else np.iinfo(image.dtype).max
    return image.astype(np.float32) * (255 / full)


def draw_logo():
    """What the overlays put on top, in the working folder."""
    logo = Image.new("RGBA", (256, 256), "orange")
    logo.putalpha(Image.radial_gradient("L"))
    logo.save("logo.png")


def same_size(ours, theirs):
    """A peer may round a computed side the other way. Any greater difference stays."""
    if np.abs(np.subtract(ours.shape[:2], theirs.shape[:2])).max() > 1:
        return ours, theirs
    height, width = np.minimum(ours.shape[:2], theirs.shape[:2])
    return ours[:height, :width], theirs[:height, :width]


def gpu_name():
    command = ["nvidia-smi", "-i", "0", "--query-gpu=name", "--format=csv,noheader"]
    return subprocess.check_output(command, text=True).strip()


def processor():
    return re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())[1]


class Kernels:
    """`bench-kernels`, kept running so that the driver starts once."""

    def __init__(self, setup, device, **environment):
        self.scratch, self.loaded = setup.scratch, None
        self.process = subprocess.Popen(
            [setup.binaries / "bench-kernels", device],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            env=os.environ | environment,
        )

    def time(self, image, steps, settings=(), fast_image_resize=False, library=False, fetch=True):
        """Milliseconds and the result, for steps such as "resize=800 lab-shift=1,2,3"."""
        source, result = self.scratch / "source.raw", self.scratch / "result.raw"
        if image is not self.loaded:
            image.tofile(source)
            self.loaded = image
        request = {
            "input": str(source),
            "shape": [*image.shape, image.itemsize],
            "output": str(result) if fetch else None,
            "steps": [step.partition("=")[::2] for step in steps.split()],
            "settings": list(settings),
            "fast_image_resize": fast_image_resize,
            "library": library,
        }
        print(json.dumps(request), file=self.process.stdin, flush=True)
        answer = json.loads(self.process.stdout.readline())
        if "error" in answer:
            raise RuntimeError(answer["error"])
        if not fetch:
            return answer["ms"], None
        *shape, sample_bytes = answer["shape"]
        return answer["ms"], np.fromfile(result, SAMPLE_TYPES[sample_bytes]).reshape(shape)
