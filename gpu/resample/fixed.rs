//! Resamples, blurs or sharpens opaque 8-bit pixels in fixed point, in one launch.
//!
//! Summing down columns is the easy direction: every lane of a vector shares one weight. So a block
//! sums down the columns of its tile, turns the result on its side, sums down the columns again, and
//! turns that back. The source is read about once, and nothing else touches global memory.
//!
//! Like Pillow, it rounds to 8 bits between the two sums.

use warpix_kernel::lanes::{BYTES, Bytes, LANES, Sums};
use warpix_kernel::prelude::*;

/// A weight's fraction bits. The weights of one output add up to exactly 1.
pub const FRACTION_BITS: u32 = 14;

/// Neighbouring outputs that share one window of the source, and so its loads.
pub const GROUP: usize = 2;

/// For each output of a group, the `i16` weights of two neighbouring source samples.
#[derive(Clone, Copy, Default, PartialEq, Portable)]
#[repr(C, align(8))]
pub struct WeightPairs(pub [u32; GROUP]);

/// The weights along one axis.
#[derive(Clone, Copy, Argument)]
#[repr(C)]
pub struct Axis<'a> {
    /// Where each group's window starts. They never go down.
    pub first: In<'a, u32>,
    /// Rows of `pairs` entries: see [`row_of`](Self::row_of).
    pub weights: In<'a, WeightPairs>,
    /// Half the length of a window.
    pub pairs: u32,
    /// The first and the last of a run of groups with equal weights, as in a blur or at a whole ratio.
    pub alike: [u32; 2],
}

#[device]
impl Axis<'_> {
    /// A group's row of weights. Those that are alike share one.
    pub fn row_of(&self, group: u32) -> u32 {
        group - (group.min(self.alike[1]).saturating_sub(self.alike[0]))
    }

    /// How many rows of weights `groups` groups from `start` on have.
    pub fn rows_of(&self, start: u32, groups: u32) -> u32 {
        self.row_of(start + groups - 1) + 1 - self.row_of(start)
    }
}

/// A tile's part of an [`Axis`], in shared memory. Read from global memory, the weights would make
/// each step of a sum wait for the cache.
struct Staged<'a> {
    from: Axis<'a>,
    first: Shared<'a, u32>,
    weights: Shared<'a, WeightPairs>,
}

#[device]
impl<'a> Staged<'a> {
    /// Makes room for `outputs` outputs from `start` on.
    fn new<'b: 'a>(
        block: &mut Block<'b, THREADS>,
        axis: Axis<'a>,
        start: u32,
        outputs: u32,
    ) -> Self {
        let (start, groups, pairs) = (start / GROUP as u32, outputs / GROUP as u32, axis.pairs);
        let from = Axis {
            first: axis.first.slice(start, groups),
            weights: axis.weights.slice(
                axis.row_of(start) * pairs,
                axis.rows_of(start, groups) * pairs,
            ),
            pairs,
            alike: array(|end| axis.alike[end].saturating_sub(start)),
        };
        Self {
            from,
            first: block.shared(groups),
            weights: block.shared(from.weights.len()),
        }
    }

    /// Copies entry `i` of each table that has one.
    fn copy(&self, i: u32) {
        if i < self.first.len() {
            self.first.set(i, self.from.first.get(i));
        }
        if i < self.weights.len() {
            self.weights.set(i, self.from.weights.get(i));
        }
    }

    /// A group's outputs, from column `x` of `source`, whose top row is number `top` of the axis.
    fn apply(
        &self,
        group: u32,
        source: View2d<Bytes, impl Space>,
        x: u32,
        top: u32,
    ) -> [Bytes; GROUP] {
        let mut sums = [Sums::splat(1 << (FRACTION_BITS - 1)); GROUP];
        let mut add = |pairs: u32| {
            let window = source.column(x, self.first.get(group) - top, 2 * pairs);
            window.for_each_pair(
                self.weights.slice(self.from.row_of(group) * pairs, pairs),
                |[upper, lower], WeightPairs(weights)| {
                    let pairs = upper.zip(lower);
                    sums = array(|output| sums[output].add_products(pairs, weights[output]));
                },
            );
        };
        // Steps come in fours, twos and ones, so a GPU would wait twice for the loads of a 5x5 blur.
        match self.from.pairs {
            3 if LANES == 1 => add(3),
            pairs => add(pairs),
        }
        array(|output| sums[output].narrow(FRACTION_BITS))
    }
}

