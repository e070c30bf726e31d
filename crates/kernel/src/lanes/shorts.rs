//! Lanes of 16-bit integers, which halve the memory that small values take.

use super::{Ints, LANES};
use crate::{Plain, array, cast, device};

/// [`LANES`] of `i16`, for keeping in memory. A view of them can be cast to `i16`.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Shorts([i16; LANES as usize]);

// SAFETY: it is an array of numbers.
unsafe impl Plain for Shorts {}

#[device]
impl Shorts {
    /// The same values, to compute on. None may be negative.
    pub fn widen(self) -> Ints {
        vector!(
            avx2: Ints(_mm256_cvtepu16_epi32(core::mem::transmute::<Self, __m128i>(self))),
            each: Ints::from_fn(|lane| (self.0[lane] as u16).into()),
        )
    }
}

/// It wraps.
#[device]
impl core::ops::Add for Shorts {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        vector!(
            avx2: {
                let [a, b] = core::mem::transmute::<[Self; 2], [__m128i; 2]>([self, other]);
                core::mem::transmute::<__m128i, Self>(_mm_add_epi16(a, b))
            },
            each: Self(array(|lane| self.0[lane].wrapping_add(other.0[lane]))),
        )
    }
}

#[device]
impl Ints {
    /// The same values, each of which must fit in an `i16`.
    pub fn narrow(self) -> Shorts {
        vector!(
            avx2: {
                let halves = (_mm256_castsi256_si128(self.0), _mm256_extracti128_si256::<1>(self.0));
                core::mem::transmute::<__m128i, Shorts>(_mm_packs_epi32(halves.0, halves.1))
            },
            each: cast(array::<i16, { LANES as usize }>(|lane| self.lane(lane) as i16)),
        )
    }
}
