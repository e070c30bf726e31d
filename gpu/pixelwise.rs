//! The loop that every per-pixel kernel shares.
//!
//! A lane takes a group of `C` quads, which holds whole pixels of any type, so memory moves 16 bytes
//! at a time. A block takes [`GROUPS`] of them: enough that loading its tables costs little.

use warpix_kernel::lanes::{Ints, LANES};
use warpix_kernel::prelude::*;

use crate::sample::{Sample, unpack};

/// Groups of pixels for each block. A group has 16 bytes for each channel.
pub const GROUPS: u32 = 1024;

/// Replaces the bits of each pixel's samples with what `change` makes of them. It treats padding
/// as pixels too, so `source` and `out` are whole images seen as one run.
#[device]
pub fn map_pixels<S: Sample, const C: usize>(
    block: &mut Block,
    source: In<Quad>,
    out: Out<Quad>,
    change: impl Fn([Ints; C]) -> [Ints; C] + Sync,
) {
    let stride = C as u32;
    let first = block.x() * GROUPS;
    let groups = GROUPS.min(source.len() / stride - first);
    let (source, out) = (
        source.slice(first * stride, groups * stride),
        out.slice(first * stride, groups * stride),
    );

    block.for_each(groups.div_ceil(LANES), |item| {
        let start = item * LANES * stride;
        let mut quads: [[Ints; 4]; C] = array(|quad| source.get_lanes(start + quad as u32, stride));
        let words = quads.as_flattened_mut();
        gpu_unrolled::<4>(|part| {
            let changed = map_words::<S, C>(array(|word| words[part * C + word]), &change);
            unrolled::<C>(|word| words[part * C + word] = changed[word]);
        });
        unrolled::<C>(|quad| out.set_lanes(start + quad as u32, stride, quads[quad]));
    });
}

/// `C` words are the fewest that hold whole pixels.
#[device]
fn map_words<S: Sample, const C: usize>(
    words: [Ints; C],
    change: &impl Fn([Ints; C]) -> [Ints; C],
) -> [Ints; C] {
    let mut changed = [Ints::splat(0); C];
    gpu_unrolled::<4>(|pixel| {
        if pixel < S::PER_WORD {
            let samples = change(array(|channel| unpack::<S>(&words, pixel * C + channel)));
            unrolled::<C>(|channel| {
                let index = pixel * C + channel;
                let word = &mut changed[index / S::PER_WORD];
                *word = *word | samples[channel] << ((index % S::PER_WORD) as u32 * S::BITS);
            });
        }
    });
    changed
}
