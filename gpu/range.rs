//! The least and the greatest colour sample of an image, and the curve that stretches them apart.
//!
//! The range stays on the device for the next kernel, so the host never waits. Memory bounds the speed.

use warpix_kernel::lanes::{Ints, LANES};
use warpix_kernel::prelude::*;

use crate::adjust::{Kind, Step};
use crate::pixels::Image;
use crate::sample::Sample;
use crate::strip::{Strip, THREADS, Tiles, is_finite};

/// The words that hold a range. Zeros stand for an empty one.
pub const WORDS: usize = 2;
/// Turns each end's order into one that rises from zero as the range widens.
const TO_WORD: [i32; WORDS] = [i32::MAX, i32::MIN];

/// Turns a float's bits into an integer that sorts as the float does, and back.
#[device]
fn ordered(bits: Ints) -> Ints {
    bits ^ (bits >> 31 & i32::MAX)
}

/// The least and the greatest sample that [`widen`] found, if they differ.
#[device]
pub(crate) fn read(range: In<u32>) -> Option<[f32; 2]> {
    let [low, high] = array(|end| {
        let order = Ints::splat(range.get(end as u32) as i32 ^ TO_WORD[end]);
        ordered(order).as_floats().lane(0)
    });
    (low < high).then_some([low, high])
}

/// Widens `range` to hold each finite colour sample of the visible pixels.
#[kernel(S in [u8, u16, f32], min_blocks = 3)]
pub fn widen<S: Sample>(block: &mut Block<THREADS>, image: Image, tiles: Tiles, range: Out<u32>) {
    let strip = Strip::of(block, image, tiles);
    let [across, down] = strip.items::<S>();
    let empty = [Ints::splat(i32::MAX), Ints::splat(i32::MIN)];
    let join = |a: [Ints; 2], b: [Ints; 2]| [a[0].min(b[0]), a[1].max(b[1])];

    let found = block.reduce(across * down, empty, join, |item| {
        let mut found = empty;
        strip.visit::<S>(item % across, item / across, |pixel, _, counted| {
            let mut wider = found;
            unrolled::<3>(|channel| {
                let (bits, finite) = (pixel[channel], is_finite::<S>(pixel[channel].as_floats()));
                let order = if S::BITS == 32 { ordered(bits) } else { bits };
                wider = join(wider, array(|end| finite.select(order, empty[end])));
            });
            found = array(|end| counted.select(wider[end], found[end]));
        });
        found
    });
    let words: [Ints; WORDS] = array(|end| match S::BITS {
        32 => found[end] ^ TO_WORD[end],
        _ => ordered(found[end].to_floats().as_ints()) ^ TO_WORD[end],
    });
    block.for_each(LANES, |lane| {
        unrolled::<WORDS>(|end| {
            range.atomic_max(end as u32, words[end].lane(lane as usize) as u32)
        });
    });
}

/// Writes the step that stretches `range` from 0 to `full`. It has a `table` if samples are 8-bit.
#[kernel]
pub fn stretch(block: &mut Block, range: In<u32>, full: f32, step: Out<Step>, table: Out<Quad>) {
    let [low, high] = read(range).unwrap_or([0.0, full]);
    let slope = (f64::from(full) / (f64::from(high) - f64::from(low))) as f32;
    block.fill(table.cast::<u8>(), |level| {
        ((level as f32 - low) * full / (high - low) + 0.5) as u8
    });
    block.fill(step, |_| Step {
        kind: if table.is_empty() {
            Kind::LINE
        } else {
            Kind::TABLE
        },
        start: 0,
        size: 0,
        rows: [[low, 0.0, slope], [0.0; 3], [0.0; 3]],
    });
}
