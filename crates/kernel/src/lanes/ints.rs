//! Lanes of 32-bit integers.

use core::ops::{BitAnd, Shl, Shr};

use super::{Floats, LANES, lanewise, operators, words};
use crate::cast;
use crate::{Plain, Quad, device, target};

/// [`LANES`] of `i32`. Arithmetic wraps, and `>>` keeps the sign.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Ints(pub(crate) target::IntVector);

words!(Ints, i32, _mm256_set1_epi32);

operators! { Ints, i32:
    Add add(a, b) = a.wrapping_add(b), _mm256_add_epi32;
    Sub sub(a, b) = a.wrapping_sub(b), _mm256_sub_epi32;
    Mul mul(a, b) = a.wrapping_mul(b), _mm256_mullo_epi32;
    BitAnd bitand(a, b) = a & b, _mm256_and_si256;
    BitOr bitor(a, b) = a | b, _mm256_or_si256;
    BitXor bitxor(a, b) = a ^ b, _mm256_xor_si256;
}

/// A shift wraps at 32, as `wrapping_shl` does.
#[cfg(target_arch = "x86_64")]
#[device]
fn shift_count(bits: u32) -> core::arch::x86_64::__m128i {
    // SAFETY: every x86-64 processor has SSE2.
    unsafe { core::arch::x86_64::_mm_cvtsi32_si128(bits as i32 & 31) }
}

#[device]
impl Shl<u32> for Ints {
    type Output = Self;

    fn shl(self, bits: u32) -> Self {
        vector!(
            avx2: Self(_mm256_sll_epi32(self.0, shift_count(bits))),
            each: Self::from_fn(|lane| self.lane(lane).wrapping_shl(bits)),
        )
    }
}

#[device]
impl Shr<u32> for Ints {
    type Output = Self;

    fn shr(self, bits: u32) -> Self {
        vector!(
            avx2: Self(_mm256_sra_epi32(self.0, shift_count(bits))),
            each: Self::from_fn(|lane| self.lane(lane).wrapping_shr(bits)),
        )
    }
}

impl Ints {
    lanewise! {
        /// The smaller value.
        pub fn min(a, b: Self) -> Ints = a.min(b), _mm256_min_epi32(a, b);
        /// The larger value.
        pub fn max(a, b: Self) -> Ints = a.max(b), _mm256_max_epi32(a, b);
        /// The nearest float.
        pub fn to_floats(a) -> Floats = a as f32, _mm256_cvtepi32_ps(a);
        /// The float that has these bits.
        pub fn as_floats(a) -> Floats = f32::from_bits(a as u32), _mm256_castsi256_ps(a);
        /// Takes each lane as two `i16`, multiplies them by those of `b`, and adds the products.
        pub fn dot_pairs(a, b: Self) -> Ints =
            (a as i16 as i32 * (b as i16 as i32)).wrapping_add((a >> 16) * (b >> 16)), _mm256_madd_epi16(a, b);
        fn less_bits(a, b: Self) -> Ints = -((a < b) as i32), _mm256_cmpgt_epi32(b, a);
        fn equal_bits(a, b: Self) -> Ints = -((a == b) as i32), _mm256_cmpeq_epi32(a, b);
        fn choose(mask, a: Self, b: Self) -> Ints = if mask != 0 { a } else { b }, _mm256_blendv_epi8(b, a, mask);
    }
}

#[device]
impl Ints {
    /// 0, 1, 2 and so on: each lane's number.
    pub fn numbers() -> Self {
        Self::from_fn(|lane| lane as i32)
    }

    /// `width` bits from bit `first` on, as an unsigned number. `width` is 1 to 32.
    pub fn field(self, first: u32, width: u32) -> Self {
        let shifted = vector!(
            avx2: Self(_mm256_srl_epi32(self.0, shift_count(first))),
            each: Self::from_fn(|lane| (self.lane(lane) as u32).wrapping_shr(first) as i32),
        );
        shifted & (u32::MAX >> (32 - width)) as i32
    }

    /// Clamps four values to 0..=255, and makes them a lane's bytes, the first lowest.
    pub fn pack_bytes(values: [Self; 4]) -> Self {
        vector!(
            avx2: {
                let [a, b, c, d] = values;
                let by_value = _mm256_packus_epi16(_mm256_packs_epi32(a.0, b.0), _mm256_packs_epi32(c.0, d.0));
                let by_lane = _mm_setr_epi8(0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15);
                Self(_mm256_shuffle_epi8(by_value, _mm256_broadcastsi128_si256(by_lane)))
            },
            each: Self::from_fn(|lane| target::pack_bytes(crate::array(|k| values[k].lane(lane))) as i32),
        )
    }

    /// Gives each lane the four words of `quad(lane)`.
    pub fn from_quads(quad: impl FnMut(usize) -> Quad) -> [Self; 4] {
        let words = target::quads_to_lanes(crate::array(quad));
        crate::array(|k| Self(words[k]))
    }

    /// Where `self < other`.
    pub fn less(self, other: Self) -> Mask {
        Mask(self.less_bits(other))
    }

    /// Where `self == other`.
    pub fn equals(self, other: Self) -> Mask {
        Mask(self.equal_bits(other))
    }
}

/// A yes or a no for each lane.
#[derive(Clone, Copy)]
pub struct Mask(pub(super) Ints);

#[device]
impl BitAnd for Mask {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

#[device]
impl Mask {
    /// `value` in every lane.
    pub fn splat(value: bool) -> Self {
        Self(Ints::splat(-i32::from(value)))
    }

    /// `yes` where the mask is set and `no` elsewhere, for [`Ints`] or [`Floats`].
    pub fn select<T: Plain>(self, yes: T, no: T) -> T {
        cast(self.0.choose(cast(yes), cast(no)))
    }

    /// A bit for each lane, the first lowest.
    pub fn bits(self) -> u32 {
        vector!(
            avx2: _mm256_movemask_ps(_mm256_castsi256_ps(self.0.0)) as u32,
            each: (0..LANES).map(|lane| u32::from(self.0.lane(lane as usize) != 0) << lane).sum::<u32>(),
        )
    }

    /// Whether any lane is set.
    pub fn any(self) -> bool {
        vector!(
            avx2: _mm256_movemask_epi8(self.0.0) != 0,
            each: (0..LANES as usize).any(|lane| self.0.lane(lane) != 0),
        )
    }
}

/// [`Ints::pack_bytes`] for code that has no lanes: four values clamped to bytes, the first lowest.
#[device]
pub fn pack_bytes(values: [i32; 4]) -> u32 {
    target::pack_bytes(values)
}
