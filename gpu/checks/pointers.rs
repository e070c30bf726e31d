//! A pointer is 8 bytes wide and aligned to 8, whatever the host's own pointers are.

use warpix_kernel::prelude::*;

/// Writes 1. A host that passed 4 bytes of pointer would send it to an illegal address.
#[kernel]
pub fn write_one(i: Index, out: Out<u32>) {
    out.set(i, 1);
}

/// Writes `value` through a pointer that follows it, and so must not be packed against it.
#[kernel]
pub fn write_after_int(i: Index, value: i32, out: Out<i32>) {
    out.set(i, value);
}
