"""NPP and CV-CUDA, timed as warpix is: eight frames in turn, by the clock, the median of five."""

import ctypes
import os
import statistics
import time
from ctypes import c_int, c_size_t, c_void_p
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Callable

import torch

FRAMES, ROUNDS = 8, 4


@dataclass
class Peer:
    name: str
    #: Takes the frames as an NHWC tensor, and returns a function that processes all of them.
    prepare: Callable
    #: The mean difference from warpix, in levels, past which the two compute different things.
    limit: float = 0.5
    #: Untimed: brings the peer's result into the form of ours.
    align: Callable = lambda image: image

    def time(self, frames):
        work, times = self.prepare(frames), []
        for _ in range(6):
            torch.cuda.synchronize()
            start = time.perf_counter()
            for _ in range(ROUNDS):
                result = work()
            torch.cuda.synchronize()
            times.append((time.perf_counter() - start) * 1e3 / ROUNDS / FRAMES)
        result = result if torch.is_tensor(result) else torch.as_tensor(result.cuda(), device="cuda")
        return statistics.median(times[1:]), self.align(result[0].cpu().numpy())


@dataclass
class Row:
    name: str
    #: For `Kernels.time`.
    steps: str
    peers: list
    settings: tuple = ()
    #: If the two sides agree only on some frames: makes one of those from the frame that is timed.
    comparable: Callable = None
    #: Makes the frame that is timed from the photo.
    source: Callable = lambda frame: frame
    #: Whether it is also timed on other sizes and types of pixel.
    varied: bool = True


def cv_cuda(call, parts=1, **options):
    """`call(cvcuda, tensor)` returns the result for a batch. A tensor holds under 2 GiB, so floats take two `parts`."""

    def prepare(frames):
        import cvcuda

        tensors = [cvcuda.as_tensor(part, "NHWC") for part in frames.chunk(parts)]
        return lambda: [call(cvcuda, tensor) for tensor in tensors][0]

    return Peer("CV-CUDA", prepare, **options)


def structure(*types):
    return type("Structure", (ctypes.Structure,), {"_fields_": [(f"f{n}", t) for n, t in enumerate(types)]})


Pair, Rect = structure(c_int, c_int), structure(*[c_int] * 4)
StreamContext = structure(c_void_p, *[c_int] * 4, c_size_t, *[c_int] * 4)


@cache
def npp_function(name):
    """`nppiNAME_Ctx`, on the default stream. A tensor argument stands for its address."""
    gpu = torch.cuda.get_device_properties(0)
    limits = gpu.multi_processor_count, gpu.max_threads_per_multi_processor, 1024, gpu.shared_memory_per_block
    context = StreamContext(None, 0, *limits, gpu.major, gpu.minor, 0, 0)
    folder = Path(os.environ.get("CUDA_HOME", "/usr/local/cuda")) / "lib64"
    ctypes.CDLL(folder / "libnppc.so", ctypes.RTLD_GLOBAL)
    libraries = (ctypes.CDLL(path) for path in sorted(folder.glob("libnppi*.so")))
    function = next(filter(None, (getattr(library, f"nppi{name}_Ctx", None) for library in libraries)))

    def call(*arguments):
        status = function(*(c_void_p(a.data_ptr()) if torch.is_tensor(a) else a for a in arguments), context)
        if status < 0:
            raise RuntimeError(f"nppi{name} returned {status}")

    return call


@cache
def scratch(name, length=256):
    """Memory that NPP works in or leaves a few numbers in. Its bytes start as mid-grey."""
    return torch.full((length,), 128, dtype=torch.uint8, device="cuda")


def plane(frame):
    """An image as NPP takes it: its address and its pitch."""
    return frame, frame.stride(0) * frame.element_size()


def size(frame):
    return Pair(frame.shape[1], frame.shape[0])


def npp(call, shape=None, **options):
    """`call(source, spare, out)` processes one frame. `shape` is the result's, if it differs."""

    def prepare(frames):
        results = frames.new_empty((FRAMES, *(shape or frames.shape[1:])))
        work = [(source, torch.empty_like(source), out) for source, out in zip(frames, results)]

        def run():
            for arguments in work:
                call(*arguments)
            return results

        return run

    return Peer("NPP", prepare, **options)
