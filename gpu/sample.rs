//! The three types of sample, as lanes of words hold them.

use warpix_kernel::lanes::{Floats, Ints};
use warpix_kernel::prelude::*;

/// A padded row has a multiple of this many bytes for each channel.
pub const ROW_MULTIPLE: u32 = 32;

/// Adding this to a float below 2^23 leaves the nearest integer in its low bits, and the reverse.
pub(crate) const SHIFTER: f32 = 8_388_608.0;

/// `u8`, `u16` or `f32`.
pub trait Sample: Portable + Into<f32> {
    /// Bits in a sample.
    const BITS: u32 = 8 * size_of::<Self>() as u32;
    /// Samples in a 32-bit word.
    const PER_WORD: usize = 4 / size_of::<Self>();
    /// White, or opaque.
    const FULL: f32;
    /// A word of such samples.
    const FULL_WORD: i32 = if Self::PER_WORD == 1 {
        1f32.to_bits() as i32
    } else {
        -1
    };

    /// The value of a sample with these bits.
    fn value(bits: Ints) -> Floats;
    /// The bits of the sample nearest to `value`. A float keeps its range.
    fn bits(value: Floats) -> Ints;
    /// [`bits`](Self::bits) for one sample.
    fn nearest(value: f32) -> Self;
}

macro_rules! integer_sample {
    ($($ty:ty),*) => {$(
        #[device]
        impl Sample for $ty {
            const FULL: f32 = <$ty>::MAX as f32;

            fn value(bits: Ints) -> Floats {
                (bits | SHIFTER.to_bits() as i32).as_floats() - SHIFTER
            }

            fn bits(value: Floats) -> Ints {
                value.clamp(0.0, Self::FULL).round()
            }

            fn nearest(value: f32) -> Self {
                (value + 0.5) as Self
            }
        }
    )*};
}

integer_sample!(u8, u16);

#[device]
impl Sample for f32 {
    const FULL: f32 = 1.0;

    fn value(bits: Ints) -> Floats {
        bits.as_floats()
    }

    fn bits(value: Floats) -> Ints {
        value.canonical().as_ints()
    }

    fn nearest(value: f32) -> Self {
        // Devices differ only in which NaN, and which zero, they make.
        if value.is_nan() {
            f32::from_bits(0x7fc0_0000)
        } else {
            value + 0.0
        }
    }
}

/// The bits of sample `index`, counted across `words`.
#[device]
pub fn unpack<S: Sample>(words: &[Ints], index: usize) -> Ints {
    words[index / S::PER_WORD].field((index % S::PER_WORD) as u32 * S::BITS, S::BITS)
}

/// The word that holds the first of `samples`, which are bits. Bytes are clamped.
#[device]
pub fn pack<S: Sample>(samples: &[Ints]) -> Ints {
    match S::PER_WORD {
        4 => Ints::pack_bytes(array(|index| samples[index])),
        2 => samples[0].pick_bytes(samples[1], 0x5410),
        _ => samples[0],
    }
}

/// Whether pixels of this many channels end in alpha.
pub const fn has_alpha(channels: usize) -> bool {
    channels.is_multiple_of(2)
}
