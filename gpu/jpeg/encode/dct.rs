//! Samples become quantised coefficients.
//!
//! The transform is Arai, Agui and Nakajima's, which takes few multiplications because it leaves
//! each output too large by a fixed factor. Quantising multiplies anyway, and removes that for free.
//! It uses only float operations that round alike everywhere.

use core::array::from_fn;
use core::f32::consts::FRAC_1_SQRT_2;

use warpix_kernel::lanes::{Floats, Ints};
use warpix_kernel::prelude::*;

use super::tile::Tile;
use crate::jpeg::RANKS;

/// How much too large each output of the 8-point transform is: √2 cos(kπ/16), and 1 for the first.
const GAINS: [f32; 8] = [
    1.0,
    1.387_039_9,
    1.306_563,
    1.175_875_6,
    1.0,
    0.785_694_96,
    0.541_196_1,
    0.275_899_38,
];
/// cos(3π/8).
const ROTATION: f32 = 0.382_683_43;

/// What to multiply each output of the transform by, by column and then by row.
#[derive(Clone, Copy, Portable)]
#[repr(C, align(16))]
pub struct Scales([[f32; 8]; 8]);

impl Scales {
    /// The scales for a quantisation table in zigzag order.
    pub fn for_steps(steps: &[u8; 64]) -> Self {
        let scale = |x: usize, y: usize| {
            1.0 / (8.0 * GAINS[x] * GAINS[y] * f32::from(steps[RANKS[x][y] as usize]))
        };
        Self(from_fn(|x| from_fn(|y| scale(x, y))))
    }
}

/// A phase that replaces the samples in `tile` with their coefficients, and notes which are not zero.
#[device]
pub(super) fn quantize<const THREADS: usize>(
    block: &mut Block<THREADS>,
    scales: In<Scales>,
    tile: Tile,
) {
    let mcu = tile.layout.mcu;
    tile.for_each_unit(block, mcu.units(), |unit, slot| {
        let values = tile.values_in_lanes(unit, slot);
        let rows: [_; 8] = array(|y| {
            let samples = values.get_group::<8>(y as u32);
            let mut row = dct(array(|x| samples[x].widen().to_floats()));
            // As if 128 had been taken from each sample.
            row[0] = row[0] - 8.0 * 128.0;
            row
        });

        let Scales(scales) = scales.get(mcu.class(unit));
        let (zero, mut nonzero) = (Ints::splat(0), [Ints::splat(0); 2]);
        unrolled::<8>(|x| {
            let column = dct(array(|y| rows[y][x]));
            unrolled::<8>(|y| {
                let (rank, level) = (RANKS[x][y], column[y].round_product(scales[x][y]));
                values.set(rank, level.narrow());
                let half = &mut nonzero[rank as usize / 32];
                *half = *half
                    | level
                        .equals(zero)
                        .select(zero, Ints::splat(1 << (rank % 32)));
            });
        });
        unrolled::<2>(|half| {
            tile.nonzero_in_lanes(unit, slot)
                .set(half as u32, nonzero[half])
        });
    });
}

/// The 8-point transform, with each output too large by its [`GAINS`].
#[device]
fn dct(x: [Floats; 8]) -> [Floats; 8] {
    let add_scaled = |a: Floats, b: Floats, factor: f32| b.fma(Floats::splat(factor), a);
    let sums: [_; 4] = array(|k| x[k] + x[7 - k]);
    let differences: [_; 4] = array(|k| x[k] - x[7 - k]);

    // The sums give the even frequencies.
    let (outer, inner, slope) = (sums[0] + sums[3], sums[1] + sums[2], sums[0] - sums[3]);
    let bend = slope + (sums[1] - sums[2]);

    // The differences give the odd ones, through one rotation.
    let [near, middle, far]: [_; 3] = array(|k| differences[k] + differences[k + 1]);
    let shared = (far - near) * ROTATION;
    let (u, v) = (
        add_scaled(shared, far, GAINS[6]),
        add_scaled(shared, near, GAINS[2]),
    );
    let above = add_scaled(differences[0], middle, FRAC_1_SQRT_2);
    let below = add_scaled(differences[0], middle, -FRAC_1_SQRT_2);
    [
        outer + inner,
        above + v,
        add_scaled(slope, bend, FRAC_1_SQRT_2),
        below - u,
        outer - inner,
        below + u,
        add_scaled(slope, bend, -FRAC_1_SQRT_2),
        above - v,
    ]
}
