"""Writes the kinds of file that warpix only reads."""

import struct

import numpy
import pyvips
from PIL import Image

y, x = numpy.mgrid[:45, :71]
waves = numpy.dstack([0.5 + 0.45 * numpy.sin(x * 0.07 + y * 0.05 + c * 1.3) for c in range(4)])
rgba = pyvips.Image.new_from_array((waves * 255).astype("uint8"), interpretation="srgb")
rgb, gray = rgba[:3], rgba[0].copy(interpretation="b-w")
deep = pyvips.Image.new_from_array((waves * 65535).astype("uint16"), interpretation="rgb16")
floats = pyvips.Image.new_from_array((waves * 4 - 1).astype("float32"), interpretation="scrgb")
tiles = dict(tile=True, tile_width=32, tile_height=16)

for name, image in dict(gray=gray, rgb=rgb, rgba=rgba, deep=deep).items():
    for compression in ["none", "lzw", "deflate", "packbits"]:
        image.tiffsave(f"{name}-{compression}.tif", compression=compression, tile_height=16)
        image.tiffsave(f"{name}-{compression}-tiles.tif", compression=compression, bigtiff=True, **tiles)
for predictor in ["none", "horizontal", "float"]:
    floats.tiffsave(f"float-{predictor}.tif", compression="deflate", predictor=predictor, **tiles)
for bits in [1, 2, 4]:
    gray.tiffsave(f"bits-{bits}.tif", bitdepth=bits, miniswhite=bits == 1, **tiles)
rgb.tiffsave("lossy-jpeg.tif", compression="jpeg", tile_height=16)
rgb.tiffsave("lossy-jpeg-rgb-tiles.tif", compression="jpeg", rgbjpeg=True, **tiles)
rgb.tiffsave("lossy-webp.tif", compression="webp", **tiles)
rgb.tiffsave("pyramid.tif", pyramid=True, **tiles)
rgba.tiffsave("lossy-premultiplied.tif", premultiply=True)
deep.heifsave("lossy-10-bit.avif", bitdepth=10, compression="av1", subsample_mode="off", effort=0)

color = Image.fromarray(rgb.numpy())
for compression in ["tiff_ccitt", "group3", "group4"]:
    color.convert("1").save(f"{compression}.tif", compression=compression)
color.convert("1").save("group3-2d-reversed.tif", compression="group3", tiffinfo={292: 1, 266: 2})
color.save("zstd.tif", compression="zstd")
color.convert("P").save("palette.tif")
color.convert("CMYK").save("lossy-cmyk.tif")
color.convert("CMYK").save("lossy-cmyk-jpeg.tif", compression="jpeg")
color.convert("YCbCr").save("lossy-ycbcr.tif", compression="tiff_lzw")
color.convert("1").save("bits.pbm")
color.convert("P").save("palette.bmp")
turns = [Image.fromarray(rgba.numpy()).rotate(angle) for angle in (0, 20, 40)]
turns[0].save("restore.png", save_all=True, append_images=turns[1:], disposal=2)
turns[0].save("restore.gif", save_all=True, append_images=turns[1:], disposal=[1, 3, 2])

# Neither peer writes 12 bits: four big-endian samples, packed into six bytes.
fields = [(256, 2), (257, 2), (258, 12), (259, 1), (262, 1), (273, 8), (279, 6)]
table = b"".join(struct.pack(">HHII", tag, 4, 1, value) for tag, value in fields)
with open("twelve", "wb") as file:
    file.write(b"MM\0*\0\0\0\x0e" + bytes.fromhex("000fff800111") + b"\0\x07" + table + bytes(4))
pyvips.Image.new_from_array(numpy.array([[-257, 0, 2570]], "int16")).tiffsave("signed")
color.save("stack", "TIFF", description="ImageJ=1.53t\nimages=5\n")
color.save("animated", "AVIF", save_all=True, append_images=[color.rotate(180)] * 2, speed=10)
