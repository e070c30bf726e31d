//! Lossless WebP for photographs and for large pictures, in a fraction of libwebp's memory.
//!
//! libwebp holds five copies of a picture while it searches for repeats. Here all cores work on bands
//! of rows, whose bits don't depend on how many there are. Each tile gets a predictor, and tiles that
//! are alike share their codes. Noise has almost no repeats, so only other pictures are searched.

mod band;
mod bits;
mod cache;
mod costs;
mod group;
mod method;
mod palette;
mod predict;
mod prefix;
mod regroup;
mod repeats;
mod search;
#[cfg(test)]
mod tests;

use band::{Band, KINDS};
use bits::Bits;
use costs::Costs;
use group::{Group, Stretch};
use method::Guess;
pub use method::{LARGE, Method};
use palette::Palette;
use predict::Picture;
pub(super) use prefix::LENGTH_ORDER;
use rayon::prelude::*;

use crate::raster::{Raster, Size};

const TILE: usize = 16;

/// The smallest still file that `methods` make of 8-bit RGB or RGBA. It has no metadata.
pub fn encode(raster: &Raster, methods: &[Method]) -> Vec<u8> {
    let files = methods.iter().map(|&method| encode_by(raster, method));
    files.min_by_key(Vec::len).expect("there is a method")
}

/// The data of an `ALPH` chunk, from 8-bit RGB whose green is the alpha.
pub fn encode_alpha(raster: &Raster, method: Method) -> Vec<u8> {
    const COMPRESSED: u8 = 1;
    let mut out = Bits::after(vec![COMPRESSED]);
    write::<3>(Picture::of(raster), method, &mut out);
    out.into_bytes()
}

fn encode_by(raster: &Raster, method: Method) -> Vec<u8> {
    let mut out = Bits::after(b"RIFF\0\0\0\0WEBPVP8L\0\0\0\0\x2F".to_vec());
    let (Size { width, height }, alpha) = (raster.size(), raster.pixel_type().channels.has_alpha());
    out.put(
        ((width - 1) | (height - 1) << 14 | u32::from(alpha) << 28).into(),
        32,
    );
    match alpha {
        true => write::<4>(Picture::of(raster), method, &mut out),
        false => write::<3>(Picture::of(raster), method, &mut out),
    }
    let mut file = out.into_bytes();
    let length = file.len() as u32 - 20;
    file.resize(file.len().next_multiple_of(2), 0);
    file[4..8].copy_from_slice(&(length.next_multiple_of(2) + 12).to_le_bytes());
    file[16..20].copy_from_slice(&length.to_le_bytes());
    file
}

fn write<const N: usize>(picture: Picture<N>, method: Method, out: &mut Bits) {
    const PALETTE: u64 = 0b111;
    let Some(palette) = method.search.and_then(|_| Palette::of(picture.pixels)) else {
        return write_pixels(picture, method, out);
    };
    let colors = palette.differences();
    out.put(PALETTE | (colors.len() as u64 - 1) << 3, 11);
    write_small(&colors, out);
    let (pixels, width) = palette.numbers(picture);
    let method = Method {
        has_cache: false,
        ..method
    };
    write_pixels(
        Picture {
            pixels: &pixels,
            width,
        },
        method,
        out,
    );
}

fn write_pixels<const N: usize>(picture: Picture<N>, method: Method, out: &mut Bits) {
    let (height, rows) = (picture.height(), method.band_rows(picture.width));
    let tops = (0..height).into_par_iter().step_by(rows);
    let mut bands: Vec<_> = tops
        .map(|top| Band::new(picture, top..height.min(top + rows), method))
        .collect();
    regroup(&mut bands, method.regroupings);
    if let Some(reach) = method.search {
        let costs = Costs::of(&count(&bands));
        (bands.par_iter_mut()).for_each(|band| band.repeats = search::find(band, &costs, reach));
        regroup(&mut bands, method.regroupings);
    }

    write_transforms(&bands, picture, method.guess, out);
    let codes = write_codes(&bands, method.has_cache, out);
    let code = |band: Band<N>| {
        let mut bits = Bits::default();
        band.for_each(|kind, stretch| codes[kind].write(stretch, &mut bits));
        bits
    };
    let coded: Vec<_> = bands.into_par_iter().map(code).collect();
    out.reserve(coded.iter().map(Bits::byte_bound).sum());
    coded.into_iter().for_each(|bits| out.append(&bits));
}

