//! Dilates or erodes with one pass down the columns and one along the rows, in one launch.
//!
//! A block makes [`ROWS`] rows of a tile. It filters the source's columns into shared memory, and
//! then those rows. In both passes an item makes four neighbouring outputs, so each load serves four.
//!
//! With a maximum for the sum, and weights that are added, a convolution is a dilation. Arithmetic
//! bounds its speed.

use warpix_kernel::lanes::{Floats, LANES};
use warpix_kernel::prelude::*;

use super::tile;
use crate::surface::{Samples, Source, Target};

/// Rows of a tile.
pub const ROWS: u32 = 8;
/// A tile's width in pixels is a multiple of this, so that its lanes end with it.
pub const WIDTH_STEP: PerDevice<u32> = PerDevice { gpu: 4, cpu: 32 };

/// What one source sample weighs in each of four neighbouring outputs.
#[derive(Clone, Copy, Portable)]
#[repr(C, align(16))]
pub struct Weights(pub [f32; 4]);

/// A filter along one axis.
#[derive(Clone, Copy, Argument)]
#[repr(C)]
pub struct Line<'a> {
    /// How far it reaches to each side.
    pub radius: u32,
    /// For each sample from [`halo`] before four outputs, to as far after them.
    pub weights: In<'a, Weights>,
}

/// A radius rounded up to whole groups of four.
pub const fn halo(radius: u32) -> u32 {
    radius.next_multiple_of(4)
}

/// The shared memory that a block needs.
pub const fn shared_bytes(width: u32, radius: u32, channels: u32) -> u32 {
    let (input, output) = (
        (width + 2 * halo(radius)) / 4 * channels,
        width / 4 * channels,
    );
    16 * ROWS * ((input | 1) + (output | 1))
}

/// Each block makes [`ROWS`] rows of `tile_width` pixels, with the largest sample of each window, or
/// if `sign` is -1 the smallest. Weights are zero inside the window, and minus infinity outside it.
/// The output starts at the source's `first_row`.
#[kernel(min_blocks = 6)]
pub fn extreme(
    block: &mut Block<128>,
    source: Source,
    lines: [Line; 2],
    sign: f32,
    tile_width: u32,
    first_row: u32,
    out: Target,
) {
    let [xs, ys] = lines;
    let (channels, top, empty) = (
        source.format.channels,
        block.y() * ROWS,
        Floats::splat(f32::NEG_INFINITY),
    );
    let (quads, margin) = (tile_width / 4 * channels, halo(xs.radius) / 4 * channels);
    let left = block.x() * quads;
    // An odd number of quads in a row keeps a column of them in different banks.
    let tall = block.shared_2d::<Quad>((quads + 2 * margin) | 1, ROWS);
    let wide = block.shared_2d::<Quad>(quads | 1, ROWS);

    tile::load(
        block,
        tall,
        source.format,
        left as i32 - margin as i32,
        quads + 2 * margin,
        |quad, row| {
            let (first, skipped) = (
                (first_row + top + row) as i32 - ys.radius as i32,
                halo(ys.radius) - ys.radius,
            );
            let mut sums = [[empty; 4]; 4];
            for batch in 0..ys.radius.div_ceil(2) + 1 {
                let rows = source.quads::<4>(quad, first + 4 * batch as i32);
                let weights = ys.weights.slice(skipped + 4 * batch, 4);
                unrolled::<4>(|step| {
                    let Weights(weights) = weights.get(step as u32);
                    sums = array(|y| array(|k| add(sums[y][k], rows[step][k], sign, weights[y])));
                });
            }
            sums
        },
    );

    block.for_each_2d(ROWS / LANES, tile_width / 4, |rows, group| {
        let place = [group * channels, rows * LANES];
        match channels {
            1 => along_rows::<1>(tall, xs, place, wide, empty),
            2 => along_rows::<2>(tall, xs, place, wide, empty),
            3 => along_rows::<3>(tall, xs, place, wide, empty),
            _ => along_rows::<4>(tall, xs, place, wide, empty),
        }
    });
    tile::store(block, wide, out, [left, top], quads, |_, _, most| {
        array(|k| most[k] * sign)
    });
}

/// A step of a sum, in which the largest takes the place of the total.
#[device]
fn add(most: Floats, sample: Floats, sign: f32, weight: f32) -> Floats {
    sample
        .fma(Floats::splat(sign), Floats::splat(weight))
        .at_least(most)
}

/// Makes four pixels, which are `C` quads from `quad` on. Each lane takes a row, from `row` down.
#[device]
fn along_rows<const C: usize>(
    from: Shared2d<Quad>,
    line: Line,
    [quad, row]: [u32; 2],
    to: Shared2d<Quad>,
    empty: Floats,
) {
    let run = from.flatten();
    let mut sums = [[empty; C]; 4];
    for batch in 0..halo(line.radius) / 2 + 1 {
        let first = row * from.width() + quad + batch * C as u32;
        let mut quads = [[empty; 4]; C];
        gpu_unrolled::<C>(|k| quads[k] = cast(run.get_lanes(first + k as u32, from.width())));
        let (pixels, weights): ([[Floats; C]; 4], _) =
            (cast(quads), line.weights.slice(4 * batch, 4));
        gpu_unrolled::<4>(|step| {
            let Weights(weights) = weights.get(step as u32);
            sums = array(|x| array(|k| add(sums[x][k], pixels[step][k], 1.0, weights[x])));
        });
    }
    let quads: [Samples; C] = cast(sums);
    gpu_unrolled::<C>(|k| {
        to.flatten().set_lanes(
            row * to.width() + quad + k as u32,
            to.width(),
            cast(quads[k]),
        );
    });
}
