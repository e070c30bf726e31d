//! The forms that pixels take in a tiled warp's shared memory.

use warpix_kernel::lanes::{Floats, Ints};
use warpix_kernel::prelude::*;

use crate::curve::polynomial;
use crate::surface::{Format, Source, nearest_index};

/// Adding this rounds to a whole number, and leaves that in the low bits.
pub(super) const SHIFTER: f32 = 12_582_912.0;

/// A pixel in shared memory.
pub trait Texel: Portable {
    /// Pixels across and down a tile. Rounding depends on it, so it is the same on every device.
    const TILE: [u32; 2];
    /// The line, its constant first, that gives a weight the form that [`weigh`](Self::weigh) takes.
    const WEIGHT: [f32; 2];
    /// What that adds to each channel.
    const BIAS: f32;
    /// What it multiplies each channel by.
    const UNIT: f32;
    /// Whether results wait in shared memory, as words, until the tile is done.
    const WAITS: bool;

    /// The texels that fill a quad, from `x` on, for four rows from `top` down.
    fn load(source: &Source, x: i32, top: i32) -> [Quad; 4];
    /// The channels of each lane's weighted sum of the texels that `taps` have at `first`.
    fn weigh<const N: usize>(
        taps: [Shared<Self>; N],
        first: Ints,
        weights: [Floats; N],
    ) -> [Floats; 4];
}

/// 8-bit RGB in a word. One instruction weighs two samples, with no conversion to floats.
#[device]
impl Texel for i32 {
    const TILE: [u32; 2] = [64, 32];
    /// The low half of the float is then the weight as an `i16`.
    const WEIGHT: [f32; 2] = [SHIFTER, Self::UNIT * (1 << 21) as f32];
    /// A sum that starts from its bits is a float already, for which 2^21 is 1.
    const BIAS: f32 = 6.0;
    /// A GPU clamps between 0 and 1 for nothing.
    const UNIT: f32 = 1.0 / 255.0;
    /// Neighbouring lanes make neighbouring pixels, so that they read from different banks of shared
    /// memory. But three bytes are slow to store.
    const WAITS: bool = true;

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

    fn weigh<const N: usize>(
        taps: [Shared<Self>; N],
        first: Ints,
        weights: [Floats; N],
    ) -> [Floats; 4] {
        let whole = |k: usize| weights[k].as_ints();
        let mut sums = [Floats::splat(Self::BIAS).as_ints(); 4];
        let mut add = |channel: usize, bytes: Ints, high: bool, weights: Ints| {
            sums[channel] = sums[channel].add_byte_products(bytes, high, weights);
        };
        unrolled::<N>(|k| {
            if k % 2 == 1 {
                let (a, b) = (taps[k - 1].gather(first), taps[k].gather(first));
                let (both, reds_greens) = (
                    whole(k - 1).pick_bytes(whole(k), 0x5410),
                    a.pick_bytes(b, 0x5140),
                );
                add(0, reds_greens, false, both);
                add(1, reds_greens, true, both);
                add(2, a.pick_bytes(b, 0x7362), false, both);
            } else if k == N - 1 {
                let (last, weight) = (taps[k].gather(first), whole(k));
                add(0, last, false, weight & 0xffff);
                add(1, last, false, weight << 16);
                add(2, last, true, weight & 0xffff);
            }
        });
        cast(sums)
    }
}

/// Any pixel as four floats.
#[device]
impl Texel for Quad {
    const TILE: [u32; 2] = [32, 32];
    const WEIGHT: [f32; 2] = [-0.0, 1.0];
    const BIAS: f32 = 0.0;
    const UNIT: f32 = 1.0;
    const WAITS: bool = false;

    fn load(source: &Source, x: i32, top: i32) -> [Quad; 4] {
        cast(source.pixels::<4>(x, top))
    }

    fn weigh<const N: usize>(
        taps: [Shared<Self>; N],
        first: Ints,
        weights: [Floats; N],
    ) -> [Floats; 4] {
        let mut sums = [Floats::splat(0.0); 4];
        unrolled::<N>(|k| {
            let texel: [Floats; 4] = cast(taps[k].gather(first));
            sums = array(|channel| texel[channel].fma(weights[k], sums[channel]));
        });
        sums
    }
}

/// The word for a pixel whose channels are from 0 to 1.
#[device]
pub(super) fn to_word([red, green, blue, _]: [Floats; 4]) -> Ints {
    let level = |value: Floats| polynomial(value.clamp(0.0, 1.0), [SHIFTER, 255.0]).as_ints();
    (level(red).pick_bytes(level(green), 0x1140)).pick_bytes(level(blue), 0x3410)
}

/// Four such words as 8-bit RGB.
#[device]
pub(super) fn to_rgb([a, b, c, d]: [Ints; 4]) -> [Ints; 3] {
    [
        a.pick_bytes(b, 0x4210),
        b.pick_bytes(c, 0x5421),
        c.pick_bytes(d, 0x6542),
    ]
}
