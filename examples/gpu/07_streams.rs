//! Work that takes about as long as copying its data, so that overlapping the two pays.

use warpix_kernel::prelude::*;

/// Applies the logistic map `steps` times. It is chaotic: one bit of difference would soon show.
#[kernel]
pub fn iterate(i: Index, steps: u32, values: Out<f32>) {
    let mut value = values.get(i);
    repeat(steps, |_| value = 3.9 * value * (1.0 - value));
    values.set(i, value);
}
