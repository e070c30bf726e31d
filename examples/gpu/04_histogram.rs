//! Shared memory is a block's own fast scratch space, and atomics let many threads update one value.

use warpix_kernel::prelude::*;

/// How many bytes one block counts.
pub const CHUNK: u32 = 32_768;

/// Adds to `counts[v]` how often each value `v` occurs. Counting in shared memory first leaves
/// only 256 updates of the buffer for each block.
#[kernel(shared = 256 * 4)]
pub fn histogram(block: &mut Block, bytes: In<u8>, counts: Out<u32>) {
    let start = block.x() * CHUNK;
    let chunk = bytes.slice(start, CHUNK.min(bytes.len() - start));
    let bins = block.shared::<u32>(256);
    // A barrier ends each phase, so the next one sees all that it wrote.
    block.fill(bins, |_| 0);
    block.for_each(chunk.len(), |i| {
        bins.atomic_add(u32::from(chunk.get(i)), 1);
    });
    block.for_each(256, |value| {
        counts.atomic_add(value, bins.get(value));
    });
}
