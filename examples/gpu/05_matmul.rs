//! A tiled matrix product: a 2D grid, 2D views, and a value that each thread keeps across phases.

use warpix_kernel::prelude::*;

/// The side of the square that one block computes. The matrices' sides are multiples of it.
pub const TILE: u32 = 16;
const THREADS: usize = (TILE * TILE) as usize;

/// `product = a b`. Each tile is read from the buffers once, and from shared memory `TILE` times.
#[kernel(shared = 2 * TILE * TILE * 4)]
pub fn multiply(block: &mut Block<THREADS>, a: In2d<f32>, b: In2d<f32>, product: Out2d<f32>) {
    let (left, top) = (block.x() * TILE, block.y() * TILE);
    // A window is checked once. The compiler drops the checks that it can then prove.
    let (rows, columns) = (
        a.window(0, top, a.width(), TILE),
        b.window(left, 0, TILE, a.width()),
    );
    let (a_tile, b_tile) = (block.shared_2d(TILE, TILE), block.shared_2d(TILE, TILE));
    let place = |thread: u32| (thread % TILE, thread / TILE);

    let mut sums = block.per_thread(|_| 0.0f32);
    for start in (0..a.width() / TILE).map(|step| step * TILE) {
        block.for_each(TILE * TILE, |thread| {
            let (x, y) = place(thread);
            let pair = (rows.get(start + x, y), columns.get(x, start + y));
            a_tile.set(x, y, pair.0);
            b_tile.set(x, y, pair.1);
        });
        block.with(&mut sums, |thread, sum| {
            let (x, y) = place(thread);
            for k in 0..TILE {
                *sum = f32::fma(a_tile.get(k, y), b_tile.get(x, k), *sum);
            }
        });
    }
    block.with(&mut sums, |thread, sum| {
        let (x, y) = place(thread);
        product.set(left + x, top + y, *sum);
    });
}
