//! Moves a block's part of an image into shared memory as floats, and its results back.

use warpix_kernel::lanes::LANES;
use warpix_kernel::prelude::*;

use crate::surface::{Format, Samples, Target};

/// Fills the first `quads` of each row of `tile`, which stand for the rows' quads from `left` on.
///
/// `rows(quad, row)` gives four rows, for a quad inside the image. The edge pixel fills the rest.
#[device]
pub fn load<const THREADS: usize>(
    block: &mut Block<THREADS>,
    tile: Shared2d<Quad>,
    format: Format,
    left: i32,
    quads: u32,
    rows: impl Fn(u32, u32) -> [Samples; 4] + Sync,
) {
    let origin = (format.left * format.channels) as i32;
    let first = left.max(origin / 4) as u32;
    let skipped = (first as i32 - left) as u32;
    let inside = (quads - skipped).min(format.quads() - first);
    block.for_each_2d(inside.div_ceil(LANES), tile.height() / 4, |item, group| {
        let (rows, to) = (
            rows(first + item * LANES, group * 4),
            tile.window(skipped, group * 4, inside, 4),
        );
        gpu_unrolled::<4>(|row| {
            to.row(row as u32)
                .set_lanes(item * LANES, 1, cast(rows[row]))
        });
    });
    repeat_edges(block, tile, format, left, quads);
}

/// The last step of [`load`]: fills what lies outside the image with the edge pixel.
#[device]
pub fn repeat_edges<const THREADS: usize>(
    block: &mut Block<THREADS>,
    tile: Shared2d<Quad>,
    format: Format,
    left: i32,
    quads: u32,
) {
    let origin = (format.left * format.channels) as i32;
    // Here columns are samples.
    let (samples, channels) = (tile.cast::<f32>(), format.channels);
    let (start, end) = (
        (origin - 4 * left).max(0) as u32,
        (origin + (format.width * channels) as i32 - 4 * left) as u32,
    );
    let outside = start + (4 * quads).saturating_sub(end);
    if outside > 0 {
        block.for_each_2d(outside, tile.height(), |item, y| {
            let (to, from) = match item.checked_sub(start) {
                None => (start - 1 - item, start + channels - 1 - item % channels),
                Some(past) => (end + past, end - channels + past % channels),
            };
            samples.set(to, y, samples.get(from, y));
        });
    }
}

/// Writes what `finish(quad, y, samples)` makes of the first `quads` of each row of `tile`, with its
/// top left at quad `left` of row `top`.
#[device]
pub fn store<const THREADS: usize>(
    block: &mut Block<THREADS>,
    tile: Shared2d<Quad>,
    out: Target,
    [left, top]: [u32; 2],
    quads: u32,
    finish: impl Fn(u32, u32, Samples) -> Samples + Sync,
) {
    let quads = quads.min(out.format.quads() - left);
    block.for_each_2d(quads.div_ceil(LANES), tile.height() / 4, |item, group| {
        let (quad, from) = (item * LANES, tile.window(0, group * 4, quads, 4));
        gpu_unrolled::<4>(|row| {
            let y = top + group * 4 + row as u32;
            if y < out.rows.height() {
                let samples = cast(from.row(row as u32).get_lanes(quad, 1));
                out.set_quads(left + quad, y, finish(left + quad, y, samples));
            }
        });
    });
}
