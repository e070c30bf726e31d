//! The simplest kernel: it is called once for each item.

use warpix_kernel::prelude::*;

/// Adds two vectors. An `In` is a buffer to read and an `Out` one to write. Each knows its length.
#[kernel]
pub fn add(i: Index, a: In<f32>, b: In<f32>, sum: Out<f32>) {
    sum.set(i, a.get(i) + b.get(i));
}
