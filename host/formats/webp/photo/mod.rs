//! Lossless WebP for photographs, in a fraction of libwebp's time and memory.
//!
//! libwebp holds five copies of a picture while it searches for repeats, and noise has almost none.
//! What counts there is a good guess at each pixel, and codes that suit how far off the guesses are.
//! So each tile gets a predictor, and tiles that are about as noisy share their codes. All cores
//! work on bands of rows, whose bits don't depend on how many there are.

mod band;
mod bits;
mod cache;
mod group;
mod predict;
mod prefix;
mod regroup;
mod repeats;

use std::collections::HashSet;

use band::{Band, KINDS, Stretch};
use bits::Bits;
use group::Group;
use predict::Picture;
pub(super) use prefix::LENGTH_ORDER;
use rayon::prelude::*;

use crate::{
    formats::deflate::Trial,
    raster::{Raster, Size},
};

const TILE: usize = 16;
/// Below this many pixels, the codes take more room than they save.
const SMALL: u64 = 1 << 16;
/// How much a photograph may grow, in percent, when Deflate doesn't search. A drawing grows far more.
const PHOTO_GROWTH: usize = 40;
/// From this many, libwebp's memory counts for more than the short repeats that it would find.
pub const LARGE: u64 = 8_000_000;
/// More steps gain almost nothing.
const REGROUPINGS: usize = 3;

/// How hard the encoder looks for a small file.
#[derive(Clone, Copy, PartialEq)]
enum Effort {
    Quick,
    Thorough,
    ThoroughWithCache,
}

/// Whether `raster`, in 8-bit RGB or RGBA, is better written here than by libwebp.
pub fn suits(raster: &Raster) -> bool {
    let area = raster.size().area();
    area >= SMALL && {
        let trial = Trial::of(raster);
        (trial.grows_at_most(PHOTO_GROWTH) || area >= LARGE)
            && trial.is_detailed()
            && !suits_palette(raster)
    }
}

/// Whether some pixels, spread over the picture, have at most 256 colours, and not only greys.
fn suits_palette(raster: &Raster) -> bool {
    let pixels = raster.bytes().chunks_exact(raster.pixel_type().bytes());
    let step = (pixels.len() / 4096) | 1;
    let colors = HashSet::<_>::from_iter(pixels.step_by(step));
    let is_gray = colors.len() > 64 && colors.iter().all(|color| color[..2] == color[1..3]);
    colors.len() <= 256 && !is_gray
}

/// A still file with no metadata.
pub fn encode(raster: &Raster) -> Vec<u8> {
    encode_with(raster, Effort::Quick)
}

/// As [`encode`], and about as small as libwebp can make a photograph.
pub fn encode_thoroughly(raster: &Raster) -> Vec<u8> {
    let files =
        [Effort::Thorough, Effort::ThoroughWithCache].map(|effort| encode_with(raster, effort));
    files.into_iter().min_by_key(Vec::len).unwrap_or_default()
}

/// The data of an `ALPH` chunk, from 8-bit RGB whose green is the alpha.
pub fn encode_alpha(raster: &Raster) -> Vec<u8> {
    const COMPRESSED: u8 = 1;
    let mut out = Bits::after(vec![COMPRESSED]);
    write::<3>(raster, Effort::Quick, &mut out);
    out.into_bytes()
}

fn encode_with(raster: &Raster, effort: Effort) -> Vec<u8> {
    let mut out = Bits::after(b"RIFF\0\0\0\0WEBPVP8L\0\0\0\0\x2F".to_vec());
    let (Size { width, height }, alpha) = (raster.size(), raster.pixel_type().channels.has_alpha());
    out.put(
        ((width - 1) | (height - 1) << 14 | u32::from(alpha) << 28).into(),
        32,
    );
    match alpha {
        true => write::<4>(raster, effort, &mut out),
        false => write::<3>(raster, effort, &mut out),
    }
    let mut file = out.into_bytes();
    let length = file.len() as u32 - 20;
    file.resize(file.len().next_multiple_of(2), 0);
    file[4..8].copy_from_slice(&(length.next_multiple_of(2) + 12).to_le_bytes());
    file[16..20].copy_from_slice(&length.to_le_bytes());
    file
}

fn write<const N: usize>(raster: &Raster, effort: Effort, out: &mut Bits) {
    let size = raster.size();
    let picture = Picture::<N> {
        pixels: raster.bytes().as_chunks().0,
        width: size.width as usize,
    };
    let height = size.height as usize;
    let tops = (0..height).into_par_iter().step_by(band::ROWS);
    let mut bands: Vec<_> = tops
        .map(|top| Band::new(picture, top..height.min(top + band::ROWS), effort))
        .collect();
    if effort != Effort::Quick {
        for _ in 0..REGROUPINGS {
            regroup::regroup(&count(&bands), &mut bands);
        }
    }

    write_transforms(&bands, size, out);
    let codes = write_codes(&bands, effort, out);
    let code = |band: Band<N>| {
        let mut bits = Bits::default();
        band.for_each(|kind, stretch| match stretch {
            Stretch::Pixels(pixels) => codes[kind].write_pixels(pixels, &mut bits),
            Stretch::Cached(pixels) => codes[kind].write_cached(pixels, &mut bits),
            Stretch::Repeat(repeat) => codes[kind].write_repeat(repeat, &mut bits),
        });
        bits
    };
    let coded: Vec<_> = bands.into_par_iter().map(code).collect();
    out.reserve(coded.iter().map(Bits::byte_bound).sum());
    coded.into_iter().for_each(|bits| out.append(&bits));
}

