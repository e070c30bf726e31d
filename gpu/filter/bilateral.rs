//! The bilateral filter: a blur in which a pixel counts less, the more its colour differs.
//!
//! A block brings a tile and its surroundings into shared memory, and each lane makes four pixels,
//! one below the other. A wide window takes only every `step`-th pixel. A tile then holds pixels that
//! far apart too, so the work for a pixel stays the same. Arithmetic bounds its speed.

use warpix_kernel::lanes::{Floats, Ints, LANES};
use warpix_kernel::prelude::*;

use crate::curve::{LEAST_EXPONENT, exp2_unclamped};
use crate::surface::{Depth, Format, Source, Target, nearest_index};

/// Pixels across and down a tile.
pub const TILE: u32 = 32;
/// The largest radius, in steps.
pub const LARGEST_RADIUS: u32 = 12;
/// Words from one row of a tile to the next.
pub const PITCH: u32 = TILE + 2 * LARGEST_RADIUS;
/// Entries in the table of likenesses: one for each distance that four bytes can have.
pub const DISTANCES: u32 = 1024;

/// Two pixels of a window.
#[derive(Clone, Copy, Portable)]
#[repr(C, align(16))]
pub struct Taps {
    /// Words from the window's top left corner.
    pub offsets: [u32; 2],
    /// What each would weigh if its colour were the centre's.
    pub weights: [f32; 2],
}

/// Which pixels count, and how much.
#[derive(Clone, Copy, Argument)]
#[repr(C)]
pub struct Window<'a> {
    /// Pixels from one tap to the next.
    pub step: u32,
    /// How many steps it reaches from its centre.
    pub radius: u32,
    /// Its pixels, two at a time.
    pub taps: In<'a, Taps>,
    /// A colour counts `2^(falloff d²)`, where `d` adds up how far each channel is from the centre's.
    pub falloff: f32,
}

/// The shared memory that a block needs, with this many words for a pixel.
pub const fn shared_bytes(radius: u32, words: u32) -> u32 {
    4 * (PITCH * (TILE + 2 * radius) * words + DISTANCES)
}

#[device]
impl Window<'_> {
    fn likeness(&self, distance: Floats) -> Floats {
        exp2_unclamped((distance * distance * self.falloff).at_least(Floats::splat(LEAST_EXPONENT)))
    }

    /// Filters this block's tile, with pixels of `WORDS` words, which `load` reads. `add` adds two
    /// weighted pixels to the sums of a centre, and `store` gets the first lane's place, and the sums.
    fn filter<const WORDS: usize, const SUMS: usize>(
        &self,
        block: &mut Block,
        load: impl Fn(i32, i32) -> [i32; WORDS] + Sync,
        add: impl Fn([Ints; SUMS], [Ints; WORDS], [[Ints; WORDS]; 2], [f32; 2]) -> [Ints; SUMS] + Sync,
        store: impl Fn(u32, u32, [Ints; SUMS]) + Sync,
    ) {
        let Self { step, radius, .. } = *self;
        let corner = |block: u32| block / step * step * TILE + block % step;
        let (left, top, side) = (corner(block.x()), corner(block.y()), TILE + 2 * radius);
        let planes: [_; WORDS] = array(|_| block.shared::<i32>(PITCH * side));
        block.for_each_2d(side, side / 2, |x, pair| {
            let along =
                |start: u32, offset: u32| (start + offset * step) as i32 - (radius * step) as i32;
            let mut pixels = [[0; WORDS]; 2];
            gpu_unrolled::<2>(|row| {
                pixels[row] = load(along(left, x), along(top, 2 * pair + row as u32))
            });
            unrolled::<WORDS>(|k| {
                unrolled::<2>(|row| {
                    planes[k].set((2 * pair + row as u32) * PITCH + x, pixels[row][k])
                })
            });
        });

        block.for_each_2d(TILE / LANES, TILE / 4, |item, group| {
            let (x, y) = (item * LANES, group * 4);
            let pixel = |offset: u32, row: usize| -> [Ints; WORDS] {
                let column = |k: usize| planes[k].slice(y * PITCH + x + offset, 3 * PITCH + LANES);
                array(|k| cast(column(k).get_run(row as u32 * PITCH)))
            };
            let centres: [_; 4] = array(|row| pixel(radius * PITCH + radius, row));
            let mut sums = [[Ints::splat(0); SUMS]; 4];
            for pair in 0..self.taps.len() {
                let Taps { offsets, weights } = self.taps.get(pair);
                gpu_unrolled::<4>(|row| {
                    sums[row] = add(
                        sums[row],
                        centres[row],
                        array(|tap| pixel(offsets[tap], row)),
                        weights,
                    );
                });
            }
            gpu_unrolled::<4>(|row| {
                store(left + x * step, top + (y + row as u32) * step, sums[row]);
            });
        });
    }
}

