//! Medians of large windows of opaque 8-bit images, at a cost that grows with a window's side, and
//! not with its area.
//!
//! A lane slides a window down a column, with a histogram of its samples (Huang's method). It keeps
//! a guess, which is the last median, and a count of the samples below it. Each step swaps one row
//! of samples, and moves the guess until half are below. Updating histograms bounds its speed.

use warpix_kernel::lanes::{Ints, LANES, Run};
use warpix_kernel::prelude::*;

use crate::surface::{Source, nearest_index};

/// Samples across and rows down that a block makes.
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
    let (rows, channels) = (source.rows.cast::<u8>(), source.format.channels);
    let (origin, len) = (
        source.format.left * channels,
        source.format.width * channels,
    );
    let (left, top, reach) = (
        block.x() * STRIP[0],
        block.y() * STRIP[1],
        side / 2 * channels,
    );
    let out = out.tile(left, top, STRIP[0].min(len - left), STRIP[1]);
    let histograms = block.shared::<u16>(256 * STRIP[0]);
    block.fill(histograms.cast(), |_| Quad([0; 4]));

    block.for_each(out.width().div_ceil(LANES), |item| {
        let first = left + item * LANES;
        let is_inside = (first >= reach) & (first + LANES + reach <= len);
        let channel = Ints::from_fn(|lane| ((first + lane as u32) % channels) as i32);
        let samples = |row: In<u8>, tap: u32| -> Run<u8> {
            let start = (first + tap * channels).wrapping_sub(reach);
            if is_inside {
                return row.get_run(start);
            }
            let last = channel + (len - channels) as i32;
            let places = (Ints::numbers() + start as i32).max(channel).min(last);
            array(|lane| row.get(places.lane(lane) as u32))
        };

        let histogram = histograms.slice(item * STRIDES[1], 255 * STRIDES[0] + LANES);
        let (mut guess, mut below) = (Ints::splat(0), Ints::splat(0));
        for step in 0..out.height() + side - 1 {
            let row = |step: u32| {
                let y = (top + step) as i32 - side as i32 / 2;
                rows.row(nearest_index(y, rows.height())).slice(origin, len)
            };
            let (entering, leaving) = (row(step), row(step.saturating_sub(side)));
            repeat(side, |tap| {
                let mut tally = |levels: Run<u8>, change: i32| {
                    unrolled::<{ LANES as usize }>(|lane| {
                        let bin = u32::from(levels[lane]) * STRIDES[0] + lane as u32;
                        histogram.set(bin, histogram.get(bin).wrapping_add(change as u16));
                    });
                    let is_below = Ints::from_fn(|lane| levels[lane].into()).less(guess);
                    below = below + is_below.select(Ints::splat(change), Ints::splat(0));
                };
                tally(samples(entering, tap), 1);
                tally(samples(leaving, tap), -i32::from(step >= side));
            });
            if let Some(y) = step.checked_sub(side - 1) {
                (guess, below) = settle(histogram, (side * side / 2) as i32, guess, below);
                (out.row(y)).set_run(item * LANES, array(|lane| guess.lane(lane) as u8));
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
