//! Affine warps that don't shrink, such as rotations.
//!
//! A block copies the rectangle of the source that its tile draws on into shared memory, and each
//! lane interpolates from there. Places within the rectangle are in fixed point, and a tap's weight
//! is a polynomial in the fraction. Arithmetic bounds its speed.

use warpix_kernel::lanes::{Floats, Ints, LANES};
use warpix_kernel::prelude::*;

use super::{coverage, over};
use crate::surface::{BYTE_BIAS, Pixel, Source, Target, biased_byte, nearest_index};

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
    /// The size of the rectangle. Its width is a multiple of 4.
    pub staged: [u32; 2],
}

/// A pixel in shared memory.
pub trait Texel: Portable {
    /// Pixels across and down a tile. Rounding depends on it, so it is the same on every device.
    const TILE: [u32; 2];

    /// Fills the row `to` with the source's pixels from `left`, `y` on. An item takes `G` of them.
    fn stage(source: &Source, left: i32, y: i32, to: Shared<Self>, item: u32);
    /// The channels of each lane's texel.
    fn gather(texels: Shared<Self>, indices: Ints) -> [Floats; 4];
    /// Writes `G` neighbouring pixels for each lane, from `x`, `y` on.
    fn store<const G: usize>(out: &Target, x: u32, y: u32, pixels: [[Floats; 4]; G]);
}

/// 8-bit RGB in a word. Its values are [`BYTE_BIAS`] too large.
#[device]
impl Texel for i32 {
    const TILE: [u32; 2] = [64, 64];

    fn stage(source: &Source, left: i32, y: i32, to: Shared<Self>, item: u32) {
        let (row, x) = (
            source.rows.row(nearest_index(y, source.rows.height())),
            left + 4 * item as i32,
        );
        let texels = if (x >= 0) & (x + 4 <= source.format.width as i32) {
            let [a, b, c] = row.cast::<[u32; 3]>().get(x as u32 / 4);
            [a, a >> 24 | b << 8, b >> 16 | c << 16, c >> 8]
        } else {
            array(|k| {
                let [red, green, blue] = row
                    .cast::<[u8; 3]>()
                    .get(nearest_index(x + k as i32, source.format.width));
                u32::from_le_bytes([red, green, blue, 0])
            })
        };
        to.cast().set(item, Quad(texels));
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

    fn stage(source: &Source, left: i32, y: i32, to: Shared<Self>, item: u32) {
        to.set(item, cast(source.pixel(left + item as i32, y)));
    }

    fn gather(texels: Shared<Self>, indices: Ints) -> [Floats; 4] {
        cast(texels.gather(indices))
    }

    fn store<const G: usize>(out: &Target, x: u32, y: u32, pixels: [[Floats; 4]; G]) {
        for lane in 0..LANES {
            out.set_pixel(x + lane, y, array(|k| pixels[0][k].lane(lane as usize)));
        }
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

/// Each block makes a tile with a filter of `TAPS` by `TAPS`. A lane takes `G` pixels at a time.
#[kernel((T, G) in [(i32, 4), (Quad, 1)], TAPS in [2, 4, 6], min_blocks = 3)]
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
        corner[axis] = (lowest >> 32) as i32 & [!3, !0][axis];
        start[axis] = ((lowest - (i64::from(corner[axis]) << 32)) >> (32 - FRACTION_BITS)) as i32
            + plan.lead[axis];
        let end = corner[axis] + plan.staged[axis] as i32;
        inside &= (corner[axis] >= 0) & (end <= size[axis] as i32);
        outside |= (end <= 0) | (corner[axis] >= size[axis] as i32);
    });

    let texels = block.shared::<T>(plan.staged[0] * plan.staged[1]);
    if !outside {
        let rows = texels.rows(plan.staged[0], plan.staged[1]);
        block.for_each_2d(rows.width() / G as u32, rows.height(), |item, y| {
            T::stage(&source, corner[0], corner[1] + y as i32, rows.row(y), item);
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
                    coverage(place + corner[axis] as f32, end - place, plan.density[axis])
                });
                pixels[pixel] = over(pixels[pixel], plan.background, wide * tall);
            });
        }
        T::store(&out, left + item * run, top + y, pixels);
    });
}