/// For opaque 8-bit images, whose pixels are one word, and whose weights are 15-bit integers.
#[kernel(min_blocks = 4)]
pub fn of_bytes(block: &mut Block, source: Source, window: Window, out: Target) {
    // This leaves out the code for other types.
    let format = Format {
        depth: Depth::U8,
        straight_alpha: false,
        ..out.format
    };
    let (out, table) = (Target { format, ..out }, block.shared::<f32>(DISTANCES));
    block.for_each(DISTANCES / LANES, |item| {
        let distances = (Ints::numbers() + (item * LANES) as i32).to_floats();
        table.set_run(
            item * LANES,
            cast(window.likeness(distances) * i16::MAX as f32),
        );
    });

    let (rows, width, has_color) = (
        source.rows.cast::<u8>(),
        source.format.width,
        source.format.channels == 3,
    );
    // The fourth byte is 1, so that its sum is that of the weights.
    let load = |x: i32, y: i32| {
        let (row, x) = (
            rows.row(nearest_index(y, rows.height())),
            source.format.left + nearest_index(x, width),
        );
        let [red, green, blue] = if has_color {
            row.cast::<[u8; 3]>().get(x)
        } else {
            [row.get(x), 0, 0]
        };
        [i32::from_le_bytes([red, green, blue, 1])]
    };
    let add =
        |sums: [Ints; 4], [centre]: [Ints; 1], [[a], [b]]: [[Ints; 1]; 2], weights: [f32; 2]| {
            // Adding 2^23 leaves the nearest integer in the low bits.
            let weigh = |pixel: Ints, weight: f32| {
                let likeness = table.gather(pixel.byte_distance(centre));
                likeness
                    .fma(Floats::splat(weight), Floats::splat(8_388_608.0))
                    .as_ints()
            };
            let weights = weigh(a, weights[0]).pick_bytes(weigh(b, weights[1]), 0x5410);
            let pairs = [a.pick_bytes(b, 0x5140), a.pick_bytes(b, 0x7362)];
            array(|k| sums[k].add_byte_products(pairs[k / 2], k % 2 == 1, weights))
        };
    window.filter(block, load, add, |x, y, sums| {
        let share = Floats::splat(1.0) / sums[3].to_floats();
        out.set_pixels(x, window.step, y, array(|k| sums[k].to_floats() * share));
    });
}

/// For any image. A pixel is four floats, and the fifth sum is that of the weights.
#[kernel(min_blocks = 4)]
pub fn of_floats(block: &mut Block, source: Source, window: Window, out: Target) {
    let add = |sums: [Ints; 5], centre: [Ints; 4], pixels: [[Ints; 4]; 2], weights: [f32; 2]| {
        let (mut sums, centre): ([Floats; 5], [Floats; 4]) = (cast(sums), cast(centre));
        gpu_unrolled::<2>(|tap| {
            let pixel: [Floats; 4] = cast(pixels[tap]);
            let apart: [Floats; 4] = array(|k| (pixel[k] - centre[k]).abs());
            let weight = window.likeness(apart[0] + apart[1] + apart[2] + apart[3]) * weights[tap];
            unrolled::<4>(|k| sums[k] = pixel[k].fma(weight, sums[k]));
            sums[4] = sums[4] + weight;
        });
        cast(sums)
    };
    window.filter(
        block,
        |x, y| cast(source.pixel(x, y)),
        add,
        |x, y, sums| {
            let sums: [Floats; 5] = cast(sums);
            out.set_pixels(x, window.step, y, array(|k| sums[k] / sums[4]));
        },
    );
}
