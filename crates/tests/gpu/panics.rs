//! Each way for a kernel to stop. The tests find a failing line by the comment at its end.

use warpix_kernel::prelude::*;

#[kernel]
pub fn shift_right(i: Index, by: u32, out: Out<u32>) {
    out.set(i.x + by, i.x); // view
}

#[kernel]
pub fn rust_panics(i: Index, values: In<u32>, out: Out<u32>) {
    let value = values.get(i);
    assert!(value != 7, "{value} is unlucky"); // assert
    let quotient = 1000 / value; // division
    let smaller = value.checked_sub(2).unwrap(); // unwrap
    out.set(i, quotient + b"abcdefgh"[smaller as usize] as u32); // array
}

/// One thread stops between two barriers, and the others go on to a third.
#[kernel(shared = 1024)]
pub fn after_a_barrier(block: &mut Block, culprit: u32, out: Out<u32>) {
    let shared = block.shared::<u32>(256);
    block.fill(shared, |i| i);
    let add = |a: u32, b: u32| a.wrapping_add(b);
    let sum = block.reduce(256, 0, add, |i| {
        assert!(shared.get(255 - i) != culprit); // barrier
        i
    });
    block.fill(out, |_| sum);
}

/// Recursion that no compiler can inline away.
#[inline(never)]
fn descend(depth: u32, floor: u32) -> u32 {
    assert!(depth != floor); // call
    match depth {
        0 | 1 => depth,
        _ => descend(depth - 1, floor) * 3 + descend(depth - 2, floor) / 2,
    }
}

#[kernel]
pub fn in_a_call(i: Index, floor: u32, out: Out<u32>) {
    out.set(i, descend(i.x, floor));
}

#[kernel]
pub fn word_at(i: Index, start: u32, bytes: In<u8>, out: Out<u32>) {
    let words = bytes.slice(start, 4).cast::<u32>(); // cast
    out.set(i, words.get(0));
}

#[kernel(shared = 64)]
pub fn take_shared(block: &mut Block, words: u32) {
    let shared = block.shared::<u32>(words); // shared
    block.fill(shared, |i| i);
}
