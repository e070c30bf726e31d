//! Faults that a GPU would hide most of the time, for the checked mode to find.

use warpix_kernel::prelude::*;

#[kernel]
pub fn count_without_atomics(_: Index, count: Out<u32>) {
    count.set(0, count.get(0) + 1); // threads
}

#[kernel]
pub fn blocks_share_an_output(block: &mut Block, out: Out<u32>) {
    let x = block.x();
    block.for_each(1, |_| out.set(2, x)); // blocks
}

#[kernel]
pub fn read_beside_atomics(i: Index, count: Out<u32>, seen: Out<u32>) {
    count.atomic_add(0, 1); // atomic
    seen.set(i, count.get(0));
}

/// Each thread reads its left neighbour's value, in the phase that writes it unless `barrier`.
#[kernel(shared = 256)]
pub fn pass_right(block: &mut Block, barrier: bool, out: Out<u32>) {
    let shared = block.shared::<u32>(64);
    let take = |i: u32| out.set(i, shared.get(i.saturating_sub(1))); // barrier
    block.for_each(64, |i| {
        shared.set(i, i);
        if !barrier {
            take(i);
        }
    });
    if barrier {
        block.for_each(64, take);
    }
}

#[kernel]
pub fn write_between_phases(_: &mut Block, out: Out<u32>) {
    out.set(0, 1); // between
}

/// A fast thread overwrites the value before a slow one has read it.
#[kernel]
pub fn overwrite_what_all_read(block: &mut Block, out: Out<u32>) {
    let first = out.get(0);
    block.fill(out, |i| first + i); // overwrite
}

#[kernel]
pub fn copy(i: Index, from: In<u32>, to: Out<u32>) {
    to.set(i, from.get(i)); // buffer
}

#[kernel(shared = 256)]
pub fn read_half_filled(block: &mut Block, out: Out<u32>) {
    let shared = block.shared::<u32>(64);
    block.fill(shared.slice(0, 32), |i| i);
    block.fill(out, |i| shared.get(i)); // shared
}
