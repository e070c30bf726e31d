"""A large tree of small files in every common format, some of them damaged."""

import io
import os
import random
from dataclasses import dataclass

import numpy as np
from PIL import Image

#: The extension, Pillow's mode, and its options.
KINDS = [
    (".jpg", "RGB", {}),
    (".jpg", "RGB", {"subsampling": 0, "restart_marker_rows": 1}),
    (".jpg", "RGB", {"progressive": True}),
    (".jpg", "L", {}),
    (".png", "RGB", {}),
    (".png", "RGBA", {}),
    (".png", "P", {}),
    (".webp", "RGB", {}),
    (".gif", "L", {}),
    (".tif", "RGB", {"compression": "tiff_lzw"}),
    (".bmp", "RGB", {}),
    (".ppm", "RGB", {}),
]
DAMAGES = [
    lambda file: file[: len(file) * 3 // 4],
    lambda file: file[:10],
    lambda file: b"",
    lambda file: bytes(len(file)),
    lambda file: b"<html>Not found</html>",
]
#: Inputs are links to this many pictures. It is prime, so that each kind meets each damage.
PICTURES = 601
DAMAGED_EVERY = 100


@dataclass(frozen=True)
class Original:
    extension: str
    file: bytes


def original(number):
    """A smooth picture of its own size and colours, so that no other could pass for it."""
    extension, mode, options = KINDS[number % len(KINDS)]
    size = [2 * random.Random(2 * number + axis).randint(24, 48) for axis in range(2)]
    corners = np.random.default_rng(number).integers(64, 256, (2, 2, 4), np.uint8)
    picture = Image.fromarray(corners).resize(size, Image.BILINEAR)
    picture = picture if mode == "RGBA" else picture.convert("RGB").convert(mode)
    picture.save(file := io.BytesIO(), Image.registered_extensions()[extension], **options)
    return Original(extension, file.getvalue())


def make_tree(folder, count):
    """Returns each input's path within `folder`, with its original, or `None` if it is damaged."""
    originals, first_copies, inputs = [original(number) for number in range(PICTURES)], {}, {}
    for number in range(count):
        source = originals[number % PICTURES]
        name = f"{number // 1000:03}/{number:06}{source.extension}"
        path, inputs[name] = folder / name, source
        if number % 1000 == 0:
            path.parent.mkdir(parents=True)
        if number % DAMAGED_EVERY == 0:
            path.write_bytes(DAMAGES[number // DAMAGED_EVERY % len(DAMAGES)](source.file))
            inputs[name] = None
        elif first_copies.setdefault(source, path) == path:
            path.write_bytes(source.file)
        else:
            os.link(first_copies[source], path)
    return inputs
