//! Resamples opaque 8-bit pixels in fixed point, in one launch.
//!
//! Summing down columns is the easy direction: every lane of a vector shares one weight. So a block
//! sums down the columns of its tile, turns the result on its side, sums down the columns again, and
//! turns that back. The source is read about once, and nothing else touches global memory.
//!
//! Like Pillow, it rounds to 8 bits between the two sums.

use warpix_kernel::Walk;
use warpix_kernel::lanes::{BYTES, Bytes, Sums};
use warpix_kernel::prelude::*;

/// A weight's fraction bits. The weights of one output add up to exactly 1.
pub const FRACTION_BITS: u32 = 14;

/// Neighbouring outputs that share one window of the source, and so its loads.
pub const GROUP: usize = 2;

/// For each output of a group, the `i16` weights of two neighbouring source samples.
#[derive(Clone, Copy, Default, Portable)]
#[repr(C, align(8))]
pub struct WeightPairs(pub [u32; GROUP]);

/// The weights along one axis.
#[derive(Clone, Copy, Argument)]
#[repr(C)]
pub struct Axis<'a> {
    /// Where each group's window starts. They never go down.
    pub first: In<'a, u32>,
    /// `pairs` entries for each group.
    pub weights: In<'a, WeightPairs>,
    /// Half the length of a window.
    pub pairs: u32,
}

#[device]
impl Axis<'_> {
    /// A group's outputs, from the window of `source` that `first` names.
    fn apply<S: Space>(&self, group: u32, source: Walk<Bytes, S>) -> [Bytes; GROUP] {
        let weights = self.weights.slice(group * self.pairs, self.pairs);
        let mut sums = [Sums::splat(1 << (FRACTION_BITS - 1)); GROUP];
        source.for_each_pair(weights, |[upper, lower], WeightPairs(weights)| {
            let pairs = upper.zip(lower);
            sums = array(|output| sums[output].add_products(pairs, weights[output]));
        });
        array(|output| sums[output].narrow(FRACTION_BITS))
    }
}

/// The shared memory that a block needs, if its tile's `width` pixels come from `span` of the source.
pub const fn shared_bytes(vector: u32, channels: u32, span: u32, width: u32) -> u32 {
    let (turned, wide) = (
        (span * channels).next_multiple_of(vector) + vector,
        width * channels,
    );
    vector * (turned + if turned > wide { turned } else { wide })
}

/// Each block makes [`BYTES`] rows of `tile_width` pixels.
#[kernel(C in [1, 3], T in [128, 256])]
pub fn resample<const C: u32, const T: usize>(
    block: &mut Block<T>,
    source: In2d<u8>,
    xs: Axis,
    ys: Axis,
    tile_width: u32,
    out: Out2d<u8>,
) {
    let (left, top) = (block.x() * tile_width, block.y() * BYTES);
    let out = out.tile(left * C, top, tile_width * C, BYTES);
    let width = out.width() / C;
    let (first_x, first_y) = (left / GROUP as u32, top / GROUP as u32);

    // The source pixels that the tile draws on, and the vectors that hold them.
    let start = xs.first.get(first_x);
    let span = xs.first.get(first_x + width / GROUP as u32 - 1) + 2 * xs.pairs - start;
    let skipped = start * C / BYTES;
    let vectors = ((start + span) * C).div_ceil(BYTES) - skipped;

    let source = source.cast::<Bytes>();
    let turned = block.shared::<Bytes>(vectors * BYTES);
    let sums = block.shared::<Bytes>(turned.len().max(width * C));

    let tall = sums.rows(vectors, BYTES);
    block.fill_rows(tall, |x, group| {
        let group = first_y + group;
        ys.apply(
            group,
            source.column(skipped + x, ys.first.get(group), 2 * ys.pairs),
        )
    });
    block.transpose(tall.cast(), turned.rows(1, turned.len()).cast());

    // Now each source pixel is a row, with one vector for each channel.
    let pixels = turned.slice(start * C % BYTES, span * C).rows(C, span);
    block.fill_rows(sums.rows(C, width), |channel, group| {
        let group = first_x + group;
        xs.apply(
            group,
            pixels.column(channel, xs.first.get(group) - start, 2 * xs.pairs),
        )
    });
    block.transpose_back(sums.rows(1, width * C).cast(), out);
}
