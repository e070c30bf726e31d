//! A kernel that takes a `Block` is written as phases, in which the block's threads work together.

use warpix_kernel::prelude::*;

/// How many values one block adds up.
pub const CHUNK: u32 = 8192;

/// Sums each chunk of `values`. Blocks never wait for each other, so a second launch sums the sums.
#[kernel]
pub fn sum_chunks(block: &mut Block, values: In<f32>, sums: Out<f32>) {
    let (number, start) = (block.x(), block.x() * CHUNK);
    let chunk = values.slice(start, CHUNK.min(values.len() - start));
    // The order of additions is fixed, so every device rounds alike.
    let sum = block.reduce(chunk.len(), 0.0, |a, b| a + b, |i| chunk.get(i));
    // All threads run the code between phases, so a single write is a phase of one item.
    block.for_each(1, |_| sums.set(number, sum));
}
