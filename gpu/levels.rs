//! One table of levels for every byte: what a run of curves comes to on opaque 8-bit images.
//!
//! It needs no pixels, so unlike [`adjust`](crate::adjust) it never takes a vector apart.

use warpix_kernel::lanes::{BYTES, Bytes, Ints, LANES};
use warpix_kernel::prelude::*;

use crate::adjust::TABLE_QUADS;

const ITEMS: u32 = 256;
/// Vectors for each item, whose loads overlap.
const EACH: usize = 4;
/// Vectors for each block.
pub const VECTORS: u32 = ITEMS * EACH as u32;

type Words = [Ints; (BYTES / 4 / LANES) as usize];

/// Replaces each byte, padding and all, with its entry in `table`.
#[kernel(shared = 16 * TABLE_QUADS)]
pub fn look_up(block: &mut Block, source: In<Quad>, table: In<Quad>, out: Out<Quad>) {
    let staged = block.shared::<Quad>(TABLE_QUADS);
    block.fill(staged, |quad| table.get(quad));

    // Blocks start from the bottom, where the kernel before may have left rows in the cache.
    let first = (block.grid()[0] - 1 - block.x()) * VECTORS;
    let (source, out) = (source.cast::<Bytes>(), out.cast::<Bytes>());
    block.for_each(ITEMS, |item| {
        let place = |k: usize| first + item + k as u32 * ITEMS;
        let vectors: [Bytes; EACH] = array(|k| source.get(place(k).min(source.len() - 1)));
        unrolled::<EACH>(|k| {
            let words: Words = cast(vectors[k]);
            let found: Words = array(|word| staged.look_up_bytes(words[word], 4));
            if place(k) < out.len() {
                out.set(place(k), cast(found));
            }
        });
    });
}
