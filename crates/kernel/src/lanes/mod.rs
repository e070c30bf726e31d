//! Vectors as wide as the device likes, so that one kernel is fast on both.
//!
//! A GPU thread is already one lane of a vector unit, and a CPU core is eight. A kernel that gives
//! each item [`LANES`] pieces of work, and computes on [`Ints`] and [`Floats`], is plain scalar
//! code on a GPU and AVX2 on the CPU. Each operation is defined once, for one lane, with its AVX2
//! form beside it. [`Bytes`] serves arithmetic on bytes, of which even a GPU thread does 16 at once.

mod access;
mod bytes;
mod floats;
mod ints;
mod packed;
mod runs;
mod shorts;

pub use bytes::{BytePairs, Bytes, Sums};
pub use floats::Floats;
pub use ints::{Ints, Mask, pack_bytes};
pub use runs::Run;
pub use shorts::Shorts;

use crate::PerDevice;

/// The lanes of [`Ints`] and [`Floats`] on each device.
pub const LANES_ON: PerDevice<u32> = PerDevice { gpu: 1, cpu: 8 };
/// The lanes of [`Ints`] and [`Floats`] here.
pub const LANES: u32 = LANES_ON.here();
/// The length of [`Bytes`] on each device.
pub const BYTES_ON: PerDevice<u32> = PerDevice { gpu: 16, cpu: 32 };
/// The length of [`Bytes`] here.
pub const BYTES: u32 = BYTES_ON.here();

/// Implements methods or operators lane by lane: `name(operands) -> Result = definition, AVX2 form`.
/// The first operand is `self`. In the definition each is one lane, and in the AVX2 form a register.
macro_rules! lanewise {
    ($($(#[$doc:meta])* $vis:vis fn $name:ident($first:ident $(, $operand:ident: $ty:ty)*) -> $result:ident = $lane:expr, $avx2:expr;)*) => {$(
        $(#[$doc])*
        #[inline(always)]
        $vis fn $name(self $(, $operand: $ty)*) -> $result {
            vector!(
                avx2: {
                    let ($first, $($operand),*) = (self.0, $($operand.0),*);
                    $result($avx2)
                },
                each: $result::from_fn(#[inline(always)] |lane| {
                    let ($first, $($operand),*) = (self.lane(lane), $($operand.lane(lane)),*);
                    $lane
                }),
            )
        }
    )*};
}

/// What every vector of 32-bit lanes has.
macro_rules! words {
    ($name:ident, $lane:ty, $splat:ident) => {
        // SAFETY: it is a register of numbers.
        unsafe impl $crate::Plain for $name {}

        impl $name {
            /// `value` in every lane.
            #[inline(always)]
            pub fn splat(value: $lane) -> Self {
                vector!(avx2: Self($splat(value)), each: $crate::cast([value; LANES as usize]))
            }

            /// `value(lane)` in each lane.
            #[inline(always)]
            pub fn from_fn(value: impl FnMut(usize) -> $lane) -> Self {
                $crate::cast($crate::array::<$lane, { LANES as usize }>(value))
            }

            /// One lane's value.
            #[inline(always)]
            pub fn lane(self, lane: usize) -> $lane {
                $crate::cast::<_, [$lane; LANES as usize]>(self)[lane]
            }
        }
    };
}

/// Binary operators, between two vectors and between a vector and a number.
macro_rules! operators {
    ($name:ident, $lane:ty: $($trait:ident $method:ident($a:ident, $b:ident) = $definition:expr, $avx2:ident;)*) => {$(
        impl core::ops::$trait for $name {
            type Output = Self;
            lanewise! { fn $method($a, $b: Self) -> $name = $definition, $avx2($a, $b); }
        }

        impl core::ops::$trait<$lane> for $name {
            type Output = Self;

            #[inline(always)]
            fn $method(self, number: $lane) -> Self {
                self.$method(Self::splat(number))
            }
        }
    )*};
}

use {lanewise, operators, words};
