//! Affine warps that hardly shrink, such as rotations.
//!
//! A block copies the rectangle of the source that its tile draws on into shared memory, and each
//! lane interpolates from there. Places within the rectangle are in fixed point, and a tap's weight
//! is a polynomial in the fraction. Arithmetic bounds its speed.

use warpix_kernel::lanes::{Floats, Ints, LANES};
use warpix_kernel::prelude::*;

use super::{coverage, over};
use crate::surface::{BYTE_BIAS, Format, Pixel, Source, Target, biased_byte, nearest_index};

/// As many as a float has, so that a fraction becomes one without a conversion.
pub const FRACTION_BITS: u32 = 23;
/// The most terms in the even half of a polynomial, or in the odd half.
pub const TERMS: usize = 5;

/// The terms that a filter of `taps` needs in each half.
pub const fn terms(taps: usize) -> usize {
    if taps < 6 { taps / 2 } else { TERMS }
}

/// What the host works out once for every tile.
#[derive(Clone, Copy, Portable)]
#[repr(C)]
pub struct Plan {
    /// For each axis of the source, the first tile's lowest place, and how far that moves for a tile
    /// across and for one down. These have 32 bits of fraction.
    pub tiles: [[i64; 3]; 2],
    /// What lies outside the source, as a texel's channels.
    pub background: Pixel,
    /// For each of the first half of the taps, the even and the odd terms of its weight, as a
    /// polynomial in the fraction less a half. The other taps mirror these.
    pub polynomials: [[[f32; TERMS]; 2]; 3],
    /// For each axis of the source, how far it moves for a pixel across and for one down.
    pub steps: [[i32; 2]; 2],
    /// How far a tile's first pixel is from the tile's lowest place, along each axis.
    pub lead: [i32; 2],
    /// Output pixels for one of the source's, along each axis.
    pub density: [f32; 2],
    /// The size of the rectangle. Both sides are multiples of 4.
    pub staged: [u32; 2],
}

/// A pixel in shared memory.
pub trait Texel: Portable {
    /// Pixels across and down a tile. Rounding depends on it, so it is the same on every device.
    const TILE: [u32; 2];

    /// The texels that fill a quad, from `x` on, for four rows from `top` down.
    fn load(source: &Source, x: i32, top: i32) -> [Quad; 4];
    /// The channels of each lane's texel.
    fn gather(texels: Shared<Self>, indices: Ints) -> [Floats; 4];
    /// Writes `G` neighbouring pixels for each lane, from `x`, `y` on.
    fn store<const G: usize>(out: &Target, x: u32, y: u32, pixels: [[Floats; 4]; G]);
}

/// 8-bit RGB in a word. Its values are [`BYTE_BIAS`] too large.
#[device]
impl Texel for i32 {
    const TILE: [u32; 2] = [64, 64];

    fn load(source: &Source, x: i32, top: i32) -> [Quad; 4] {
        let y = |row: usize| nearest_index(top + row as i32, source.rows.height());
        let Format { left, width, .. } = source.format;
        if (x >= 0) & (x + 4 <= width as i32) {
            let group = (left + x as u32) / 4;
            let words: [[u32; 3]; 4] = array(|row| source.rows.cast().get(group, y(row)));
            return array(|row| {
                let [a, b, c] = words[row];
                Quad([a, a >> 24 | b << 8, b >> 16 | c << 16, c >> 8])
            });
        }
        let mut texels = [0; 16];
        gpu_unrolled::<16>(|k| {
            let [red, green, blue] = source
                .rows
                .cast::<[u8; 3]>()
                .get(left + nearest_index(x + k as i32 % 4, width), y(k / 4));
            texels[k] = u32::from_le_bytes([red, green, blue, 0]);
        });
        cast(texels)
    }

    fn gather(texels: Shared<Self>, indices: Ints) -> [Floats; 4] {
        let words = texels.gather(indices);
        array(|k| biased_byte(words, k))
    }

    fn store<const G: usize>(out: &Target, x: u32, y: u32, pixels: [[Floats; 4]; G]) {
        let byte = |index: usize| {
            (pixels[index / 3][index % 3].as_ints() >> 8) - (BYTE_BIAS.to_bits() >> 8) as i32
        };
        let words: [Ints; 3] = array(|word| Ints::pack_bytes(array(|k| byte(4 * word + k))));
        let row = out.rows.cast::<[i32; 3]>().row(y);
        for lane in 0..LANES {
            row.set(x / 4 + lane, array(|word| words[word].lane(lane as usize)));
        }
    }
}

/// Any pixel as four floats.
#[device]
impl Texel for Quad {
    const TILE: [u32; 2] = [32, 32];

    fn load(source: &Source, x: i32, top: i32) -> [Quad; 4] {
        cast(source.pixels::<4>(x, top))
    }

    fn gather(texels: Shared<Self>, indices: Ints) -> [Floats; 4] {
        cast(texels.gather(indices))
    }

    fn store<const G: usize>(out: &Target, x: u32, y: u32, pixels: [[Floats; 4]; G]) {
        out.set_pixels(x, 1, y, pixels[0]);
    }
}

