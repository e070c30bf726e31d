//! Every kernel, and every type shared with the host. It is compiled for the GPU and for the CPU.

#![no_std]
#![forbid(unsafe_code)]

use warpix_kernel::prelude::*;

/// A straight line. The build fails if host and GPU would lay it out differently.
#[derive(Clone, Copy, Portable)]
#[repr(C)]
pub struct Line {
    pub slope: f32,
    pub offset: f32,
}

/// Called once for each item, whose number is `i.x`.
#[kernel]
pub fn evaluate(i: Index, line: Line, x: In<f32>, y: Out<f32>) {
    y.set(i, line.slope * x.get(i) + line.offset);
}

/// How many values one block reverses.
pub const CHUNK: u32 = 256;

/// Reverses each chunk in place. Each `fill` is a phase: the block's threads share it, then wait.
#[kernel(shared = CHUNK * 4)]
pub fn reverse_chunks(block: &mut Block, values: Out<f32>) {
    let start = block.x() * CHUNK;
    let chunk = values.slice(start, CHUNK.min(values.len() - start));
    let copy = block.shared::<f32>(chunk.len());
    block.fill(copy, |i| chunk.get(i));
    block.fill(chunk, |i| copy.get(chunk.len() - 1 - i));
}
