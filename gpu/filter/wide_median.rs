//! Medians of large windows of opaque 8-bit images, at a cost that grows with a window's side, and
//! not with its area.
//!
//! A lane slides a window down a column, with a histogram of its samples (Huang's method). It keeps
//! a guess, which is the last median, and a count of the samples below it. Each step swaps one row
//! of samples, and moves the guess until half are below. An item's lanes are neighbouring pixels of
//! one channel, so a sample updates all of their histograms at once. Those updates bound its speed.

use warpix_kernel::lanes::{Ints, LANES, Shorts};
use warpix_kernel::prelude::*;

use crate::surface::{Source, nearest_index};

/// Columns of samples, and rows, that a block makes.
pub const STRIP: [u32; 2] = [64, 256];

/// The distance between levels and between items, in a block's histograms. Neighbouring threads
/// want neighbouring banks, and a core wants an item's histograms in few cache lines.
const STRIDES: [u32; 2] = PerDevice {
    gpu: [STRIP[0], 1],
    cpu: [LANES, 256 * LANES],
}
.here();

/// The 16-bit counts allow a `side` of up to 255.
#[kernel(shared = 512 * STRIP[0])]
pub fn median(block: &mut Block<{ STRIP[0] as usize }>, source: Source, side: u32, out: Out2d<u8>) {
    let (rows, format) = (source.rows.cast::<u8>(), source.format);
    let (top, radius) = (block.y() * STRIP[1], side as i32 / 2);
    let out = out.tile(0, top, out.width(), STRIP[1]);
    let histograms = block.shared::<u16>(256 * STRIP[0]);
    block.fill(histograms.cast(), |_| Quad([0; 4]));

    let first = block.x() * (STRIP[0] / LANES);
    let items = format.width.div_ceil(LANES) * format.channels - first;
    block.for_each(items.min(STRIP[0] / LANES), |item| {
        let (x, channel) = (
            (first + item) / format.channels * LANES,
            (first + item) % format.channels,
        );
        let histogram = histograms.slice(item * STRIDES[1], 255 * STRIDES[0] + LANES);
        let (mut guess, mut below) = (Ints::splat(0), Ints::splat(0));
        for step in 0..out.height() + side - 1 {
            let row =
                |step: u32| rows.row(nearest_index((top + step) as i32 - radius, rows.height()));
            let (entering, leaving) = (row(step), row(step.saturating_sub(side)));
            repeat(side + LANES - 1, |tap| {
                let pixel = format.left + nearest_index((x + tap) as i32 - radius, format.width);
                // 1 in the lanes whose windows have this pixel.
                let place = Ints::splat(tap as i32) - Ints::numbers();
                let has =
                    (((place - side as i32) & (place ^ -1)).field(31, 1)) | i32::from(LANES == 1);
                let mut tally = |row: In<u8>, change: Ints| {
                    let level = row.get(pixel * format.channels + channel);
                    let bin = u32::from(level) * STRIDES[0];
                    let counts = cast::<_, Shorts>(histogram.get_run(bin));
                    histogram.set_run(bin, cast(counts + change.narrow()));
                    below = below
                        + Ints::splat(level.into())
                            .less(guess)
                            .select(change, Ints::splat(0));
                };
                tally(entering, has);
                if step >= side {
                    tally(leaving, Ints::splat(0) - has);
                }
            });
            if let Some(y) = step.checked_sub(side - 1) {
                (guess, below) = settle(histogram, (side * side / 2) as i32, guess, below);
                for lane in 0..LANES {
                    out.set(
                        (x + lane) * format.channels + channel,
                        y,
                        guess.lane(lane as usize) as u8,
                    );
                }
            }
        }
    });
}

/// Moves each lane's `guess` to the last level that has at most `half` of the samples `below` it.
#[device]
fn settle(histogram: Shared<u16>, half: i32, mut guess: Ints, mut below: Ints) -> (Ints, Ints) {
    loop {
        let falls = Ints::splat(half).less(below);
        guess = falls.select(guess - 1, guess);
        let count = histogram.gather(guess * STRIDES[0] as i32 + Ints::numbers());
        let rises = (below + count).less(Ints::splat(half + 1));
        guess = rises.select(guess + 1, guess);
        below = rises.select(below + count, falls.select(below - count, below));
        if !(falls.any() | rises.any()) {
            return (guess, below);
        }
    }
}