#[device]
impl Plan {
    fn weights<const TAPS: usize>(&self, place: Ints) -> [Floats; TAPS] {
        let t = (place.field(0, FRACTION_BITS) | 1f32.to_bits() as i32).as_floats() - 1.5;
        let half = |coefficients: [f32; TERMS]| {
            let mut sum = Floats::splat(coefficients[terms(TAPS) - 1]);
            unrolled::<TERMS>(|k| {
                if k + 1 < terms(TAPS) {
                    sum = sum.fma(t * t, Floats::splat(coefficients[terms(TAPS) - 2 - k]));
                }
            });
            sum
        };
        let mut weights = [t; TAPS];
        unrolled::<3>(|tap| {
            if tap < TAPS / 2 {
                let (even, odd) = (
                    half(self.polynomials[tap][0]),
                    half(self.polynomials[tap][1]),
                );
                (weights[tap], weights[TAPS - 1 - tap]) =
                    (odd.fma(t, even), odd.fma(t * -1.0, even));
            }
        });
        weights
    }

    /// The pixel at `place`, which is counted so that its whole part is the first tap.
    fn interpolate<T: Texel, const TAPS: usize>(
        &self,
        texels: Shared<T>,
        place: [Ints; 2],
    ) -> [Floats; 4] {
        let (pitch, last) = (self.staged[0], TAPS as u32 - 1);
        let [xs, ys] = array(|axis| self.weights::<TAPS>(place[axis]));
        let first = (place[1] >> FRACTION_BITS) * pitch as i32 + (place[0] >> FRACTION_BITS);
        let mut sum = [Floats::splat(0.0); 4];
        gpu_unrolled::<TAPS>(|y| {
            let mut line = [Floats::splat(0.0); 4];
            gpu_unrolled::<TAPS>(|x| {
                // Each tap's slice has one length, so one check of the index serves them all.
                let shifted = texels.slice(
                    y as u32 * pitch + x as u32,
                    texels.len() - last * (pitch + 1),
                );
                let texel = T::gather(shifted, first);
                line = array(|k| texel[k].fma(xs[x], line[k]));
            });
            sum = array(|k| line[k].fma(ys[y], sum[k]));
        });
        sum
    }
}

/// Each block makes a tile with a filter of `TAPS` by `TAPS`. A lane takes `G` pixels at a time,
/// which is how many texels fill a quad.
#[kernel((T, G) in [(i32, 4), (Quad, 1)], TAPS in [2, 4, 6], min_blocks = const { if TAPS == 4 || (TAPS == 6 && G == 1) { 3 } else { 0 } })]
pub fn warp<T: Texel, const G: usize, const TAPS: usize>(
    block: &mut Block,
    source: Source,
    plan: Plan,
    out: Target,
) {
    let (left, top) = (block.x() * T::TILE[0], block.y() * T::TILE[1]);
    let (size, unit) = (
        [source.format.width, source.rows.height()],
        (1 << FRACTION_BITS) as f32,
    );
    // A place's first tap is this far before it.
    let before = TAPS as f32 / 2.0 - 0.5;

    // The rectangle's corner, and the place of the tile's first pixel within it.
    let (mut corner, mut start, mut inside, mut outside) = ([0; 2], [0; 2], true, false);
    unrolled::<2>(|axis| {
        let [first, across, down] = plan.tiles[axis];
        let lowest = first + i64::from(block.x()) * across + i64::from(block.y()) * down;
        corner[axis] = (lowest >> 32) as i32;
        if axis == 0 {
            corner[0] -= (corner[0] + source.format.left as i32) & 3;
        }
        start[axis] = ((lowest - (i64::from(corner[axis]) << 32)) >> (32 - FRACTION_BITS)) as i32
            + plan.lead[axis];
        let end = corner[axis] + plan.staged[axis] as i32;
        inside &= (corner[axis] >= 0) & (end <= size[axis] as i32);
        outside |= (end <= 0) | (corner[axis] >= size[axis] as i32);
    });

    let texels = block.shared::<T>(plan.staged[0] * plan.staged[1]);
    if !outside {
        let quads = texels
            .cast()
            .rows(plan.staged[0] / G as u32, plan.staged[1]);
        block.fill_rows(quads, |x, group| {
            T::load(
                &source,
                corner[0] + (x * G as u32) as i32,
                corner[1] + 4 * group as i32,
            )
        });
    }

    let run = G as u32 * LANES;
    block.for_each_2d(T::TILE[0] / run, T::TILE[1], |item, y| {
        if (left + item * run >= out.format.width) | (top + y >= out.rows.height()) {
            return;
        }
        if outside {
            let background = array(|k| Floats::splat(plan.background[k]));
            return T::store(&out, left + item * run, top + y, [background; G]);
        }
        let mut pixels = [[Floats::splat(0.0); 4]; G];
        let x = Ints::numbers() * G as i32 + (item * run) as i32;
        let place = |pixel: usize| -> [Ints; 2] {
            array(|axis| {
                (x + pixel as i32) * plan.steps[axis][0]
                    + (y as i32 * plan.steps[axis][1] + start[axis])
            })
        };
        gpu_unrolled::<G>(|pixel| {
            pixels[pixel] = plan.interpolate::<T, TAPS>(texels, place(pixel))
        });
        if !inside {
            gpu_unrolled::<G>(|pixel| {
                let [wide, tall] = array(|axis| {
                    let place = place(pixel)[axis].to_floats() * (1.0 / unit) + before;
                    let end = Floats::splat((size[axis] as i32 - corner[axis]) as f32);
                    coverage(
                        place + corner[axis] as f32,
                        end - place,
                        Floats::splat(plan.density[axis]),
                    )
                });
                pixels[pixel] = over(pixels[pixel], plan.background, wide * tall);
            });
        }
        T::store(&out, left + item * run, top + y, pixels);
    });
}
