"""Each operation on the GPU, beside NPP and CV-CUDA. Each file in rows/ lists some of them."""

import importlib
from pathlib import Path

import torch
from common import Kernels, Table
from gpu_peers import FRAMES, Peer


def all_rows():
    for path in sorted((Path(__file__).parent.parent / "rows").glob("*.py")):
        yield from importlib.import_module(f"rows.{path.stem}").ROWS


def on_gpu(frame):
    return torch.tensor(frame, device="cuda").expand(FRAMES, -1, -1, -1).contiguous()


def run(setup):
    photos = on_gpu(setup.frame)
    spare = torch.empty_like(photos)
    copy, _ = Peer("copy", lambda frames: lambda: spare.copy_(frames)).time(photos)
    table = Table(
        f"{torch.cuda.get_device_name()}, ms for one 6000x4000 RGB8 frame. A device copy takes {copy:.3f}.",
        ["Operation", "warpix", "Fastest peer", "Its time", "Speed-up", "Mean difference"],
    )
    kernels = Kernels(setup, "gpu")
    for row in filter(lambda row: setup.wants(row.name), all_rows()):
        frame = row.source(setup.frame)
        frames = photos if frame is setup.frame else on_gpu(frame)
        try:
            ours, result = kernels.time(frame, row.steps, row.settings)
            if row.comparable:
                _, result = kernels.time(row.comparable(setup.frame), row.steps, row.settings)
        except RuntimeError as error:
            table.problems.append(f"{row.name}: {error}")
            continue
        timed = []
        for peer in row.peers:
            try:
                theirs, expected = peer.time(frames)
                if row.comparable:
                    _, expected = peer.time(on_gpu(row.comparable(setup.frame)))
                timed.append((theirs, peer.name, table.difference(f"{row.name}, {peer.name}", result, expected, peer.limit)))
            except Exception as error:  # One broken peer shouldn't cost the other rows.
                table.problems.append(f"{row.name}, {peer.name}: {error!r:.200}")
        if timed:
            theirs, name, difference = min(timed)
            # A crop launches nothing.
            gain = f"{theirs / ours:.1f}x" if ours > 0.001 else ""
            table.add(row.name, f"{ours:.3f}", name, f"{theirs:.3f}", gain, difference)
        else:
            table.add(row.name, f"{ours:.3f}", "none", "", "", "")
    return table
