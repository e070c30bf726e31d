//! Lanes of 32-bit floats, with only those operations that round alike on every device.

use super::{Ints, LANES, Mask, lanewise, operators, words};
use crate::{Float, device, target};

/// Adding this leaves the nearest integer in the low bits, sooner than a GPU's conversion would.
const SHIFTER: f32 = 12_582_912.0;

/// [`LANES`] of `f32`.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Floats(pub(crate) target::FloatVector);

words!(Floats, f32, _mm256_set1_ps);

operators! { Floats, f32:
    Add add(a, b) = a + b, _mm256_add_ps;
    Sub sub(a, b) = a - b, _mm256_sub_ps;
    Mul mul(a, b) = a * b, _mm256_mul_ps;
    Div div(a, b) = a / b, _mm256_div_ps;
}

impl Floats {
    lanewise! {
        /// `self * factor + addend`, rounded once.
        pub fn fma(a, factor: Self, addend: Self) -> Floats = a.fma(factor, addend), _mm256_fmadd_ps(a, factor, addend);
        /// The square root.
        pub fn sqrt(a) -> Floats = Float::sqrt(a), _mm256_sqrt_ps(a);
        /// The nearest whole number that is not larger.
        pub fn floor(a) -> Floats = Float::floor(a), _mm256_floor_ps(a);
        /// The smaller value, and `limit` for a NaN. `limit` must be a number. Zeros of either
        /// sign count as equal: see [`canonical`](Self::canonical).
        pub fn at_most(a, limit: Self) -> Floats = target::at_most(a, limit), _mm256_min_ps(a, limit);
        /// The larger value, on the terms of [`at_most`](Self::at_most).
        pub fn at_least(a, limit: Self) -> Floats = target::at_least(a, limit), _mm256_max_ps(a, limit);
        /// The bits.
        pub fn as_ints(a) -> Ints = a.to_bits() as i32, _mm256_castps_si256(a);
        fn less_bits(a, b: Self) -> Ints = -((a < b) as i32), _mm256_castps_si256(_mm256_cmp_ps::<_CMP_LT_OQ>(a, b));
        fn nan_bits(a) -> Ints = -(a.is_nan() as i32), _mm256_castps_si256(_mm256_cmp_ps::<_CMP_UNORD_Q>(a, a));
    }
}

#[device]
impl Floats {
    /// Where `self < other`.
    pub fn less(self, other: Self) -> Mask {
        Mask(self.less_bits(other))
    }

    /// The value without its sign.
    pub fn abs(self) -> Self {
        (self.as_ints() & i32::MAX).as_floats()
    }

    /// The nearest value in `low..=high`, and `low` for a NaN.
    pub fn clamp(self, low: f32, high: f32) -> Self {
        self.at_least(Self::splat(low)).at_most(Self::splat(high))
    }

    /// The nearest integer, ties to even, of a value between -2^22 and 2^22.
    pub fn round(self) -> Ints {
        (self + SHIFTER).as_ints() - SHIFTER.to_bits() as i32
    }

    /// [`round`](Self::round) of the exact product with `factor`, which costs no more.
    pub fn round_product(self, factor: f32) -> Ints {
        self.fma(Self::splat(factor), Self::splat(SHIFTER))
            .as_ints()
            - SHIFTER.to_bits() as i32
    }

    /// The same value with one NaN and one zero. Devices differ only in which of those they make.
    pub fn canonical(self) -> Self {
        Mask(self.nan_bits()).select(Self::splat(f32::from_bits(0x7fc0_0000)), self + 0.0)
    }
}
