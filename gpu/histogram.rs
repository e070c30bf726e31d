//! Looks over the visible pixels of each tile: for their range, or to count them by luma.
//!
//! A block takes a strip of one tile. It counts in shared memory, and adds its counts to the tile's
//! at the end. Counts, minima and maxima don't depend on the order of threads. Memory bounds the speed.

use warpix_kernel::lanes::{Floats, Ints, LANES, Mask};
use warpix_kernel::prelude::*;

use crate::pixels::{Image, LUMA, Pixels, byte_luma, color, weigh};
use crate::sample::Sample;

/// Equal tiles that cover an image. The last of a row or a column may be cut short.
#[derive(Clone, Copy, Portable)]
#[repr(C)]
pub struct Tiles {
    /// A tile's width, in pixels.
    pub width: u32,
    /// A tile's height.
    pub height: u32,
    /// Tiles side by side.
    pub columns: u32,
    /// Tiles one above another.
    pub rows: u32,
    /// The rows of pixels that a block takes.
    pub strip: u32,
}

/// Evenly spaced levels of luma. A pixel counts towards the nearest.
#[derive(Clone, Copy, Portable)]
#[repr(C)]
pub struct Bins {
    /// How many there are: a multiple of 256.
    pub count: u32,
    /// Bins for each unit of the samples.
    pub scale: f32,
    /// The first bin's level, times `scale`.
    pub origin: f32,
}

#[device]
impl Bins {
    /// Where `luma` lies, counted in bins.
    pub fn position(self, luma: Floats) -> Floats {
        luma.fma(Floats::splat(self.scale), Floats::splat(-self.origin))
            .clamp(0.0, (self.count - 1) as f32)
    }
}

/// A block's part of the image.
#[derive(Clone, Copy)]
struct Strip<'a> {
    rows: In2d<'a, Quad>,
    channels: u32,
    /// The columns of pixels, which needn't start or end with a group.
    left: u32,
    right: u32,
    tile: u32,
}

#[device]
impl<'a> Strip<'a> {
    fn of(block: &Block, image: Image<'a>, tiles: Tiles) -> Self {
        let strips = tiles.height.div_ceil(tiles.strip);
        let (row, in_tile) = (block.y() / strips, block.y() % strips * tiles.strip);
        let (rows, left) = (image.rows.cast::<Quad>(), block.x() * tiles.width);
        let top = (row * tiles.height + in_tile).min(rows.height());
        Self {
            rows: rows.tile(
                0,
                top,
                rows.width(),
                tiles.strip.min(tiles.height - in_tile),
            ),
            channels: image.channels,
            left,
            right: image.width.min(left + tiles.width),
            tile: row * tiles.columns + block.x(),
        }
    }

    fn items_in_row<S: Sample>(self) -> u32 {
        (self.right.div_ceil(Pixels::<S>::COUNT) - self.left / Pixels::<S>::COUNT).div_ceil(LANES)
    }

    /// Visits the colours of one item's pixels, with the word that holds each if they are 8-bit. It
    /// says which are in the strip and not fully clear.
    fn visit<S: Sample>(self, item: u32, y: u32, mut visit: impl FnMut([Floats; 3], Ints, Mask)) {
        let group = self.left / Pixels::<S>::COUNT + item * LANES;
        let columns = Pixels::<S>::columns(group);
        let (before, room) = (
            Ints::splat(self.left as i32 - 1) - columns,
            Ints::splat(self.right as i32) - columns,
        );
        let pixels = Pixels::<S>::load(self.rows.row(y), group, self.channels);
        pixels.for_each(|place, pixel| {
            let inside = before.less(Ints::splat(place)) & Ints::splat(place).less(room);
            // The bits of a positive float are positive too.
            visit(
                color::<S>(pixel),
                pixels.words[place as usize],
                inside & Ints::splat(0).less(pixel[3]),
            );
        });
    }
}

/// Where `value` is neither infinite nor a NaN.
#[device]
pub fn is_finite<S: Sample>(value: Floats) -> Mask {
    match S::BITS {
        32 => value.abs().less(Floats::splat(f32::INFINITY)),
        _ => Mask::splat(true),
    }
}

/// Adds each pixel to its bin of its tile. Each block needs a word for each bin, and one to spare.
#[kernel(S in [u8, u16, f32])]
pub fn count<S: Sample>(
    block: &mut Block,
    image: Image,
    tiles: Tiles,
    bins: Bins,
    counts: Out<u64>,
) {
    let strip = Strip::of(block, image, tiles);
    let own = block.shared::<u32>(bins.count + 1);
    block.fill(own, |_| 0);

    block.for_each_2d(strip.items_in_row::<S>(), strip.rows.height(), |item, y| {
        strip.visit::<S>(item, y, |color, word, counted| {
            let luma = weigh(color, LUMA);
            let bin = if S::BITS == 8 {
                byte_luma(word)
            } else {
                bins.position(luma).round()
            };
            let spare = Ints::splat(bins.count as i32);
            own.tally((counted & is_finite::<S>(luma)).select(bin, spare));
        });
    });

    let counts = counts.slice(strip.tile * bins.count, bins.count);
    block.for_each(bins.count, |bin| {
        if own.get(bin) != 0 {
            counts.atomic_add(bin, own.get(bin).into());
        }
    });
}

/// Gives each strip's least and greatest finite colour sample. The grid is one tile wide.
#[kernel(S in [u8, u16, f32])]
pub fn range<S: Sample>(block: &mut Block, image: Image, tiles: Tiles, ranges: Out<[f32; 2]>) {
    let strip = Strip::of(block, image, tiles);
    let (items, empty) = (
        strip.items_in_row::<S>(),
        [
            Floats::splat(f32::INFINITY),
            Floats::splat(f32::NEG_INFINITY),
        ],
    );
    let join = |a: [Floats; 2], b: [Floats; 2]| [a[0].at_most(b[0]), a[1].at_least(b[1])];

    let [least, greatest] = block.reduce(items * strip.rows.height(), empty, join, |item| {
        let mut range = empty;
        strip.visit::<S>(item % items, item / items, |color, _, counted| {
            let mut own = empty;
            unrolled::<3>(|channel| {
                let finite = is_finite::<S>(color[channel]);
                own = join(own, array(|end| finite.select(color[channel], empty[end])));
            });
            range = join(range, array(|end| counted.select(own[end], empty[end])));
        });
        range
    });
    let lanes = ranges.slice(block.y() * LANES, LANES);
    block.fill(lanes, |lane| {
        [
            least.canonical().lane(lane as usize),
            greatest.canonical().lane(lane as usize),
        ]
    });
}
