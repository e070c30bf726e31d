//! Lanes on the CPU: 32 bytes wide, and made of two halves, as AVX2 is.

use core::array::from_fn;

use super::SharedAddress;
use crate::cast;
use crate::lanes::Ints;
use crate::space::Pointer;
use crate::{Plain, Quad, array, device};

#[cfg(target_arch = "x86_64")]
mod registers {
    pub use core::arch::x86_64::{__m256 as FloatVector, __m256i as IntVector};
}

#[cfg(not(target_arch = "x86_64"))]
mod registers {
    #[derive(Clone, Copy)]
    #[repr(C, align(32))]
    pub struct IntVector([i32; 8]);

    #[derive(Clone, Copy)]
    #[repr(C, align(32))]
    pub struct FloatVector([f32; 8]);
}

pub use registers::{FloatVector, IntVector};
pub type ByteVector = IntVector;

// SAFETY: it is 32 bytes of numbers.
unsafe impl Plain for IntVector {}
// SAFETY: as above.
unsafe impl Plain for FloatVector {}

#[inline(always)]
pub fn at_most(value: f32, limit: f32) -> f32 {
    if value < limit { value } else { limit }
}

#[inline(always)]
pub fn at_least(value: f32, limit: f32) -> f32 {
    if value > limit { value } else { limit }
}

#[inline(always)]
pub fn pack_bytes(values: [i32; 4]) -> u32 {
    u32::from_le_bytes(values.map(|value| value.clamp(0, 255) as u8))
}

#[inline(always)]
pub fn permute(low: u32, high: u32, choice: u32) -> u32 {
    let bytes = (u64::from(high) << 32 | u64::from(low)).to_le_bytes();
    u32::from_le_bytes(from_fn(|k| bytes[(choice >> (4 * k) & 7) as usize]))
}

#[inline(always)]
pub fn byte_distance(a: i32, b: i32) -> i32 {
    let apart = |k: usize| i32::from(a.to_le_bytes()[k].abs_diff(b.to_le_bytes()[k]));
    (0..4).map(apart).sum()
}

#[inline(always)]
pub fn add_byte_products(sum: i32, bytes: i32, high: bool, weights: i32) -> i32 {
    dot_bytes(bytes, if high { [0, weights] } else { [weights, 0] }, sum)
}

#[inline(always)]
pub fn dot_bytes(bytes: i32, weights: [i32; 2], addend: i32) -> i32 {
    let weight = |k: usize| i32::from((weights[k / 2] >> (k % 2 * 16)) as i16);
    let product = |k: usize| i32::from(bytes.to_le_bytes()[k]) * weight(k);
    addend.wrapping_add((0..4).map(product).sum())
}

#[inline(always)]
pub fn dot_signed_bytes(bytes: i32, weights: i32, addend: i32) -> i32 {
    let (bytes, weights) = (bytes.to_le_bytes(), weights.to_le_bytes());
    let product = |k: usize| i32::from(bytes[k]) * i32::from(weights[k] as i8);
    addend.wrapping_add((0..4).map(product).sum())
}

#[inline(always)]
pub fn plus_byte(address: SharedAddress, word: i32, byte: u32) -> SharedAddress {
    address.offset(((word >> (8 * byte)) as u8).into())
}

/// In each half, alternates the `T`s of `a` and `b`: their first ones, or their last if `high`.
fn interleave<T: Plain, const N: usize>(a: IntVector, b: IntVector, high: bool) -> IntVector {
    let (sources, half): ([[T; N]; 2], _) = ([cast(a), cast(b)], N / 2);
    cast::<[T; N], _>(from_fn(|k| {
        sources[k % 2][k / half * half + high as usize * half / 2 + k % half / 2]
    }))
}

macro_rules! interleaves {
    ($($name:ident: $ty:ty, $low:ident, $high:ident;)*) => {$(
        #[inline(always)]
        pub fn $name(a: IntVector, b: IntVector, high: bool) -> IntVector {
            vector!(
                avx2: if high { $high(a, b) } else { $low(a, b) },
                each: interleave::<$ty, { 32 / size_of::<$ty>() }>(a, b, high),
            )
        }
    )*};
}

interleaves! {
    interleave_bytes: u8, _mm256_unpacklo_epi8, _mm256_unpackhi_epi8;
    interleave_words: u32, _mm256_unpacklo_epi32, _mm256_unpackhi_epi32;
}

/// Each word holds one pair, as two 16-bit numbers.
pub type PairVector = [IntVector; 4];
/// Vector `k` holds the sums for bytes `4 * k..4 * k + 4` of each half.
pub type SumVector = [IntVector; 4];

#[device]
pub fn zip(a: ByteVector, b: ByteVector) -> PairVector {
    let pairs = [interleave_bytes(a, b, false), interleave_bytes(a, b, true)];
    array(|k| interleave_bytes(pairs[k / 2], cast([0u32; 8]), k % 2 == 1))
}

#[device]
pub fn splat_sums(value: i32) -> SumVector {
    [Ints::splat(value).0; 4]
}

#[device]
pub fn add_products(sums: SumVector, pairs: PairVector, weights: u32) -> SumVector {
    let weights = Ints::splat(weights as i32);
    array(|k| (Ints(sums[k]) + Ints(pairs[k]).dot_pairs(weights)).0)
}

#[device]
pub fn narrow(sums: SumVector, shift: u32) -> ByteVector {
    let [a, b, c, d]: SumVector = array(|k| (Ints(sums[k]) >> shift).0);
    vector!(
        avx2: _mm256_packus_epi16(_mm256_packs_epi32(a, b), _mm256_packs_epi32(c, d)),
        each: {
            let sums: [[[i32; 4]; 2]; 4] = cast([a, b, c, d]);
            cast::<[u32; 8], _>(from_fn(|word| pack_bytes(sums[word % 4][word / 4])))
        },
    )
}

/// Swaps rows and columns of 4x4 words, in each half.
#[device]
fn swap_quads(rows: [IntVector; 4]) -> [IntVector; 4] {
    let shuffle = |rows: [IntVector; 4]| {
        array(|k| interleave_words(rows[k / 2], rows[k / 2 + 2], k % 2 == 1))
    };
    shuffle(shuffle(rows))
}

/// One vector from two halves.
#[device]
pub fn join(low: Quad, high: Quad) -> IntVector {
    vector!(
        avx2: _mm256_set_m128i(core::mem::transmute::<Quad, __m128i>(high), core::mem::transmute::<Quad, __m128i>(low)),
        each: cast([low, high]),
    )
}

#[device]
pub fn quads_to_lanes(quads: [Quad; 8]) -> [IntVector; 4] {
    swap_quads(array(|k| join(quads[k], quads[k + 4])))
}

#[device]
pub fn lanes_to_quads(words: [IntVector; 4]) -> [Quad; 8] {
    let rows = swap_quads(words);
    array(|lane| half(rows[lane % 4], lane >= 4))
}

#[device]
fn half(vector: IntVector, high: bool) -> Quad {
    vector!(
        avx2: {
            let half = if high { _mm256_extracti128_si256::<1>(vector) } else { _mm256_castsi256_si128(vector) };
            core::mem::transmute::<__m128i, Quad>(half)
        },
        each: cast::<_, [Quad; 2]>(vector)[high as usize],
    )
}
