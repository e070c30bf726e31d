//! Convolutions and edges with a window of 3x3, on 8-bit and 16-bit images, all in registers.
//!
//! A lane walks down a column of quads. It loads each with a word or two to its sides, and converts
//! it once for the three outputs that use it. The channels are a constant, because they say which
//! register holds a sample's neighbour. Arithmetic bounds its speed, if loads start early enough.

use warpix_kernel::lanes::{Floats, Ints, LANES};
use warpix_kernel::prelude::*;

use super::convolve::sobel;
use crate::sample::{Sample, has_alpha, pack, unpack};
use crate::surface::{BYTE_BIAS, biased_byte, nearest_index, reciprocal_alpha};

/// Items across a block.
pub const ITEMS: PerDevice<u32> = PerDevice { gpu: 64, cpu: 16 };
const THREADS: usize = ITEMS.gpu as usize;
/// Up to this weight, no sum of bytes is too large to round.
pub const LARGEST_WEIGHT: f32 = 1000.0;

/// The rows that are read and written.
#[derive(Clone, Copy, Argument)]
#[repr(C)]
pub struct Rows<'a> {
    /// The image, whose rows start with its first pixel.
    pub source: In2d<'a, Quad>,
    /// The result.
    pub out: Out2d<'a, Quad>,
    /// Pixels in each.
    pub width: u32,
    /// How many a block makes.
    pub each: u32,
}

/// The weights of a window, column by column.
pub type Weights = [[f32; 3]; 3];

/// A quad, between the two words before it and the two after.
type Words = [Ints; 8];
/// The samples of a quad, between those of the pixel before it and the one after.
type Line = [Floats; 24];

/// Weighted sums of pixels that are `C` of `S`, with `weights` for colours and for alpha.
#[kernel(S in [u8, u16], C in [1, 2, 3, 4], min_blocks = const { if C == 2 { 6 } else { 8 } })]
pub fn convolve<S: Sample, const C: usize>(
    block: &mut Block<THREADS>,
    rows: Rows,
    weights: [Weights; 2],
) {
    // A line adds to three rows of sums: two that are carried on, and the results that it ends.
    walk::<S, C, 2>(block, rows, |line, carried, results| {
        each_sample::<S>(|k| {
            let weights = &weights[usize::from(is_alpha::<C>(k))];
            let add = |y: usize, x: usize, sum: Floats| {
                line[k + x * C].fma(Floats::splat(weights[x][y]), sum)
            };
            results[k] = add(2, 2, add(2, 1, add(2, 0, carried[1][k])));
            carried[1][k] = add(1, 2, add(1, 1, add(1, 0, carried[0][k])));
            carried[0][k] = add(0, 2, add(0, 1, line[k] * weights[0][0]));
        });
    });
}

/// The length of each colour's Sobel gradient.
#[kernel(S in [u8, u16], C in [1, 2, 3, 4], min_blocks = 6)]
pub fn edges<S: Sample, const C: usize>(block: &mut Block<THREADS>, rows: Rows) {
    walk::<S, C, 3>(block, rows, |line, above, results| {
        each_sample::<S>(|k| {
            let column = |k: usize| [above[0][k], above[1][k], line[k]];
            results[k] = if is_alpha::<C>(k) {
                above[1][k + C]
            } else {
                // A GPU is slow to take the root of zero.
                sobel(array(|x| column(k + x * C)), 1e-20)
            };
        });
        gpu_unrolled::<24>(|k| (above[0][k], above[1][k]) = (above[1][k], line[k]));
    });
}

/// `step` gets each line, and two that it keeps for itself. It gives the results for the line before.
/// Loads start `AHEAD` lines early, which is as many as there are registers for.
#[device]
fn walk<S: Sample, const C: usize, const AHEAD: usize>(
    block: &mut Block<THREADS>,
    Rows {
        source,
        out,
        width,
        each,
    }: Rows,
    step: impl Fn(&Line, &mut [Line; 2], &mut Line) + Sync,
) {
    let (left, top, count) = (block.x() * ITEMS.here(), block.y() * each, 4 * S::PER_WORD);
    let out = out.tile(0, top, out.width(), each);
    block.for_each(ITEMS.here(), |item| {
        let first = (left + item) * LANES;
        if first >= out.width() {
            return;
        }
        let quads = Ints::numbers() + first as i32;
        let to_edge = Ints::splat((width * C as u32) as i32) - quads * count as i32;
        let at_edge = (first == 0) | to_edge.less(Ints::splat((count + C) as i32)).any();
        let load = |y: u32| {
            let y = nearest_index((top + y) as i32 - 1, source.height());
            source.prefetch(first + 4 * LANES, y);
            load::<S, C>(source.row(y), first)
        };

        let (mut loaded, mut kept) = ([[Ints::splat(0); 8]; AHEAD], [[Floats::splat(0.0); 24]; 2]);
        let (mut line, mut results, mut done) = (kept[0], kept[0], 0);
        gpu_unrolled::<AHEAD>(|y| loaded[y] = load(y as u32));
        while done < out.height() + 2 {
            gpu_unrolled::<AHEAD>(|turn| {
                let y = done + turn as u32;
                convert::<S, C>(&loaded[turn], &mut line);
                // The last line's loads are in the cache, unlike those of the lines after it.
                loaded[turn] = load((y + AHEAD as u32).min(out.height() + 1));
                if at_edge {
                    repeat_edges::<S, C>(&mut line, quads, to_edge);
                }
                step(&line, &mut kept, &mut results);
                if y.wrapping_sub(2) < out.height() {
                    out.row(y - 2)
                        .set_lanes(first, 1, to_quad::<S, C>(&mut results));
                }
            });
            done += AHEAD as u32;
        }
    });
}

#[device]
fn is_alpha<const C: usize>(sample: usize) -> bool {
    has_alpha(C) && sample % C == C - 1
}

/// Calls `sample` with the number of each in a quad.
#[device]
fn each_sample<S: Sample>(mut sample: impl FnMut(usize)) {
    gpu_unrolled::<16>(|k| {
        if k < 4 * S::PER_WORD {
            sample(k);
        }
    });
}

#[device]
fn load<S: Sample, const C: usize>(row: In<Quad>, first: u32) -> Words {
    let (quad, start) = (
        row.get_lanes(first, 1),
        (Ints::numbers() + first as i32) * 4,
    );
    array(|word| match word {
        2..=5 => quad[word - 2],
        0 | 7 if C <= S::PER_WORD => Ints::splat(0),
        _ => row.cast::<i32>().gather_clamped(start + (word as i32 - 2)),
    })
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

/// The reverse of [`convert`], for `results` that have no pixel before them.
#[device]
fn to_quad<S: Sample, const C: usize>(results: &mut Line) -> [Ints; 4] {
    if has_alpha(C) {
        each_pixel::<S, C>(0, |start| {
            let factor = reciprocal_alpha(results[start + C - 1], S::FULL);
            for color in &mut results[start..start + C - 1] {
                *color = (*color * factor).at_least(Floats::splat(0.0));
            }
        });
    }
    // Packing clamps bytes.
    let bits = |k: usize| match S::BITS {
        8 => results[k].round(),
        _ => S::bits(results[k]),
    };
    array(|word| pack::<S>(&array::<_, 4>(|k| bits(word * S::PER_WORD + k))))
}
