//! Weighted sums of bytes. `dp2a` on a GPU and `pmaddwd` on the CPU are the same operation.

use crate::{Plain, device, target};

/// [`BYTES`](super::BYTES) bytes, which move in one access.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Bytes(pub(crate) target::ByteVector);

// SAFETY: it is a register of numbers.
unsafe impl Plain for Bytes {}

/// Two [`Bytes`], paired lane by lane.
#[derive(Clone, Copy)]
pub struct BytePairs(target::PairVector);

/// An `i32` for each lane of [`Bytes`].
#[derive(Clone, Copy)]
pub struct Sums(target::SumVector);

#[device]
impl Bytes {
    /// Pairs each byte with the one of `other`.
    pub fn zip(self, other: Self) -> BytePairs {
        BytePairs(target::zip(self.0, other.0))
    }
}

#[device]
impl Sums {
    /// `value` in every lane.
    pub fn splat(value: i32) -> Self {
        Self(target::splat_sums(value))
    }

    /// Adds each pair's first byte times the low `i16` of `weights`, and its second times the high.
    pub fn add_products(self, pairs: BytePairs, weights: u32) -> Self {
        Self(target::add_products(self.0, pairs.0, weights))
    }

    /// Each sum shifted right, and clamped to a byte.
    pub fn narrow(self, shift: u32) -> Bytes {
        Bytes(target::narrow(self.0, shift))
    }
}
