//! Byte transposes on the CPU: an item turns 32 rows of 16 bytes, as two squares side by side.

use super::{ByteVector, interleave_bytes, join};
use crate::{Block, Quad, Shared2d, View2d, Writable, array, device, unrolled};

pub const TRANSPOSE_STORE: u32 = 32;

/// The 16 columns of the 32 rows from `y` on, in quad `x`.
///
/// # Safety
/// Those rows and that quad must exist.
#[device]
unsafe fn columns(from: Shared2d<Quad>, x: u32, y: u32) -> [ByteVector; 16] {
    // SAFETY: the caller's promise.
    let row = |k: usize| unsafe { from.get_unchecked(x, y + k as u32) };
    let mut rows: [ByteVector; 16] = array(|k| join(row(k), row(k + 16)));
    // Four perfect shuffles swap the four bits of a byte's row with those of its column.
    unrolled::<4>(|_| rows = array(|k| interleave_bytes(rows[k / 2], rows[k / 2 + 8], k % 2 == 1)));
    rows
}

/// # Safety
/// The shapes must be those that `Block::transpose` checks.
#[device]
#[track_caller]
pub unsafe fn transpose<const THREADS: usize>(
    block: &mut Block<THREADS>,
    from: Shared2d<u8>,
    to: Shared2d<u8>,
) {
    let (from, to) = (from.cast::<Quad>(), to.cast::<ByteVector>());
    // SAFETY: `from` has 32 rows, and `to` has 16 rows for each of its quads.
    block.for_each(from.width(), |x| unsafe {
        let columns = columns(from, x, 0);
        unrolled::<16>(|k| to.set_unchecked(0, 16 * x + k as u32, columns[k]));
    });
}

/// # Safety
/// The shapes must be those that `Block::transpose_back` checks.
#[device]
#[track_caller]
pub unsafe fn transpose_back<S: Writable, const THREADS: usize>(
    block: &mut Block<THREADS>,
    from: Shared2d<u8>,
    to: View2d<u8, S>,
) {
    let (from, to) = (from.cast::<Quad>(), to.cast::<ByteVector>());
    // SAFETY: `from` has 32 rows for each vector of `to`, whose own rows are tested.
    block.for_each_2d(to.width(), to.height().div_ceil(16), |x, half| unsafe {
        let columns = columns(from, half, 32 * x);
        unrolled::<16>(|k| {
            if 16 * half + (k as u32) < to.height() {
                to.set_unchecked(x, 16 * half + k as u32, columns[k]);
            }
        });
    });
}
