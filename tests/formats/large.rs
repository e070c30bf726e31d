//! Pictures that are large enough for all cores to share, and for lossless WebP's own encoder.

use libtest_mimic::Trial;
use warpix::{
    formats::{self, Compression, EncodeOptions, Format},
    raster::{Channels, Depth, PixelType, Raster, Samples, Size},
};

use crate::{
    fixtures::*,
    needs::{Need, trials},
    peers::{Folder, Reader},
};

pub fn trials() -> Vec<Trial> {
    let mut all =
        trials!([]; the_bytes_do_not_depend_on_the_cores, a_lossless_webp_is_exact_in_any_shape);
    all.extend(trials!([Need::Peers]; a_large_lossy_webp_keeps_its_alpha_exactly, uncompressed_pixels_are_found_wherever_they_lie, a_peer_reads_every_piece, a_lossless_webp_is_about_as_small_as_libwebps, a_large_lossless_webp_is_read_exactly));
    all
}

/// Waves under noise that grows downwards, with a flat patch and a patch that repeats.
fn photo(size: Size, pixel: PixelType) -> Raster {
    paint(size, pixel, |x, y, channel| {
        let x = if (40..48).contains(&y) { x % 101 } else { x };
        let noise = |salt| fastrand::Rng::with_seed(u64::from(x << 16 | y) << 3 | salt).f32();
        let wave = 0.5 + 0.3 * (x as f32 * 0.07 + y as f32 * 0.05 + channel as f32).sin();
        match (x, y) {
            (30..90, 3..38) => 1.0,
            _ => {
                wave + 0.02 * noise(channel as u64) + 0.1 * noise(7) * y as f32 / size.height as f32
            }
        }
    })
}

fn written(raster: &Raster, format: Format, compression: Compression) -> Vec<u8> {
    let options = EncodeOptions {
        lossless: true,
        compression,
        ..Default::default()
    };
    formats::encode(raster.clone().into(), format, &options).unwrap()
}

fn the_bytes_do_not_depend_on_the_cores() {
    let raster = photo(Size::new(401, 700), RGBA8);
    for format in [Format::Png, Format::Tiff, Format::WebP] {
        let [one, three] = [1, 3].map(|threads| {
            let pool = rayon::ThreadPoolBuilder::new()
                .num_threads(threads)
                .build()
                .unwrap();
            pool.install(|| written(&raster, format, Compression::Fast))
        });
        assert!(one == three && pixels(&one) == raster, "{format}");
    }
}

/// libwebp reads what it had no part in writing.
fn a_lossless_webp_is_exact_in_any_shape() {
    for (width, height, pixel) in [
        (257, 257, RGB8),
        (2049, 33, RGBA8),
        (5, 16383, RGB8),
        (512, 128, RGBA8),
    ] {
        let raster = photo(Size::new(width, height), pixel);
        assert!(
            pixels(&encode_exactly(raster.clone(), Format::WebP)) == raster,
            "{width}x{height}"
        );
    }
}

fn a_lossless_webp_is_about_as_small_as_libwebps() {
    let (folder, raster) = (Folder::new(), photo(Size::new(400, 300), RGB8));
    folder.write("a.ppm", &encode(raster.clone(), Format::Pnm));
    folder.python("from PIL import Image\nImage.open('a.ppm').save('a.webp', lossless=True, method=1, quality=20)");
    let [ours, theirs] =
        [encode_exactly(raster, Format::WebP), folder.read("a.webp")].map(|file| file.len());
    assert!(100 * ours <= 110 * theirs, "{ours} bytes against {theirs}");
}

/// Its last rows repeat its first, from nearly as far back as the format reaches.
fn a_large_lossless_webp_is_read_exactly() {
    let folder = Folder::new();
    folder.python(
        "import numpy\nfrom PIL import Image\n\
         rows = numpy.random.default_rng(1).integers(0, 16, (1000, 1031, 3), 'u1').cumsum(1, 'u1')\n\
         image = Image.fromarray(numpy.vstack([rows, rows[:150]]))\n\
         image.save('a.ppm')\n\
         image.save('a.webp', lossless=True, method=1, quality=80, xmp=b'<x/>')",
    );
    assert!(pixels(&folder.read("a.webp")) == pixels(&folder.read("a.ppm")));
}

