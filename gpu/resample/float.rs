//! Resamples any pixel type by any ratio, in floats, in one launch.
//!
//! A block makes [`ROWS`] rows of a tile. It sums a strip of source columns downwards into shared
//! memory, premultiplying alpha on the way, and then sums along those rows. Where the tile draws on
//! more columns than a strip holds, it takes strip after strip, and keeps its sums in between.
//!
//! Each sum is of differences from its first sample, so a flat colour stays exactly flat.

use warpix_kernel::lanes::{Floats, Ints, LANES};
use warpix_kernel::prelude::*;

use crate::sample::{Sample, has_alpha, unpack};

/// Rows of a tile.
pub const ROWS: u32 = 8;

/// The weights along one axis.
#[derive(Clone, Copy, Argument)]
#[repr(C)]
pub struct Axis<'a> {
    /// Where each output's window starts. They never go down.
    pub first: In<'a, u32>,
    /// A row for each place in a window, and a column for each output.
    pub weights: In2d<'a, f32>,
}

/// How the work is cut up.
#[derive(Clone, Copy, Portable)]
#[repr(C)]
pub struct Tiling {
    /// Output pixels across a tile.
    pub width: u32,
    /// Source pixels across a strip: a multiple of 16.
    pub strip: u32,
}

/// One channel's sum so far, and the sample that it is counted from.
#[derive(Clone, Copy, Portable)]
#[repr(C)]
struct Partial {
    base: f32,
    sum: f32,
}

impl Tiling {
    /// The shared memory that a block needs. `one_strip` says that no tile needs a second.
    pub const fn shared_bytes(self, channels: u32, one_strip: bool) -> u32 {
        let partials = if one_strip {
            0
        } else {
            self.width * size_of::<Partial>() as u32
        };
        ROWS * channels * (4 * self.strip + partials)
    }
}

/// Each block makes [`ROWS`] rows of `tiling.width` pixels.
#[kernel((S, N) in [(u8, 16), (u16, 8), (f32, 4)], C in [1, 2, 3, 4], min_blocks = 3)]
pub fn resample<S: Sample, const N: usize, const C: usize>(
    block: &mut Block,
    source: In2d<u8>,
    xs: Axis,
    ys: Axis,
    tiling: Tiling,
    out: Out2d<u8>,
) {
    let (left, top, taps) = (
        block.x() * tiling.width,
        block.y() * ROWS,
        xs.weights.height(),
    );
    let width = tiling.width.min(xs.first.len() - left);
    let out = out.cast::<[S; C]>().tile(left, top, width, ROWS);
    let source = source.cast::<Quad>();

    // `N` samples fill a quad, so a strip that starts at a multiple of `N` pixels starts at a quad.
    let start = xs.first.get(left) / N as u32 * N as u32;
    let end = (xs.first.get(left + width - 1) + taps).next_multiple_of(N as u32);
    let columns = block.shared_2d::<Quad>(tiling.strip * C as u32 / 4, ROWS);
    let partials =
        block.shared_2d::<[Partial; C]>(if end - start > tiling.strip { width } else { 0 }, ROWS);

    let mut from = start;
    while from < end {
        let to = end.min(from + tiling.strip);
        let quads = (to - from) / N as u32 * C as u32;
        block.for_each_2d(quads.div_ceil(LANES), out.height(), |item, y| {
            let window = source.window(
                from / N as u32 * C as u32,
                ys.first.get(top + y),
                quads,
                ys.weights.height(),
            );
            let sums = sum_down::<S, N, C>(window, item * LANES, ys.weights, top + y);
            let row = columns.row(y).slice(0, quads * N as u32 / 4);
            let (sums, _) = sums.as_chunks::<4>();
            gpu_unrolled::<4>(|part| {
                if part < N / 4 {
                    row.set_lanes(
                        item * LANES * N as u32 / 4 + part as u32,
                        N as u32 / 4,
                        cast(sums[part]),
                    );
                }
            });
        });

        block.for_each_2d(width, out.height(), |x, y| {
            let first = xs.first.get(left + x);
            let (low, high) = (first.max(from), (first + taps).min(to));
            if low >= high {
                return;
            }
            let pixels = columns
                .row(y)
                .cast::<[f32; C]>()
                .slice(low - from, high - low);
            let weights = xs.weights.column(left + x, low - first, high - low);
            let mut partial: [Partial; C] = if low == first {
                let base = pixels.get(0);
                array(|channel| Partial {
                    base: base[channel],
                    sum: 0.0,
                })
            } else {
                partials.get(x, y)
            };
            repeat(pixels.len(), |tap| {
                let (pixel, weight) = (pixels.get(tap), weights.get(tap));
                unrolled::<C>(|c| {
                    partial[c].sum = (pixel[c] - partial[c].base).fma(weight, partial[c].sum)
                });
            });
            if high == first + taps {
                out.set(
                    x,
                    y,
                    finish(array(|channel| {
                        partial[channel].base + partial[channel].sum
                    })),
                );
            } else {
                partials.set(x, y, partial);
            }
        });
        from = to;
    }
}

/// The weighted sums down `window` for output `y`, of the `N` samples in each lane's quad.
#[device]
fn sum_down<S: Sample, const N: usize, const C: usize>(
    window: In2d<Quad>,
    quad: u32,
    weights: In2d<f32>,
    y: u32,
) -> [Floats; N] {
    let weights = weights.column(y, 0, window.height());
    let base = premultiplied::<S, N, C>(window.row(0).get_lanes(quad, 1));
    let mut sums = [Floats::splat(0.0); N];
    repeat(window.height(), |tap| {
        let samples = premultiplied::<S, N, C>(window.row(tap).get_lanes(quad, 1));
        let weight = Floats::splat(weights.get(tap));
        sums = array(|k| (samples[k] - base[k]).fma(weight, sums[k]));
    });
    array(|k| base[k] + sums[k])
}

/// A quad's samples. Where there is alpha, a quad holds whole pixels.
#[device]
fn premultiplied<S: Sample, const N: usize, const C: usize>(quad: [Ints; 4]) -> [Floats; N] {
    let samples: [Floats; N] = array(|k| S::value(unpack::<S>(&quad, k)));
    array(|k| {
        if has_alpha(C) && k % C != C - 1 {
            samples[k] * samples[k | (C - 1)]
        } else {
            samples[k]
        }
    })
}

#[device]
fn finish<S: Sample, const C: usize>(sums: [f32; C]) -> [S; C] {
    let alpha = sums[C - 1];
    array(|channel| match sums[channel] {
        sum if !has_alpha(C) || channel == C - 1 => S::nearest(sum),
        sum => S::nearest(if alpha > 0.0 { sum / alpha } else { 0.0 }),
    })
}
