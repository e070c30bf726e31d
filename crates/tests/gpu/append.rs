//! Items that add a varying amount to one output.

use warpix_kernel::prelude::*;
use warpix_kernel::{Appendable, Bits, List};

/// Item `i` adds its number `times[i]` times, but measures `extra` more. `out` ends with the count.
#[kernel]
pub fn repeat_each(block: &mut Block<64>, times: In<u32>, extra: u32, out: Out<u32>) {
    let mut list = List::new(out.slice(0, out.len() - 1));
    let measure = |i: u32| (times.get(i) + extra, (i, times.get(i)));
    let write = |(i, times), list: &mut List<u32, _>| repeat(times, |_| list.push(i));
    block.append(&mut list, times.len(), measure, write); // appends
    block.fill(out.slice(out.len() - 1, 1), |_| list.count());
}

/// Packs the low `lens[i]` bits of each word in place, in two phases that meet at word `half`.
#[kernel]
pub fn pack_in_place(block: &mut Block<64>, lens: In<u32>, half: u32, words: Out<u64>) {
    let mut bits = Bits::new(words);
    unrolled::<2>(|phase| {
        let (first, end) = if phase == 0 {
            (0, half)
        } else {
            (half, lens.len())
        };
        let measure = |i: u32| {
            (
                lens.get(first + i),
                (words.get(first + i), lens.get(first + i)),
            )
        };
        block.append(&mut bits, end - first, measure, |(word, len), bits| {
            bits.put(word, len)
        });
    });
}
