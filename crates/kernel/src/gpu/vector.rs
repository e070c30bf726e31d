//! Lanes on a GPU: a thread is one lane of words, and sixteen of bytes.

use core::arch::asm;

use super::SharedAddress;
use crate::{Quad, array, device};

pub type IntVector = [i32; 1];
pub type FloatVector = [f32; 1];
pub type ByteVector = Quad;

/// One instruction on 32-bit registers.
macro_rules! instruction {
    ($text:literal, $($operand:expr),*) => {{
        let result;
        // SAFETY: it only computes.
        unsafe { asm!($text, out(reg32) result, $(in(reg32) $operand),*, options(pure, nomem, nostack)) };
        result
    }};
}

/// Four of the eight bytes of `low` and `high`, one chosen by each hex digit of `choice`.
#[inline(always)]
pub fn permute(low: u32, high: u32, choice: u32) -> u32 {
    instruction!("prmt.b32 {}, {}, {}, {};", low, high, choice)
}

#[inline(always)]
pub fn byte_distance(a: i32, b: i32) -> i32 {
    let sum: u32 = instruction!("vabsdiff4.u32.u32.u32.add {}, {}, {}, {};", a, b, 0);
    // SAFETY: four differences of bytes. The hint removes the check of a look-up by distance.
    unsafe { core::hint::assert_unchecked(sum <= 4 * 255) };
    sum as i32
}

#[inline(always)]
pub fn add_byte_products(sum: i32, bytes: i32, high: bool, weights: i32) -> i32 {
    if high {
        instruction!("dp2a.hi.s32.u32 {}, {}, {}, {};", weights, bytes, sum)
    } else {
        instruction!("dp2a.lo.s32.u32 {}, {}, {}, {};", weights, bytes, sum)
    }
}

#[inline(always)]
pub fn dot_bytes(bytes: i32, weights: [i32; 2], addend: i32) -> i32 {
    let low = add_byte_products(addend, bytes, false, weights[0]);
    add_byte_products(low, bytes, true, weights[1])
}

#[inline(always)]
pub fn dot_signed_bytes(bytes: i32, weights: i32, addend: i32) -> i32 {
    instruction!("dp4a.u32.s32 {}, {}, {}, {};", bytes, weights, addend)
}

#[inline(always)]
pub fn plus_byte(address: SharedAddress, word: i32, byte: u32) -> SharedAddress {
    SharedAddress(instruction!(
        "dp4a.u32.u32 {}, {}, {}, {};",
        word,
        1u32 << (8 * byte),
        address.0
    ))
}

/// The GPU's own minimum and maximum, which take one instruction.
#[inline(always)]
pub fn at_most(value: f32, limit: f32) -> f32 {
    value.min(limit)
}

#[inline(always)]
pub fn at_least(value: f32, limit: f32) -> f32 {
    value.max(limit)
}

/// Four values clamped to bytes, the first in the lowest.
#[inline(always)]
pub fn pack_bytes(values: [i32; 4]) -> u32 {
    let high: u32 = instruction!(
        "cvt.pack.sat.u8.s32.b32 {}, {}, {}, 0;",
        values[3],
        values[2]
    );
    instruction!(
        "cvt.pack.sat.u8.s32.b32 {}, {}, {}, {};",
        values[1],
        values[0],
        high
    )
}

/// Each word holds two pairs of bytes.
pub type PairVector = [u32; 8];
pub type SumVector = [i32; 16];

#[device]
pub fn zip(a: ByteVector, b: ByteVector) -> PairVector {
    array(|k| {
        permute(
            a.0[k / 2],
            b.0[k / 2],
            if k % 2 == 0 { 0x5140 } else { 0x7362 },
        )
    })
}

#[device]
pub fn splat_sums(value: i32) -> SumVector {
    [value; 16]
}

#[device]
pub fn add_products(sums: SumVector, pairs: PairVector, weights: u32) -> SumVector {
    array(|k| match k % 2 {
        0 => instruction!(
            "dp2a.lo.s32.u32 {}, {}, {}, {};",
            weights,
            pairs[k / 2],
            sums[k]
        ),
        _ => instruction!(
            "dp2a.hi.s32.u32 {}, {}, {}, {};",
            weights,
            pairs[k / 2],
            sums[k]
        ),
    })
}

#[device]
pub fn narrow(sums: SumVector, shift: u32) -> ByteVector {
    Quad(array(|word| {
        pack_bytes(array(|k| sums[4 * word + k] >> shift))
    }))
}

#[device]
pub fn quads_to_lanes([quad]: [Quad; 1]) -> [IntVector; 4] {
    array(|k| [quad.0[k] as i32])
}

#[device]
pub fn lanes_to_quads(words: [IntVector; 4]) -> [Quad; 1] {
    [Quad(array(|k| words[k][0] as u32))]
}
