//! Tone curves as tables, which give the same bits on every device, where `powf` would not.
//!
//! A curve is steepest near zero, so tables are indexed by a float's exponent and first fraction
//! bits: each halving of the input gets equally many entries.

use warpix_kernel::lanes::{Floats, Ints};
use warpix_kernel::prelude::*;

/// Entries spaced like floats, from `2^lowest` to `2^highest`.
#[derive(Clone, Copy)]
pub struct Spacing {
    lowest: i32,
    highest: i32,
    /// The fraction bits that pick an entry.
    bits: u32,
}

#[device]
impl Spacing {
    /// The number of entries. The last starts at `2^highest`.
    pub const fn entries(self) -> u32 {
        ((self.highest - self.lowest) << self.bits) as u32 + 1
    }

    /// The input at which an entry starts.
    pub const fn start(self, entry: u32) -> f32 {
        f32::from_bits((((127 + self.lowest) as u32) << 23) + (entry << (23 - self.bits)))
    }

    /// The bits of `value`, brought into range and counted from the first entry's start.
    fn position(self, value: Floats) -> Ints {
        let (low, high) = (self.start(0), self.start(self.entries() - 1));
        // As integers, positive floats are in order and negative ones are below them all.
        let bits = value.as_ints().max(Ints::splat(low.to_bits() as i32));
        bits.min(Ints::splat(high.to_bits() as i32)) - low.to_bits() as i32
    }
}

/// From linear light to 8 bits. An entry spans at most a third of a level.
pub const TO_BYTE: Spacing = Spacing {
    lowest: -20,
    highest: 0,
    bits: 8,
};

/// Any curve as cubic pieces, to within the precision of a float.
pub const CUBIC: Spacing = Spacing {
    lowest: -44,
    highest: 8,
    bits: 4,
};

/// Looks up linear light, which must not be a NaN, in a table spaced as [`TO_BYTE`].
#[device]
pub fn to_byte(table: Shared<u8>, linear: Floats) -> Ints {
    table.gather(TO_BYTE.position(linear) >> (23 - TO_BYTE.bits))
}

/// Evaluates a table spaced as [`CUBIC`]. An entry holds the coefficients of 1, t, t² and t³, for t
/// from 0 to 1. A negative input gives the curve's value at 0.
#[device]
pub fn cubic(table: In<Quad>, value: Floats) -> Floats {
    cubic_from(table, Ints::splat(0), value)
}

/// As [`cubic`], where each lane's table starts at its own entry of `tables`.
#[device]
pub fn cubic_from(tables: In<Quad>, starts: Ints, value: Floats) -> Floats {
    let position = CUBIC.position(value);
    let coefficients = tables.gather(starts + (position >> (23 - CUBIC.bits)));
    let t = ((position << CUBIC.bits).field(0, 23) | 1f32.to_bits() as i32).as_floats() - 1.0;
    let mut sum = coefficients[3].as_floats();
    unrolled::<3>(|k| sum = sum.fma(t, coefficients[2 - k].as_floats()));
    sum
}

/// `coefficients` start with the constant.
#[device]
pub fn polynomial<const N: usize>(x: Floats, coefficients: [f32; N]) -> Floats {
    let mut sum = Floats::splat(coefficients[N - 1]);
    unrolled::<N>(|k| {
        if k > 0 {
            sum = sum.fma(x, Floats::splat(coefficients[N - 1 - k]));
        }
    });
    sum
}

/// `value` to a positive power, to about a part in a million. A negative value gives the mirror
/// image of the curve, and values too small to be normal floats give zero.
#[device]
pub fn power(value: Floats, exponent: f32) -> Floats {
    let size = value.abs();
    let terms = [
        1.442_694_8,
        -0.721_357_6,
        0.480_932_33,
        -0.360_064_66,
        0.286_885_1,
        -0.250_497_34,
        0.235_715_54,
        -0.143_023_82,
    ];
    let signed = exp2(log2_by(terms, size) * exponent).as_ints() | (value.as_ints() & i32::MIN);
    let finite = size
        .less(Floats::splat(f32::MIN_POSITIVE))
        .select(Floats::splat(0.0), signed.as_floats());
    size.less(Floats::splat(f32::INFINITY))
        .select(finite, value)
}

/// A quicker [`power`] of a 16-bit level as a fraction, to a third of such a level.
#[device]
pub fn power_of_level(value: Floats, exponent: f32) -> Floats {
    let terms = [
        1.442_703,
        -0.721_223_5,
        0.479_670_8,
        -0.365_855_52,
        0.319_832_24,
        -0.211_538_84,
    ];
    let twos = (log2_by(terms, value) * exponent).at_least(Floats::splat(LEAST_EXPONENT));
    let power = exp2_by(
        [1.0, 0.693_124_2, 0.240_240_99, 0.055_906_46, 0.009_582_84],
        twos,
    );
    Floats::splat(0.0)
        .less(value)
        .select(power, Floats::splat(0.0))
}

/// The least power that [`exp2_unclamped`] takes.
pub const LEAST_EXPONENT: f32 = -125.0;

/// 2 to a power, to about a part in a million. The power is brought into -125..=127, and a NaN to -125.
#[device]
pub fn exp2(exponent: Floats) -> Floats {
    exp2_unclamped(exponent.clamp(LEAST_EXPONENT, 127.0))
}

/// [`exp2`] of a power that is known to be in its range.
#[device]
#[expect(clippy::approx_constant, reason = "fitted coefficients")]
pub fn exp2_unclamped(exponent: Floats) -> Floats {
    let terms = [
        1.0,
        0.693_147_2,
        0.240_222_28,
        0.055_503_27,
        0.009_672_171,
        0.001_340_043_3,
    ];
    exp2_by(terms, exponent)
}

/// `terms` are a polynomial for log2(1 + x) / x.
#[device]
fn log2_by<const N: usize>(terms: [f32; N], size: Floats) -> Floats {
    // size = 2^twos (1 + rest), with 1 + rest between the square roots of a half and of two.
    let twos = (size.as_ints() - core::f32::consts::FRAC_1_SQRT_2.to_bits() as i32) >> 23;
    let rest = (size.as_ints() - (twos << 23)).as_floats() - 1.0;
    polynomial(rest, terms).fma(rest, twos.to_floats())
}

/// `terms` are a polynomial for 2^x, from -0.5 to 0.5.
#[device]
fn exp2_by<const N: usize>(terms: [f32; N], exponent: Floats) -> Floats {
    // Adding this leaves the nearest integer in the low bits.
    const SHIFTER: f32 = 12_582_912.0;
    let shifted = exponent + SHIFTER;
    let rest = polynomial(exponent - (shifted - SHIFTER), terms);
    (rest.as_ints() + (shifted.as_ints() << 23)).as_floats()
}
