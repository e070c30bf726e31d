"""Writes, in each format, all that Pillow can put there. ExifTool adds the metadata."""

import numpy
import pyvips
from PIL import Image

y, x = numpy.mgrid[:32, :48]
waves = numpy.dstack([0.5 + 0.3 * numpy.sin(x * 0.06 + y * 0.04 + c * 1.3) for c in range(3)])
waves = numpy.dstack([waves, x >= 16])
rgba = Image.fromarray((waves * 255).astype("uint8"))
p3 = pyvips.Image.black(1, 1, bands=3).icc_transform("p3", input_profile="srgb").get("icc-profile-data")
exif = Image.Exif()
exif[274] = 6

for extension in ["jpg", "png", "webp", "gif", "tif", "bmp", "pnm", "avif"]:
    image = rgba.convert("RGB") if extension in ("jpg", "bmp", "pnm") else rgba
    extras = {} if extension in ("gif", "bmp", "pnm") else dict(icc_profile=p3, exif=exif)
    image.save(f"still.{extension}", lossless=True, **extras)
for extension in ["png", "webp", "gif", "tif"]:
    frames = [Image.new("RGB", (48, 32), color) for color in ("red", "teal", "gold")]
    loop = 1 if extension == "gif" else 2
    timing = dict(duration=[40, 90, 300], loop=loop, lossless=True)
    frames[0].save(f"frames.{extension}", save_all=True, append_images=frames[1:], **timing)

deep = pyvips.Image.new_from_array((waves[..., :3] * 65535).astype("uint16"), interpretation="rgb16")
deep.pngsave("deep.png")
deep.tiffsave("deep.tif")
deep.heifsave("deep.avif", bitdepth=12, compression="av1", lossless=True, effort=0)
with open("deep.pnm", "wb") as file:
    file.write(b"P6 48 32 65535\n" + deep.numpy().astype(">u2").tobytes())
