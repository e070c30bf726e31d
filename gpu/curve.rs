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
    let position = CUBIC.position(value);
    let coefficients = table.gather(position >> (23 - CUBIC.bits));
    let t = ((position << CUBIC.bits).field(0, 23) | 1f32.to_bits() as i32).as_floats() - 1.0;
    let mut sum = coefficients[3].as_floats();
    unrolled::<3>(|k| sum = sum.fma(t, coefficients[2 - k].as_floats()));
    sum
}
