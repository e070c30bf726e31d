//! Kernels that go wrong, and one that prints.

use warpix_kernel::{prelude::*, println};

/// Fails if a key is past the table's end. So would an `assert!`, or any other panic.
#[kernel]
pub fn look_up(i: Index, keys: In<u32>, table: In<f32>, found: Out<f32>) {
    found.set(i, table.get(keys.get(i)));
}

/// Prints the keys that [`look_up`] would fail on.
#[kernel]
pub fn print_bad_keys(i: Index, keys: In<u32>, table: In<f32>) {
    if keys.get(i) >= table.len() {
        println!("item {} has key {}", i.x, keys.get(i));
    }
}

/// Wrong: all items read and write one element, and a GPU would lose most of the updates.
#[kernel]
pub fn racy_sum(i: Index, keys: In<u32>, sum: Out<u32>) {
    sum.set(0, sum.get(0) + keys.get(i));
}
