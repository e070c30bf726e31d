//! Reads a large lossless picture a band at a time, where libwebp holds a second copy of all of it.
//!
//! Every function gives `None` for whatever a clean file lacks. libwebp then judges the file.

mod codes;
mod image;
mod transform;

use codes::Bits;
use image::Image;
pub(super) use image::neighbours;
use transform::Transform;

use crate::raster::Size;

/// Below this many pixels, libwebp's copy is small beside the process.
const LARGE: u64 = 1 << 20;
/// With more pixels than this to a byte, libwebp is quicker, and the file leaves room for its copy.
const PIXELS_PER_BYTE: u64 = 8;
/// About how many pixels a band has.
const BAND: usize = 1 << 17;

/// Whether `stream`, the data of a `VP8L` chunk, is better read here than by libwebp.
pub fn suits(stream: &[u8], size: Size) -> bool {
    // The fuzzer's pictures are all small.
    cfg!(fuzzing) || (LARGE..PIXELS_PER_BYTE * stream.len() as u64).contains(&size.area())
}

/// Decodes `stream` to RGB or RGBA. One thread reads a band while another finishes the last.
pub fn decode<const N: usize>(stream: &[u8], size: Size, out: &mut [[u8; N]]) -> Option<()> {
    const SIGNATURE: usize = 0x2F;
    let (mut bits, size) = (
        Bits::new(stream),
        [size.width, size.height].map(|side| side as usize),
    );
    let [signature, width, height, _uses_alpha, version] =
        [8, 14, 14, 1, 3].map(|count| bits.take(count));
    require(signature == SIGNATURE && [width + 1, height + 1] == size && version == 0)?;
    let mut transforms = Transform::read_all(&mut bits, size)?;
    let mut image = Image::start(&mut bits, size, true)?;

    let (width, rows) = (size[0], BAND / size[0]);
    let (mut band, mut next) = (Vec::new(), Vec::new());
    image.read(&mut bits, rows * width, &mut band)?;
    for (index, out) in out.chunks_mut(rows * width).enumerate() {
        let finish = || {
            let pairs = band.chunks_mut(width).zip(out.chunks_mut(width));
            for (y, (row, out)) in (index * rows..).zip(pairs) {
                transforms
                    .iter_mut()
                    .rev()
                    .for_each(|transform| transform.undo(row, y));
                write_row(row, out);
            }
        };
        next.clear();
        rayon::join(|| image.read(&mut bits, rows * width, &mut next), finish).0?;
        std::mem::swap(&mut band, &mut next);
    }
    Some(())
}

fn write_row<const N: usize>(row: &mut [u32], out: &mut [[u8; N]]) {
    // A pass of its own can use vectors.
    for argb in &mut *row {
        *argb = *argb & 0xFF00_FF00 | *argb >> 16 & 0xFF | (*argb & 0xFF) << 16;
    }
    for (out, abgr) in out.iter_mut().zip(row) {
        out.copy_from_slice(&abgr.to_le_bytes()[..N]);
    }
}

fn require(condition: bool) -> Option<()> {
    condition.then_some(())
}

#[cfg(test)]
mod tests {
    use std::borrow::Cow;

    use super::{super::libwebp, *};
    use crate::formats::{Compression, EncodeOptions};
    use crate::raster::{Channels, Raster, Samples};

    /// Where the stream starts in a file with no metadata.
    const STREAM: usize = 20;

    /// libwebp's files of a photo and of a palette, with areas that repeat, and their pixels.
    fn files(size: Size) -> Vec<(Vec<u8>, Raster)> {
        let mut files = Vec::new();
        for has_palette in [false, true] {
            let pixel = |at: u32| {
                let (x, y) = (at % size.width, at / size.width);
                let (x, y) = if y % 32 < 8 { (x % 7, y % 3) } else { (x, y) };
                let mut random = fastrand::Rng::with_seed((x << 16 | y).into());
                let green = x + 2 * y + random.u32(..=x / 4);
                let noise = random.u32(..=y / 8) * u32::from(!has_palette);
                [
                    green * 3 / 2 * u32::from(!has_palette) + noise,
                    green,
                    green + noise,
                    255 - noise,
                ]
                .map(|level| level as u8)
            };
            let samples = Samples::U8((0..size.area() as u32).flat_map(pixel).collect());
            let raster = Raster::new(size, Channels::Rgba, samples);
            for compression in [Compression::None, Compression::Fast, Compression::Best] {
                let options = EncodeOptions {
                    lossless: true,
                    compression,
                    ..Default::default()
                };
                files.push((
                    libwebp::encode(Cow::Borrowed(&raster), &options).unwrap(),
                    raster.clone(),
                ));
            }
        }
        files
    }

    fn read(stream: &[u8], size: Size) -> Option<Vec<u8>> {
        let mut pixels = vec![[0; 4]; size.area() as usize];
        decode(stream, size, &mut pixels).map(|()| pixels.into_flattened())
    }

    #[test]
    fn libwebps_files_are_read_exactly() {
        for size in [Size::new(203, 131), Size::new(1, 300), Size::new(300, 17)] {
            for (file, raster) in files(size) {
                assert!(
                    read(&file[STREAM..], size).unwrap() == raster.bytes(),
                    "{size}"
                );
            }
        }
    }

    #[test]
    fn a_damaged_file_is_read_as_by_libwebp_or_left_to_it() {
        let (size, mut random) = (Size::new(37, 45), fastrand::Rng::with_seed(1));
        for (file, raster) in files(size) {
            assert!(read(&file[STREAM..file.len() - 4], size).is_none());
            for _ in 0..100 {
                let (mut file, mut expected) = (file.clone(), raster.bytes().to_vec());
                let at = random.usize(STREAM..file.len());
                file[at] ^= 1 << random.u8(..8);
                if let Some(pixels) = read(&file[STREAM..], size) {
                    libwebp::decode_into(&file, size, Channels::Rgba, &mut expected).unwrap();
                    assert!(pixels == expected);
                }
            }
        }
    }
}
