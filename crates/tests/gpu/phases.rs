//! Reductions, scans, values that threads keep, atomics and grids.

use warpix_kernel::prelude::*;

/// Each block reduces one row, three ways.
#[kernel(T in [32, 256, 1024])]
pub fn reduce_rows<const T: usize>(
    block: &mut Block<T>,
    rows: In2d<u32>,
    exact: Out<[u64; 2]>,
    rounded: Out<f32>,
) {
    let (y, row) = (block.x(), rows.row(block.x()));
    let combine = |a: [u64; 2], b: [u64; 2]| [a[0] + b[0], a[1].min(b[1])];
    let totals = block.reduce(row.len(), [0, u64::MAX], combine, |i| {
        [row.get(i).into(); 2]
    });
    let sum = block.reduce(row.len(), 0.0, |a, b| a + b, |i| row.get(i) as f32);
    block.for_each(1, |_| {
        exact.set(y, totals);
        rounded.set(y, sum);
    });
}

/// `x -> a x + b`, and then the same with `second`. The order matters, so a scan must keep it.
#[device]
pub fn compose(first: [u32; 2], second: [u32; 2]) -> [u32; 2] {
    let ([a, b], [c, d]) = (first, second);
    [a.wrapping_mul(c), b.wrapping_mul(c).wrapping_add(d)]
}

/// `before` gets what precedes each map, and then the total. `kept` gets each thread's state.
#[kernel(T in [32, 256, 1024])]
pub fn scan_maps<const T: usize>(
    block: &mut Block<T>,
    maps: In<[u32; 2]>,
    before: Out<[u32; 2]>,
    kept: Out<u32>,
) {
    let then = |i: u32, prefix: [u32; 2], state: u32| {
        before.set(i, prefix);
        kept.set(i, state);
    };
    let total = block.scan([1, 0], compose, |i| (maps.get(i), !i), then);
    block.for_each(1, |_| before.set(T as u32, total));
}

/// In each round, every thread adds its right neighbour's value to its own.
#[kernel(shared = 256)]
pub fn add_neighbours(block: &mut Block<64>, rounds: u32, values: Out<u32>) {
    let shared = block.shared::<u32>(64);
    let mut own = block.per_thread(|i| values.get(i));
    for _ in 0..rounds {
        block.with(&mut own, |i, own| shared.set(i, *own));
        block.with(&mut own, |i, own| *own += shared.get((i + 1) % 64));
    }
    block.with(&mut own, |i, own| values.set(i, *own));
}

/// The same `if` on both sides of a barrier, which tempts a compiler to copy it into each arm.
#[kernel(shared = 256)]
pub fn branch_around_a_barrier(block: &mut Block<64>, flags: In<u32>, out: Out<u32>) {
    let shared = block.shared::<u32>(64);
    let mut chosen = block.per_thread(|i| {
        let chosen = flags.get(i) != 0;
        if chosen {
            shared.set(i, 100 + i);
        } else {
            shared.set(i, out.get(i));
        }
        chosen
    });
    block.with(&mut chosen, |i, chosen| {
        if *chosen {
            out.set(i, shared.get(63 - i));
        }
    });
}

macro_rules! atomics {
    ($name:ident, $word:ty) => {
        /// Sum, minimum, maximum and union of the values: in shared memory, and then across blocks.
        #[kernel(shared = 32)]
        pub fn $name(
            block: &mut Block,
            rows: In2d<$word>,
            totals: Out<$word>,
            tickets: Out<$word>,
        ) {
            let (y, row, partial) = (block.x(), rows.row(block.x()), block.shared::<$word>(4));
            block.fill(partial, |k| if k == 1 { <$word>::MAX } else { 0 });
            block.for_each(row.len(), |i| {
                partial.atomic_add(0, row.get(i));
                partial.atomic_min(1, row.get(i));
                partial.atomic_max(2, row.get(i));
                partial.atomic_or(3, 1 << (row.get(i) % 11 * 3));
            });
            block.for_each(1, |_| {
                totals.atomic_add(0, partial.get(0));
                totals.atomic_min(1, partial.get(1));
                totals.atomic_max(2, partial.get(2));
                totals.atomic_or(3, partial.get(3));
                tickets.set(y, totals.atomic_add(4, 1));
            });
        }
    };
}

atomics!(atomics_32, u32);
atomics!(atomics_64, u64);

#[kernel]
pub fn count_items(i: Index, visits: Out2d<u32>) {
    visits.row(i.y).atomic_add(i, 1);
}

#[kernel]
pub fn count_blocks(block: &mut Block<32>, visits: Out2d<u32>) {
    let (x, row) = (block.x(), visits.row(block.y()));
    block.for_each(1, |_| {
        row.atomic_add(x, 1);
    });
}