/// What a block's shared memory depends on.
#[derive(Clone, Copy)]
pub struct Tile {
    /// The device's [`BYTES`].
    pub rows: u32,
    /// Output pixels across.
    pub width: u32,
    /// The most source pixels that they draw on.
    pub span: u32,
    /// Samples in a pixel.
    pub channels: u32,
}

impl Tile {
    /// The shared memory that a block needs.
    pub fn shared_bytes(self, xs: &Axis, ys: &Axis) -> u32 {
        let staged = |outputs: u32, axis: &Axis| {
            let (groups, all) = (outputs / GROUP as u32, axis.first.len());
            let tiles = (0..all).step_by(groups as usize);
            let rows = tiles
                .map(|start| axis.rows_of(start, groups.min(all - start)))
                .max();
            4 * groups + rows.unwrap_or(0) * axis.pairs * size_of::<WeightPairs>() as u32 + 64
        };
        let turned = (self.span * self.channels).next_multiple_of(self.rows) + self.rows;
        staged(self.width, xs)
            + staged(self.rows, ys)
            + self.rows * (turned + turned.max(self.width * self.channels))
    }
}

/// Small blocks, and many of them, keep a multiprocessor busy while each waits at its barriers.
const THREADS: usize = 128;

/// Each block makes [`BYTES`] rows of `tile_width` pixels. With an `amount` above 0, the sums are a
/// blur, and each sample moves that many times its difference away from it.
#[kernel(C in [1, 3], min_blocks = 5)]
pub fn resample<const C: u32>(
    block: &mut Block<THREADS>,
    source: In2d<u8>,
    xs: Axis,
    ys: Axis,
    amount: f32,
    tile_width: u32,
    out: Out2d<u8>,
) {
    let (left, top) = (block.x() * tile_width, block.y() * BYTES);
    let out = out.tile(left * C, top, tile_width * C, BYTES);
    let width = out.width() / C;
    let (xs, ys) = (
        Staged::new(block, xs, left, width),
        Staged::new(block, ys, top, BYTES),
    );
    let longest = xs
        .first
        .len()
        .max(xs.weights.len())
        .max(ys.weights.len())
        .max(BYTES);
    block.for_each(longest, |i| {
        xs.copy(i);
        ys.copy(i);
    });

    // The source pixels that the tile draws on, and the vectors that hold them.
    let start = xs.first.get(0);
    let span = xs.first.get(xs.first.len() - 1) + 2 * xs.from.pairs - start;
    let skipped = start * C / BYTES;
    let vectors = ((start + span) * C).div_ceil(BYTES) - skipped;
    let len = (vectors * BYTES).max(width * C);
    let spare = block.shared::<Bytes>(if amount > 0.0 { len } else { vectors * BYTES });
    let (turned, sums) = (spare.slice(0, vectors * BYTES), block.shared::<Bytes>(len));

    let (source, tall) = (source.cast::<Bytes>(), sums.rows(vectors, BYTES));
    block.fill_rows(tall, |x, group| ys.apply(group, source, skipped + x, 0));
    block.transpose(tall.cast(), turned.rows(1, turned.len()).cast());

    // Now each source pixel is a row, with one vector for each channel.
    let pixels = turned.slice(start * C % BYTES, span * C).rows(C, span);
    block.fill_rows(sums.rows(C, width), |channel, group| {
        xs.apply(group, pixels, channel, start)
    });
    let sums = sums.rows(1, width * C).cast();
    if amount == 0.0 {
        return block.transpose_back(sums, out);
    }

    let (out, blurred) = (out.cast::<Bytes>(), spare.rows(width * C / BYTES, BYTES));
    block.transpose_back(sums, blurred.cast());
    let source = source.window(left * C / BYTES, top, out.width(), out.height());
    // The sample's own weight can be 2, which takes one more whole bit.
    let bits = FRACTION_BITS - 1;
    let away = (amount * (1 << bits) as f32) as u32;
    let weights = ((1 << bits) + away) | away.wrapping_neg() << 16;
    block.fill_2d(out, |x, y| {
        let pairs = source.get(x, y).zip(blurred.get(x, y));
        Sums::splat(1 << (bits - 1))
            .add_products(pairs, weights)
            .narrow(bits)
    });
}