fn a_large_lossy_webp_keeps_its_alpha_exactly() {
    let folder = Folder::new();
    folder.python(
        "import numpy\n\
         pixels = numpy.full((2001, 4001, 4), 90, 'u1')\n\
         pixels[..., 3] = numpy.random.default_rng(1).integers(0, 16, (2001, 4001), 'u1').cumsum(1, 'u1')\n\
         open('a.raw', 'wb').write(pixels.tobytes())",
    );
    let raster = Raster::new(
        Size::new(4001, 2001),
        Channels::Rgba,
        Samples::U8(folder.read("a.raw")),
    );
    folder.write("a.webp", &encode(raster, Format::WebP));
    folder.python(
        "from PIL import Image\n\
         assert Image.open('a.webp').getchannel('A').tobytes() == open('a.raw', 'rb').read()[3::4]",
    );
}

/// Strips that follow each other become the raster where they are, and swapped ones must not.
fn uncompressed_pixels_are_found_wherever_they_lie() {
    let folder = Folder::new();
    let raster = photo(Size::new(301, 700), RGB8);
    folder.write("a.tif", &written(&raster, Format::Tiff, Compression::None));
    folder.python(
        "import struct\nfrom PIL import Image\n\
         image, pack = Image.open('a.tif'), lambda *offsets: struct.pack('<II', *offsets)\n\
         a, b = image.tag_v2[273][:2]\n\
         open('swapped.tif', 'wb').write(open('a.tif', 'rb').read().replace(pack(a, b), pack(b, a)))\n\
         open('padded.ppm', 'wb').write(b'P6 #\\n301 700 255\\n' + image.tobytes() + b'more')",
    );
    let names = ["a.tif", "padded.ppm", "swapped.tif"];
    let readings = Reader::Pillow.read(&names.map(|name| folder.write(name, &folder.read(name))));
    for (name, reading) in names.into_iter().zip(readings) {
        let owned = formats::decode(folder.read(name), &Default::default()).unwrap();
        assert!(owned.frames[0].raster == *reading.first(), "{name}");
        assert_eq!(pixels(&folder.read(name)) == raster, name != "swapped.tif");
    }
}

fn a_peer_reads_every_piece() {
    let (folder, size) = (Folder::new(), Size::new(301, 1200));
    let noisy = photo(size, RGB8);
    let stripes = paint(size, RGB8, |x, y, _| ((x / 7 + y / 5) % 3) as f32 / 2.0);
    let deep = photo(size, PixelType::new(Channels::GrayAlpha, Depth::U16));
    let (mut paths, mut expected) = (Vec::new(), Vec::new());
    for raster in [&noisy, &stripes, &deep] {
        for format in [Format::Png, Format::Tiff] {
            for compression in [Compression::None, Compression::Fast] {
                let file = written(raster, format, compression);
                assert!(pixels(&file) == *raster);
                paths.push(folder.write(format!("{}.{}", paths.len(), format.extension()), &file));
                expected.push(raster);
            }
        }
    }
    for (reading, raster) in Reader::Libvips.read(&paths).iter().zip(expected) {
        assert!(reading.first() == raster);
    }
    // Python's zlib minds the checksum, and how the stream ends.
    folder.python(
        "import glob, zlib\n\
         for name in glob.glob('*.png'):\n  \
           file, at, stream = open(name, 'rb').read(), 8, b''\n  \
           while at < len(file):\n    \
             end = at + 8 + int.from_bytes(file[at:at + 4], 'big')\n    \
             stream, at = stream + file[at + 8:end] * (file[at + 4:at + 8] == b'IDAT'), end + 4\n  \
           zlib.decompress(stream)",
    );
}
