//! Convolutions and edges with a window of 3x3, on 8-bit and 16-bit images, all in registers.
//!
//! A lane makes one quad of [`ROWS`] rows. It starts all of its loads at once, with a word or two
//! to each side, and converts each row once for the three outputs that use it. The channels are a
//! constant, because they say which register holds a sample's neighbour. Arithmetic bounds its speed.

use warpix_kernel::lanes::{Floats, Ints, LANES};
use warpix_kernel::prelude::*;

use super::convolve::sobel;
use crate::sample::{Sample, has_alpha, pack, unpack};
use crate::surface::{BYTE_BIAS, biased_byte, nearest_index, reciprocal_alpha};

/// Rows that an item makes.
pub const ROWS: PerDevice<u32> = PerDevice { gpu: 4, cpu: 16 };
/// Items in a block, across and down. Small blocks don't all wait for memory at the same time.
pub const TILE: [u32; 2] = [32, 2];
const LOADED: usize = ROWS.here() as usize + 2;
/// Up to this weight, no sum of bytes is too large to round.
pub const LARGEST_WEIGHT: f32 = 1000.0;

/// What is made of a window.
#[derive(Clone, Copy, Argument)]
#[repr(C)]
pub struct Rule {
    /// The weights of a sum, column by column.
    pub weights: [[f32; 3]; 3],
    /// Whether to take the length of Sobel's gradient instead.
    pub sobel: bool,
    /// Whether only colours are filtered.
    pub keep_alpha: bool,
}

/// A quad, between the two words before it and the two after.
type Words = [Ints; 8];
/// The samples of a quad, between those of the pixel before it and the one after.
type Line = [Floats; 24];

/// Filters rows of `width` pixels, which are `C` of `S`.
#[kernel(S in [u8, u16], C in [1, 2, 3, 4], min_blocks = 8)]
pub fn filter<S: Sample, const C: usize>(
    block: &mut Block<{ (TILE[0] * TILE[1]) as usize }>,
    source: In2d<Quad>,
    width: u32,
    rule: Rule,
    out: Out2d<Quad>,
) {
    let (left, top) = (block.x() * TILE[0], block.y() * TILE[1]);
    block.for_each_2d(TILE[0], TILE[1], |x, y| {
        let (first, top) = ((left + x) * LANES, (top + y) * ROWS.here());
        if (first < out.width()) & (top < out.height()) {
            filter_quads::<S, C>(source, width, &rule, [first, top], out);
        }
    });
}

/// Makes the quads from `first` on, one for each lane, of the rows from `top` down.
#[device]
fn filter_quads<S: Sample, const C: usize>(
    source: In2d<Quad>,
    width: u32,
    rule: &Rule,
    [first, top]: [u32; 2],
    out: Out2d<Quad>,
) {
    let (quads, count) = (Ints::numbers() + first as i32, 4 * S::PER_WORD);
    let mut rows = [[Ints::splat(0); 8]; LOADED];
    gpu_unrolled::<LOADED>(|y| {
        let row = source.row(nearest_index((top + y as u32) as i32 - 1, source.height()));
        let quad = row.get_lanes(first, 1);
        rows[y] = array(|word| match word {
            2..=5 => quad[word - 2],
            0 | 7 if C <= S::PER_WORD => Ints::splat(0),
            _ => row
                .cast::<i32>()
                .gather_clamped(quads * 4 + (word as i32 - 2)),
        });
    });

    let to_edge = Ints::splat((width * C as u32) as i32) - quads * count as i32;
    let at_edge = (first == 0) | to_edge.less(Ints::splat((count + C) as i32)).any();
    let mut lines = [[Floats::splat(0.0); 24]; 3];
    gpu_unrolled::<LOADED>(|y| {
        convert::<S, C>(&rows[y], &mut lines[y % 3]);
        if at_edge {
            repeat_edges::<S, C>(&mut lines[y % 3], quads, to_edge);
        }
        if let Some(y) = y.checked_sub(2) {
            let window = [&lines[y % 3], &lines[(y + 1) % 3], &lines[(y + 2) % 3]];
            let words = apply::<S, C>(rule, window);
            if top + (y as u32) < out.height() {
                out.row(top + y as u32).set_lanes(first, 1, words);
            }
        }
    });
}

/// Calls `pixel` with the first sample of each pixel in a quad, and in `extra` more.
#[device]
fn each_pixel<S: Sample, const C: usize>(extra: usize, mut pixel: impl FnMut(usize)) {
    gpu_unrolled::<10>(|index| {
        if index < 4 * S::PER_WORD / C + extra {
            pixel(index * C);
        }
    });
}

/// Fills `line` with premultiplied floats.
#[device]
fn convert<S: Sample, const C: usize>(words: &Words, line: &mut Line) {
    unrolled::<24>(|k| {
        if k < 4 * S::PER_WORD + 2 * C {
            let index = 2 * S::PER_WORD - C + k;
            line[k] = match S::BITS {
                8 => biased_byte(words[index / 4], index % 4) - BYTE_BIAS,
                _ => S::value(unpack::<S>(words, index)),
            };
        }
    });
    if has_alpha(C) {
        each_pixel::<S, C>(2, |start| {
            let alpha = line[start + C - 1] * (1.0 / S::FULL);
            (start..start + C - 1).for_each(|k| line[k] = line[k] * alpha);
        });
    }
}

/// Repeats the first pixel before quad 0, and the last from `to_edge` samples into a quad.
#[device]
fn repeat_edges<S: Sample, const C: usize>(line: &mut Line, quads: Ints, to_edge: Ints) {
    gpu_unrolled::<24>(|k| {
        if k < C {
            line[k] = quads.equals(Ints::splat(0)).select(line[k + C], line[k]);
        } else if k < 4 * S::PER_WORD + 2 * C {
            let inside = Ints::splat((k - C) as i32).less(to_edge);
            line[k] = inside.select(line[k], line[k - C]);
        }
    });
}

/// The quad that `rule` makes of three lines.
#[device]
fn apply<S: Sample, const C: usize>(rule: &Rule, lines: [&Line; 3]) -> [Ints; 4] {
    let (mut results, count) = ([Floats::splat(0.0); 16], 4 * S::PER_WORD);
    let window = |k: usize| -> [[Floats; 3]; 3] { array(|x| array(|y| lines[y][k + x * C])) };
    if rule.sobel {
        gpu_unrolled::<16>(|k| {
            if k < count {
                // A GPU is slow to take the root of zero.
                results[k] = sobel(window(k), 1e-20);
            }
        });
    } else {
        gpu_unrolled::<16>(|k| {
            if k < count {
                let (samples, weights) = (window(k), rule.weights);
                let mut sum = samples[0][0] * weights[0][0];
                unrolled::<8>(|tap| {
                    let (x, y) = ((tap + 1) / 3, (tap + 1) % 3);
                    sum = samples[x][y].fma(Floats::splat(weights[x][y]), sum);
                });
                results[k] = sum;
            }
        });
    }
    if has_alpha(C) {
        each_pixel::<S, C>(0, |start| {
            let last = start + C - 1;
            if rule.keep_alpha {
                results[last] = lines[1][last + C];
            }
            let factor = reciprocal_alpha(results[last], S::FULL);
            (start..last)
                .for_each(|k| results[k] = (results[k] * factor).at_least(Floats::splat(0.0)));
        });
    }
    // Packing clamps bytes.
    let bits = |k: usize| match S::BITS {
        8 => results[k].round(),
        _ => S::bits(results[k]),
    };
    array(|word| pack::<S>(&array::<_, 4>(|k| bits(word * S::PER_WORD + k))))
}
