"""Long batches and large images: exactly the right results, in time and memory that scale."""

import io
import json
import os
import shutil
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from common import Table, processor
from PIL import Image
from soak_files import make_tree
from soak_photos import INPUTS, save

FILES = 100_000
MB = 1e6
CHANNELS = {"gray": 1, "gray+alpha": 2, "RGB": 3, "RGBA": 4}
OUTPUTS = [
    "--progressive --quality=95",
    *(f"--format={name}" for name in ("webp", "webp --lossless", "webp --lossless --compression=best", "gif", "bmp", "avif", "png --depth=16", "pnm --depth=16")),
    "--format=tiff --depth=32 --compression=none",
]
#: One of each kind of kernel.
OPERATIONS = [
    "--lab-shift=1,2,3 --resize=90% --invert",
    "--sharpen=1",
    "--blur=50",
    "--median=15",
    "--dilate=501",
    "--bilateral=10,0.1",
    "--edges",
    "--clahe=2",
    "--pad=7000x7000",
    "--resize=90% --linear",
    "--rotate=30 --linear",
    "--rotate=30 --background=clear --format=png",
    "--warp=1,0.3,0,0,1,0,0,0.0002,1 --linear",
    "--depth=16 --resize=256 --format=tiff",
    "--depth=32 --resize=256 --format=tiff",
    "--to-profile=p3 --resize=256",
]
SINGLES = [
    *((kind, "") for kind in ["jpg", "png", "tif", "turned.jpg", "animated.png"]),
    *((kind, "--resize=256") for kind in INPUTS),
    *(("alpha.png", f"--format={name}") for name in ("webp", "jpeg")),
    *((kind, f"--format=webp --lossless{effort}") for kind in ("gif", "drawing.png") for effort in ("", " --compression=best")),
    *(("jpg", flags) for flags in [*OPERATIONS, *OUTPUTS]),
]
#: libaom alone takes more than the limit. The table shows it as missed.
HUNGRY = [("jpg", "--format=avif")]
#: Megabytes, which are enough for one photo, and flags.
BUDGETS = [
    (300, ""),
    (300, "--resize=1600"),
    (600, "--depth=16 --format=tiff --compression=none"),
    (600, OUTPUTS[0]),
    (600, "--format=webp --lossless"),
    (600, "--rotate=30 --linear"),
    (600, "--format=avif --compression=none"),
]
#: A child's peak memory starts from its parent's, so a small process stands between.
MEASURE = """
import os, sys
pid = os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ, file_actions=[(os.POSIX_SPAWN_DUP2, 2, 1)])
print(pid, flush=True)
_, status, usage = os.wait4(pid, 0)
print(os.waitstatus_to_exitcode(status), usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024)
"""


@dataclass
class Usage:
    cpu_seconds: float
    peak: float
    #: The resident bytes, fifty times a second.
    trace: list