fn regroup<const N: usize>(bands: &mut [Band<N>], times: usize) {
    for _ in 0..times {
        let costs = Costs::of(&count(bands));
        (bands.par_iter_mut()).for_each(|band| regroup::regroup(band, &costs));
    }
}

/// States each tile's predictor, and that red and blue have all of green taken out everywhere.
fn write_transforms<const N: usize>(
    bands: &[Band<N>],
    picture: Picture<N>,
    guess: Guess,
    out: &mut Bits,
) {
    const PREDICTOR: u64 = 0b001;
    const COLOR: u64 = 0b011;
    const LARGEST_TILE: usize = 512;
    const ALL: u8 = 32;
    if N > 1 || guess != Guess::Nothing {
        out.put(PREDICTOR, 3);
        let predictors = bands.iter().flat_map(|band| &band.predictors);
        write_map(TILE, predictors.map(|&number| [0, number, 0]), out);
    }
    if N > 1 {
        out.put(COLOR, 3);
        let tiles = picture.width.div_ceil(LARGEST_TILE) * picture.height().div_ceil(LARGEST_TILE);
        write_map(LARGEST_TILE, (0..tiles).map(|_| [0, ALL, ALL]), out);
    }
    // There is no further transform.
    out.put(0, 1);
}

/// How often each kind of tile has each symbol.
fn count<const N: usize>(bands: &[Band<N>]) -> Vec<Group<u32>> {
    /// Fewer pixels than this aren't worth counts of their own.
    const SHARE: usize = 1 << 20;
    let none = || vec![Group::<u32>::default(); KINDS];
    let count = |mut counts: Vec<Group<u32>>, band: &Band<N>| {
        band.for_each(|kind, stretch| counts[kind].count(stretch));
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
        .with_min_len((SHARE / bands[0].residuals.len()).min(8))
        .fold(none, count)
        .reduce_with(add)
        .unwrap_or_default()
}

/// States which group of codes each tile has, and the groups. Gives the group of each kind of tile.
fn write_codes<const N: usize>(
    bands: &[Band<N>],
    has_cache: bool,
    out: &mut Bits,
) -> Vec<Group<prefix::Code>> {
    let kinds = || bands.iter().flat_map(|band| &band.kinds);
    out.put(has_cache.into(), 1);
    if has_cache {
        out.put(cache::BITS.into(), 4);
    }
    // There are several groups.
    out.put(1, 1);
    write_map(TILE, kinds().map(|&kind| [0, kind, 0]), out);
    let groups = kinds().max().map_or(0, |&last| usize::from(last) + 1);
    count(bands)[..groups]
        .iter()
        .map(|counts| counts.state(has_cache, out))
        .collect()
}

/// Writes the side of some tiles, and a picture with one pixel for each.
fn write_map(side: usize, pixels: impl Iterator<Item = [u8; 3]>, out: &mut Bits) {
    out.put((side.ilog2() - 2).into(), 3);
    write_small(&Vec::from_iter(pixels), out);
}

/// Writes a picture that has one group of codes.
fn write_small<const N: usize>(pixels: &[[u8; N]], out: &mut Bits) {
    let (mut stretches, mut at) = (Vec::new(), 0);
    for repeat in repeats::find(pixels, false) {
        stretches.extend([
            Stretch::Pixels(&pixels[at..repeat.start as usize]),
            Stretch::Repeat(repeat),
        ]);
        at = (repeat.start + repeat.length) as usize;
    }
    stretches.push(Stretch::Pixels(&pixels[at..]));
    let mut counts = Group::default();
    stretches.iter().for_each(|&stretch| counts.count(stretch));
    // There is no cache of colours.
    out.put(0, 1);
    let codes = counts.state(false, out);
    stretches
        .into_iter()
        .for_each(|stretch| codes.write(stretch, out));
}
