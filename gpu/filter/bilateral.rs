//! The bilateral filter: a blur in which a pixel counts less, the more its colour differs.
//!
//! A block brings a tile and its surroundings into shared memory, and each lane makes four pixels,
//! one below the other. A wide window takes only every `step`-th pixel. A tile then holds pixels that
//! far apart too, so the work for a pixel stays the same. Arithmetic bounds its speed.

use warpix_kernel::lanes::{Floats, Ints, LANES};
use warpix_kernel::prelude::*;

use crate::curve::exp2;
use crate::surface::{BYTE_BIAS, Source, Target, biased_byte};

/// Pixels across and down a tile.
pub const TILE: u32 = 32;
/// The largest radius, in steps.
pub const LARGEST_RADIUS: u32 = 12;
/// Words from one row of a tile to the next.
pub const PITCH: u32 = TILE + 2 * LARGEST_RADIUS;
/// Entries in the table of likenesses: one for each distance that four bytes can have.
pub const DISTANCES: u32 = 1024;

/// One pixel of a window.
#[derive(Clone, Copy, Portable)]
#[repr(C, align(8))]
pub struct Tap {
    /// Words from the window's top left corner.
    pub offset: u32,
    /// What it would weigh if its colour were the centre's.
    pub weight: f32,
}

/// Which pixels count, and how much.
#[derive(Clone, Copy, Argument)]
#[repr(C)]
pub struct Window<'a> {
    /// Pixels from one tap to the next.
    pub step: u32,
    /// How many steps it reaches from its centre.
    pub radius: u32,
    /// Its pixels.
    pub taps: In<'a, Tap>,
    /// A colour counts `2^(falloff d²)`, where `d` adds up how far each channel is from the centre's.
    pub falloff: f32,
}

/// The shared memory that a block needs.
pub const fn shared_bytes(radius: u32, words: u32) -> u32 {
    4 * (PITCH * (TILE + 2 * radius) * words + DISTANCES)
}

/// A pixel takes `WORDS` of shared memory: one for opaque bytes, and otherwise four floats.
#[kernel(WORDS in [1, 4])]
pub fn bilateral<const WORDS: usize>(
    block: &mut Block,
    source: Source,
    window: Window,
    out: Target,
) {
    let Window { step, radius, .. } = window;
    let corner = |block: u32| block / step * step * TILE + block % step;
    let (left, top, side) = (corner(block.x()), corner(block.y()), TILE + 2 * radius);
    let likeness = |distance: Floats| exp2(distance * distance * window.falloff);

    let table = block.shared::<f32>(DISTANCES);
    if WORDS == 1 {
        block.for_each(DISTANCES / LANES, |item| {
            let distances = (Ints::numbers() + (item * LANES) as i32).to_floats();
            table.set_run(item * LANES, cast(likeness(distances)));
        });
    }
    let planes: [_; WORDS] = array(|_| block.shared::<i32>(PITCH * side));
    block.for_each_2d(side, side, |x, y| {
        let along =
            |start: u32, offset: u32| (start + offset * step) as i32 - (radius * step) as i32;
        let pixel = source.pixel(along(left, x), along(top, y));
        let bytes = || pixel[0] as i32 | (pixel[1] as i32) << 8 | (pixel[2] as i32) << 16;
        unrolled::<WORDS>(|k| {
            planes[k].set(
                y * PITCH + x,
                if WORDS == 1 {
                    bytes()
                } else {
                    pixel[k].to_bits() as i32
                },
            )
        });
    });

    block.for_each_2d(TILE / LANES, TILE / 4, |item, group| {
        let (x, y) = (item * LANES, group * 4);
        let pixels = |offset: u32| -> [[Ints; WORDS]; 4] {
            let columns: [_; WORDS] =
                array(|k| planes[k].slice(y * PITCH + x + offset, 3 * PITCH + LANES));
            array(|row| array(|k| cast(columns[k].get_run(row as u32 * PITCH))))
        };
        let centres = pixels(radius * PITCH + radius);
        let (mut sums, mut totals) = ([[Floats::splat(0.0); 4]; 4], [Floats::splat(0.0); 4]);
        for tap in 0..window.taps.len() {
            let tap = window.taps.get(tap);
            let pixels = pixels(tap.offset);
            gpu_unrolled::<4>(|row| {
                let (pixel, centre) = (pixels[row], centres[row]);
                let (values, weight): ([Floats; 4], _) = if WORDS == 1 {
                    (
                        array(|k| biased_byte(pixel[0], k)),
                        table.gather(pixel[0].byte_distance(centre[0])),
                    )
                } else {
                    let apart: [Floats; 4] =
                        array(|k| (pixel[k].as_floats() - centre[k].as_floats()).abs());
                    (
                        array(|k| pixel[k].as_floats()),
                        likeness(apart[0] + apart[1] + apart[2] + apart[3]),
                    )
                };
                let weight = weight * tap.weight;
                unrolled::<4>(|k| {
                    if k < 3 || WORDS == 4 {
                        sums[row][k] = values[k].fma(weight, sums[row][k]);
                    }
                });
                totals[row] = totals[row] + weight;
            });
        }
        gpu_unrolled::<4>(|row| {
            let bias = if WORDS == 1 { BYTE_BIAS } else { 0.0 };
            let means: [Floats; 4] = array(|k| sums[row][k] / totals[row] - bias);
            for lane in 0..LANES {
                let pixel = array(|k| means[k].lane(lane as usize));
                out.set_pixel(
                    left + (x + lane) * step,
                    top + (y + row as u32) * step,
                    pixel,
                );
            }
        });
    });
}
