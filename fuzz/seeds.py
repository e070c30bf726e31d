"""The inputs that each target starts from. They are small, and all drawn or written here."""

import io
import itertools
import os
import struct
from pathlib import Path

from PIL import Image, ImageCms

XMP = b"""<?xpacket begin="" id="W5M0MpCehiHzreSzNTczkc9d"?><x:xmpmeta xmlns:x="adobe:ns:meta/">
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<rdf:Description rdf:about="" xmlns:dc="http://purl.org/dc/elements/1.1/"
 xmlns:exif="http://ns.adobe.com/exif/1.0/" exif:FNumber="28/10" exif:GPSLatitude="1,2N">
<dc:title><rdf:Alt><rdf:li xml:lang="en">A &amp; B&#33;<![CDATA[<c>]]></rdf:li></rdf:Alt></dc:title><!-- d -->
<rights xmlns="http://purl.org/dc/elements/1.1/">e</rights>
</rdf:Description></rdf:RDF></x:xmpmeta><?xpacket end="w"?>"""


def saved(mode, kind, size=(21, 18), frames=1, **options):
    def draw(number):
        bands = [Image.effect_mandelbrot(size, (-2, -1, 1, 1), 5 + 9 * band + number) for band in range(3)]
        picture = Image.merge("RGB", bands)
        return picture.quantize(8) if mode == "P" else picture.convert(mode)

    first, *others = map(draw, range(frames))
    first.save(file := io.BytesIO(), kind, save_all=frames > 1, append_images=others, **options)
    return file.getvalue()


def exif(order="<"):
    block = Image.Exif()
    block.endian = order
    block.update({270: "Caption", 274: 6, 282: 72.0, 283: 72.0, 296: 2, 315: "Author"})
    block[0x8825] = {1: "N", 2: (1.0, 2.0, 3.0)}
    block[0x8769] = {0x829A: 0.01, 0xA002: 5, 0x927C: b"\xff\xd8\xff\xdb" + bytes(130) + b"\xff\xd9"}
    return block.tobytes()


def public(folder):
    """The small files among the public images, if WARPIX_CORPUS names them."""
    corpus = os.environ.get("WARPIX_CORPUS")
    paths = sorted(Path(corpus, folder).rglob("*")) if corpus else []
    return (path.read_bytes() for path in paths if path.is_file() and path.stat().st_size < 8192)


def jpeg():
    variants = [{}, {"optimize": True, "quality": 100}, {"restart_marker_blocks": 2}, {"progressive": True}]
    for subsampling, options in itertools.product(range(3), variants):
        yield saved("RGB", "JPEG", subsampling=subsampling, **options)
    yield from (saved(mode, "JPEG", optimize=True) for mode in ("L", "CMYK"))
    yield saved("RGB", "JPEG", (150, 100), optimize=True, exif=exif())
    yield from public("jpeg")


def files():
    packings = ["raw", "packbits", "tiff_lzw", "tiff_adobe_deflate"]
    for mode, compression in itertools.product(["1", "P", "LA", "RGB", "RGBA", "CMYK", "I", "F"], packings):
        yield saved(mode, "TIFF", (9, 7), compression=compression)
    yield from (saved("1", "TIFF", compression=fax) for fax in ("group3", "group4", "tiff_ccitt"))
    yield from (saved(mode, "TIFF", compression="jpeg") for mode in ("L", "RGB", "YCbCr"))
    yield saved("YCbCr", "TIFF")
    yield saved("RGB", "TIFF", compression="tiff_lzw", tiffinfo={317: 2, 278: 5})
    yield saved("F", "TIFF", compression="tiff_lzw", tiffinfo={317: 3})
    yield saved("L", "TIFF", frames=2, big_tiff=True, exif=exif())
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    for kind in ("PNG", "WEBP", "GIF"):
        yield saved("RGBA", kind, frames=2)
        yield saved("P", kind, exif=exif(), icc_profile=profile)
    for mode, method in itertools.product(["P", "RGB", "RGBA"], [0, 6]):
        yield saved(mode, "WEBP", lossless=True, method=method)
    yield from (saved("RGB", kind, (5, 3)) for kind in ("BMP", "PPM", "AVIF"))
    yield from public("other")


def metadata():
    yield from (exif(order)[6:] for order in "<>")
    yield XMP
    sets = [(1, 90, b"\x1b%G"), (2, 80, b"Author"), (2, 90, b"City"), (2, 120, b"Caf\xe9")]
    iptc = b"".join(struct.pack(">BBBH", 0x1C, record, number, len(text)) + text for record, number, text in sets)
    yield b"8BIM\x04\x04\0\0" + struct.pack(">I", len(iptc)) + iptc


def cube():
    colors = "".join(f"{r} {g} {b}.5e-1\n" for b, g, r in itertools.product((0, 1), repeat=3))
    for header in ('TITLE "a" # b', "DOMAIN_MIN 0 0 -1\r\nDOMAIN_MAX 1 2 1", "LUT_3D_INPUT_RANGE 0 1"):
        yield from (f"{header}\nLUT_3D_SIZE 2\n{colors}".encode(encoding) for encoding in ("utf-8", "utf-16"))


def flags():
    texts = "8x6 8x x6 3,50% 2x2+1+1 0.5 -1,2e1,3 5%,95% #ffaa00 rgb(1,2,3) red 3/8 gpu:1 h 1,0,0,0,1,0 1,2,1;2,4,2;1,2,1"
    return map(str.encode, texts.split())


def names():
    for template in ("out/", "a.png", "{dir}/{stem}-{width}x{height}.{ext}", "{{a}}/{stem}.jpg"):
        for listed in (b'a.jpg\r\n "b/c.PNG" \n', b"a\0b/a.pgm\0", "a.png\nb.png".encode("utf-16")):
            yield template.encode() + b"\n" + listed