class Soak:
    def __init__(self, setup):
        self.setup, self.out = setup, setup.scratch / "out"
        self.table = Table(f"{os.cpu_count()} cores of {processor()}, on the CPU.", ["Check", "Measured", "Ratio", "Limit"])

    def expect(self, holds, problem):
        if not holds:
            self.table.problems.append(problem)

    def compare(self, name, value, base, unit, limit, is_known=False):
        holds = value / base <= limit
        verdict = limit if holds else f"{limit}, **missed**"
        self.table.add(name, f"{value:.3g} {unit} against {base:.3g} {unit}", f"{value / base:.2f}", verdict)
        self.expect(holds or is_known, f"{name}: over the limit")

    def warpix(self, source, *flags, **settings):
        shutil.rmtree(self.out, ignore_errors=True)
        return self.measure(source, "-o", f"{self.out}/", *flags, **settings)

    def measure(self, *arguments, status=0, **environment):
        command = [self.setup.binaries / "warpix", *arguments, "--device=cpu"]
        process = subprocess.Popen([sys.executable, "-S", "-c", MEASURE, *command], stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, env=os.environ | environment)
        pages, trace = Path(f"/proc/{int(process.stdout.readline())}/statm"), []
        try:
            while resident := int(pages.read_text().split()[1]):
                trace.append(resident * os.sysconf("SC_PAGE_SIZE"))
                time.sleep(0.02)
        except (FileNotFoundError, ProcessLookupError):
            pass
        found, cpu_seconds, peak = map(float, process.communicate()[0].split())
        self.expect(found == status, f"{arguments}: exit status {found:.0f}")
        return Usage(cpu_seconds, peak, trace)

    def mixed_batch(self, count):
        folder, report = self.setup.scratch / "mixed", self.setup.scratch / f"{count}.jsonl"
        inputs = make_tree(folder, count)
        usage = self.warpix(folder, "--resize=50%", f"--report={report}", status=1)
        written = {str(path.relative_to(self.out)) for path in self.out.rglob("*") if not path.is_dir()}
        self.expect(written == {name for name in inputs if inputs[name]}, f"{count} files: outputs are missing or extra")
        records = [json.loads(line) for line in report.read_text().splitlines()]
        names = [record["input"].removeprefix(f"{folder}/") for record in records]
        self.expect(sorted(names) == sorted(inputs), f"{count} files: the report lacks or repeats inputs")
        judged = {}
        wrong = [name for name, record in zip(names, records) if not is_true(record, inputs[name], self.out / name, judged)]
        self.expect(not wrong, f"{count} files: {len(wrong)} wrong outputs or records, such as {wrong[:5]}")
        shutil.rmtree(folder)
        return usage

    def many_files(self):
        few, many = self.mixed_batch(FILES // 10), self.mixed_batch(FILES)
        self.compare(f"CPU time, {FILES:,} files against a tenth", many.cpu_seconds, few.cpu_seconds, "s", 11)
        early, late = (max(part) / MB for part in np.array_split(many.trace, 5)[1::3])
        self.compare("Memory in the last fifth of that batch, against the second", late, early, "MB", 1.1)

    def photo(self, name, size):
        """Tiles of one photo, so that every size has the same detail."""
        path, tile = self.setup.scratch / name, self.setup.frame[1000:2000, 2000:4000]
        if not path.exists():
            save(Image.fromarray(np.tile(tile, (size[1] // 1000, size[0] // 2000, 1))), path)
        return path

    def many_pixels(self):
        small, large = self.photo("8.jpg", (4000, 2000)), self.photo("80.jpg", (10000, 8000))
        for flags in "", "--resize=25%":
            times = (min(self.warpix(path, *flags.split()).cpu_seconds for _ in range(3)) for path in (large, small))
            self.compare(f"CPU time, 80 MP against 8 MP, {describe(flags)}", *times, "s", 11)

    def decoded_bytes(self, *paths):
        lines = subprocess.check_output([self.setup.binaries / "warpix", "info", "--json", *paths]).splitlines()
        return sum(info["width"] * info["height"] * info["frames"] * CHANNELS[info["channels"]] * info["depth"] // 8 for info in map(json.loads, lines))

    def one_image(self):
        def photo(kind):
            return self.photo(f"24.{kind}", (6000, 4000))

        def check(name, usage, files, is_known=False):
            name = f"Memory against decoded input and output, 24 MP {name}"
            self.compare(name, usage.peak / MB, self.decoded_bytes(*files) / MB, "MB", 2.5, is_known)

        for kind, flags in SINGLES:
            usage = self.warpix(photo(kind), *flags.split())
            check(f".{kind}, {describe(flags)}", usage, [photo(kind), *self.out.iterdir()], (kind, flags) in HUNGRY)
        jpeg, jxl, turned, deep = map(photo, ["jpg", "icc.jxl", "turned.jpg", "16-bit.png"])
        check(".icc.jxl, `--resize=256`, 16 threads", self.warpix(jxl, "--resize=256", RAYON_NUM_THREADS="16"), [jxl, *self.out.iterdir()])
        check(".turned.jpg, `info --stats`", self.measure("info", "--stats", turned), [turned])
        check(".jpg and .16-bit.png, `compare`", self.measure("compare", jpeg, deep), [jpeg, deep])

    def budget(self):
        folder = self.setup.scratch / "photos"
        folder.mkdir()
        for number, path in enumerate(self.setup.camera_photos * 2):
            (folder / f"{number}.jpg").symlink_to(path.resolve())
        for limit, flags in BUDGETS:
            peak = self.warpix(folder, "--jobs=16", f"--memory={limit}M", *flags.split()).peak
            self.compare(f"Memory against `--memory`, 16 jobs, {describe(flags)}", peak / MB, limit, "MB", 1)


def describe(flags):
    return f"`{flags}`" if flags else "converted"


def is_true(record, original, output, judged):
    """Whether a record tells what is on disk, and that is what Pillow makes of the input."""
    if original is None:
        return record["status"] == "failed" and record["error"] and not record["outputs"]
    if not output.exists():
        return False
    file = output.read_bytes()
    if (original, file) not in judged:
        source, result = Image.open(io.BytesIO(original.file)), Image.open(output)
        expected = source.convert("RGBA").resize((source.width // 2, source.height // 2), Image.LANCZOS)
        is_alike = (result.format, result.size) == (source.format, expected.size)
        # Lossy formats are a few levels off. Another picture would be tens.
        is_alike = is_alike and np.abs(np.asarray(result.convert("RGBA"), int) - expected).mean() < 4
        judged[original, file] = is_alike and {"width": result.width, "height": result.height, "bytes": len(file)}
    facts = judged[original, file]
    return facts and record["status"] == "written" and record["outputs"] == [{"path": str(output), "status": "written"} | facts]


def run(setup):
    soak = Soak(setup)
    for part in soak.many_files, soak.many_pixels, soak.one_image, soak.budget:
        if setup.wants(part.__name__):
            part()
    return soak.table
