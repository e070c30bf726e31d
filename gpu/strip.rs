//! How the kernels that survey an image share it out: a block takes every so many rows of one tile.
//!
//! The blocks thus go down the image together, and leave its bottom in a GPU's cache, where the
//! next [`Pass`](crate::pass::Pass) starts.

use warpix_kernel::lanes::{Floats, Ints, LANES, Mask};
use warpix_kernel::prelude::*;

use crate::pixels::{Image, Pixels};
use crate::sample::{Sample, has_alpha};

/// GPU threads in a block. Blocks are large and few, as they take turns to add their results.
pub const THREADS: usize = 512;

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
    /// The blocks that share a tile.
    pub strips: u32,
}

/// A block's part of the image.
#[derive(Clone, Copy)]
pub(crate) struct Strip<'a> {
    /// The tile's rows, of which it has the `first`, and then one in every `step`.
    rows: In2d<'a, Quad>,
    first: u32,
    step: u32,
    channels: u32,
    /// The columns of pixels, which needn't start or end with a group.
    left: u32,
    right: u32,
    pub tile: u32,
}

#[device]
impl<'a> Strip<'a> {
    pub fn of(block: &Block<THREADS>, image: Image<'a>, tiles: Tiles) -> Self {
        let (rows, step) = (image.rows.cast::<Quad>(), tiles.strips.max(1));
        let (row, left) = (block.y() / step, block.x() * tiles.width);
        Self {
            rows: rows.tile(0, row * tiles.height, rows.width(), tiles.height),
            first: block.y() % step,
            step,
            channels: image.channels,
            left,
            right: image.width.min(left + tiles.width),
            tile: row * tiles.columns + block.x(),
        }
    }

    /// Items across and down.
    pub fn items<S: Sample>(self) -> [u32; 2] {
        let groups = self.right.div_ceil(Pixels::<S>::COUNT) - self.left / Pixels::<S>::COUNT;
        let down = self.rows.height().saturating_sub(self.first);
        [groups.div_ceil(LANES), down.div_ceil(self.step)]
    }

    /// Visits the bits of one item's pixels, with the word that holds each if they are 8-bit. It
    /// says which are in the strip and not fully clear.
    pub fn visit<S: Sample>(self, x: u32, y: u32, mut visit: impl FnMut([Ints; 4], Ints, Mask)) {
        let (group, zero) = (self.left / Pixels::<S>::COUNT + x * LANES, Ints::splat(0));
        let pixels = Pixels::<S>::load(
            self.rows.row(self.first + y * self.step),
            group,
            self.channels,
        );

        // A bit for each pixel, which costs less to test than its column and its alpha would.
        let before = |edge: u32| {
            let count = (Ints::splat(edge as i32) - Pixels::<S>::columns(group)).max(zero);
            Ints::from_fn(|lane| (1 << count.lane(lane).min(16)) - 1)
        };
        let mut counted = before(self.right) ^ before(self.left);
        if has_alpha(self.channels as usize) {
            // The bits of a positive float are positive too.
            pixels.for_each(|place, [.., alpha]| {
                counted = zero.less(alpha).select(counted, counted & !(1 << place));
            });
        }
        pixels.for_each(|place, pixel| {
            let word = pixels.words[place as usize];
            visit(
                pixel,
                word,
                (counted & 1 << place).equals(Ints::splat(1 << place)),
            );
        });
    }
}

/// Where `value` is neither infinite nor a NaN.
#[device]
pub(crate) fn is_finite<S: Sample>(value: Floats) -> Mask {
    match S::BITS {
        32 => value.abs().less(Floats::splat(f32::INFINITY)),
        _ => Mask::splat(true),
    }
}
