//! Lanes whose words are four bytes each.

use super::Ints;
use crate::fault::{Cause, check};
use crate::{Quad, Scratch, Shared, Space, device, target, unrolled};

#[device]
impl Ints {
    /// Four of the eight bytes of a lane here and in `high`, one chosen by each hex digit of
    /// `choice`, which must be below 8. So `0x3210` gives `self`, and `0x7654` gives `high`.
    pub fn pick_bytes(self, high: Self, choice: u32) -> Self {
        vector!(
            avx2: {
                // A control byte with its top bit set gives zero.
                let digits = choice & 7 | choice << 4 & 0x700 | choice << 8 & 0x7_0000 | choice << 12 & 0x700_0000;
                let from_low = digits & 0x0303_0303 | (digits & 0x0404_0404) << 5;
                let starts = _mm256_broadcastsi128_si256(_mm_setr_epi32(0, 0x0404_0404, 0x0808_0808, 0x0c0c_0c0c));
                let low = _mm256_add_epi8(starts, _mm256_set1_epi32(from_low as i32));
                let rest = _mm256_xor_si256(low, _mm256_set1_epi8(i8::MIN));
                Self(_mm256_or_si256(_mm256_shuffle_epi8(self.0, low), _mm256_shuffle_epi8(high.0, rest)))
            },
            each: Self::from_fn(|lane| target::permute(self.lane(lane) as u32, high.lane(lane) as u32, choice) as i32),
        )
    }

    /// How far each of a lane's four bytes is from the one of `other`, added up.
    pub fn byte_distance(self, other: Self) -> Self {
        vector!(
            avx2: {
                let apart = _mm256_or_si256(_mm256_subs_epu8(self.0, other.0), _mm256_subs_epu8(other.0, self.0));
                Self(_mm256_madd_epi16(_mm256_maddubs_epi16(apart, _mm256_set1_epi8(1)), _mm256_set1_epi16(1)))
            },
            each: Self::from_fn(|lane| target::byte_distance(self.lane(lane), other.lane(lane))),
        )
    }

    /// Adds a pair of `bytes`, the high two or the low two, times the two `i16` of `weights`.
    pub fn add_byte_products(self, bytes: Self, high: bool, weights: Self) -> Self {
        vector!(
            avx2: {
                let pair = bytes.pick_bytes(Self::splat(0), if high { 0x4342 } else { 0x4140 });
                self + Self(_mm256_madd_epi16(pair.0, weights.0))
            },
            each: Self::from_fn(|lane| {
                target::add_byte_products(self.lane(lane), bytes.lane(lane), high, weights.lane(lane))
            }),
        )
    }

    /// `addend` plus each of a lane's unsigned bytes times its weight, in one instruction on a GPU.
    /// A weight must be from -64 to 64, or devices may differ.
    pub fn dot_signed_bytes(self, weights: [i8; 4], addend: Self) -> Self {
        let weights: i32 = crate::cast(weights);
        vector!(
            avx2: {
                let pairs = _mm256_maddubs_epi16(self.0, _mm256_set1_epi32(weights));
                addend + Self(_mm256_madd_epi16(pairs, _mm256_set1_epi16(1)))
            },
            each: Self::from_fn(|lane| target::dot_signed_bytes(self.lane(lane), weights, addend.lane(lane))),
        )
    }

    /// `addend` plus each of a lane's unsigned bytes times its weight.
    pub fn dot_bytes(self, weights: [i16; 4], addend: i32) -> Self {
        let pair =
            |low: usize, high: usize| weights[low] as u16 as i32 | (weights[high] as i32) << 16;
        vector!(
            avx2: {
                let (even, odd) = (self & 0x00ff_00ff, Self(_mm256_srli_epi16::<8>(self.0)));
                even.dot_pairs(Self::splat(pair(0, 2))) + odd.dot_pairs(Self::splat(pair(1, 3))) + addend
            },
            each: Self::from_fn(|lane| target::dot_bytes(self.lane(lane), [pair(0, 1), pair(2, 3)], addend)),
        )
    }
}

#[device]
impl Shared<'_, Quad> {
    /// Looks up each lane's lowest `count` bytes, 1 to 4, in a table of 256 bytes. The others become 0.
    #[track_caller]
    pub fn look_up_bytes(self, words: Ints, count: u32) -> Ints {
        let table = self.slice(0, 16);
        check((1..=4).contains(&count), Cause::OutOfRange);
        vector!(
            avx2: {
                // A shuffle picks from a row of 16, or gives 0 if the index's top bit is set. The
                // three bits between choose among the rows.
                let (high, mut found) = (words ^ 0x8080_8080u32 as i32, [words; 8]);
                for (row, found) in (0..).zip(&mut found) {
                    let [first, second] = [table.get(row), table.get(row + 8)];
                    *found = Ints(_mm256_shuffle_epi8(target::join(first, first), words.0))
                        | Ints(_mm256_shuffle_epi8(target::join(second, second), high.0));
                }
                for bit in 0..3 {
                    let by = words << (3 - bit);
                    for k in 0..4 {
                        found[k] = Ints(_mm256_blendv_epi8(found[2 * k].0, found[2 * k + 1].0, by.0));
                    }
                }
                found[0].field(0, 8 * count)
            },
            each: Ints::from_fn(|lane| {
                let look_up = |byte: u32| {
                    let address = target::plus_byte(table.address, words.lane(lane), byte);
                    // SAFETY: a byte is below the table's length.
                    u32::from(unsafe { Scratch::load::<u8>(address, table.tag) })
                };
                let mut found = look_up(0);
                unrolled::<3>(|k| {
                    if k as u32 + 1 < count {
                        found = target::permute(found, look_up(k as u32 + 1), [0x5540, 0x5410, 0x4210][k]);
                    }
                });
                found as i32
            }),
        )
    }
}