/// States each tile's predictor, and that red and blue have all of green taken out everywhere.
fn write_transforms<const N: usize>(bands: &[Band<N>], size: Size, out: &mut Bits) {
    const PREDICTOR: u64 = 0b001;
    const COLOR: u64 = 0b011;
    const LARGEST_TILE: u32 = 512;
    const ALL: u8 = 32;
    out.put(PREDICTOR, 3);
    let predictors = bands.iter().flat_map(|band| &band.predictors);
    write_map(TILE as u32, predictors.map(|&number| [0, number, 0]), out);
    out.put(COLOR, 3);
    let tiles = size.width.div_ceil(LARGEST_TILE) * size.height.div_ceil(LARGEST_TILE);
    write_map(LARGEST_TILE, (0..tiles).map(|_| [0, ALL, ALL]), out);
    // There is no further transform.
    out.put(0, 1);
}

/// How often each kind of tile has each symbol.
fn count<const N: usize>(bands: &[Band<N>]) -> Vec<Group<u32>> {
    let none = || vec![Group::<u32>::default(); KINDS];
    let count = |mut counts: Vec<Group<u32>>, band: &Band<N>| {
        band.for_each(|kind, stretch| match stretch {
            Stretch::Pixels(pixels) => counts[kind].count_pixels(pixels),
            Stretch::Cached(pixels) => counts[kind].count_cached(pixels),
            Stretch::Repeat(repeat) => counts[kind].count_repeat(repeat),
        });
        counts
    };
    let add = |mut all: Vec<Group<u32>>, more: Vec<_>| {
        all.iter_mut()
            .zip(&more)
            .for_each(|(all, more)| all.add(more));
        all
    };
    bands
        .par_iter()
        .with_min_len(8)
        .fold(none, count)
        .reduce_with(add)
        .unwrap_or_default()
}

/// States which group of codes each tile has, and the groups. Gives the group of each kind of tile.
fn write_codes<const N: usize>(
    bands: &[Band<N>],
    effort: Effort,
    out: &mut Bits,
) -> Vec<Group<prefix::Code>> {
    let kinds = || bands.iter().flat_map(|band| &band.kinds);
    let has_cache = effort == Effort::ThoroughWithCache;
    out.put(has_cache.into(), 1);
    if has_cache {
        out.put(cache::BITS.into(), 4);
    }
    // There are several groups.
    out.put(1, 1);
    write_map(TILE as u32, kinds().map(|&kind| [0, kind, 0]), out);
    let groups = kinds().max().map_or(0, |&last| usize::from(last) + 1);
    count(bands)[..groups]
        .iter()
        .map(|counts| counts.state(has_cache, out))
        .collect()
}

/// Writes the side of some tiles, and a picture with one pixel for each.
fn write_map(side: u32, pixels: impl Iterator<Item = [u8; 3]>, out: &mut Bits) {
    let (pixels, mut counts) = (Vec::from_iter(pixels), Group::default());
    counts.count_pixels(&pixels);
    // The fourth bit says that there is no cache of colours.
    out.put((side.ilog2() - 2).into(), 4);
    counts.state(false, out).write_pixels(&pixels, out);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::formats::webp::libwebp;
    use crate::raster::{Channels, Samples};

    /// Faint noise over a slope, and then a flat area.
    #[test]
    fn libwebp_reads_every_effort_and_more_effort_writes_less() {
        let size = Size::new(301, 230);
        for channels in [Channels::Rgb, Channels::Rgba] {
            let (mut random, count) = (fastrand::Rng::with_seed(1), channels.count());
            let sample = |at: usize| match at / count {
                pixel @ ..60_000 => (pixel % 301 / 2) as u8 + u8::from(random.u8(..9) == 0),
                _ => 9,
            };
            let samples = (0..size.area() as usize * count).map(sample).collect();
            let raster = Raster::new(size, channels, Samples::U8(samples));
            let [quick, _, cached] = [Effort::Quick, Effort::Thorough, Effort::ThoroughWithCache]
                .map(|effort| {
                    let (file, mut read) =
                        (encode_with(&raster, effort), vec![0; raster.bytes().len()]);
                    libwebp::decode_into(&file, size, channels, &mut read).unwrap();
                    assert!(read == raster.bytes());
                    file.len()
                });
            assert!(cached < quick, "{cached} bytes against {quick}");
        }
    }
}
