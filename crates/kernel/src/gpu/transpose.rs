//! Byte transposes on a GPU: an item turns 16 by 4 bytes in registers.

use super::permute;
use crate::{Block, Quad, Shared2d, View2d, Writable, array, device, unrolled};

pub const TRANSPOSE_STORE: u32 = 4;

/// Swaps the rows and columns of 4x4 bytes. `choices` pick the even and the odd words of each step.
#[device]
fn turn(rows: [u32; 4], choices: [[u32; 2]; 2]) -> [u32; 4] {
    let pairs: [u32; 4] =
        array(|k| permute(rows[k % 2 * 2], rows[k % 2 * 2 + 1], choices[0][k / 2]));
    array(|k| permute(pairs[k / 2 * 2], pairs[k / 2 * 2 + 1], choices[1][k % 2]))
}

const CHOICES: [[u32; 2]; 2] = [[0x5140, 0x7362], [0x5410, 0x7632]];

/// Item `x` takes its column `k ^ twist(x)` in its turn `k`, so that eight neighbours are in eight
/// different banks. Flipping bits of [`CHOICES`] makes up for that at no cost.
#[device]
fn twist(x: u32) -> u32 {
    x >> 1 & 3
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
    let (from, to) = (from.cast::<u32>(), to.cast::<Quad>());
    // SAFETY: `from` has 16 rows, and `to` has four rows for each of its words.
    block.for_each(from.width(), |x| unsafe {
        let flips = [twist(x) >> 1, twist(x) & 1];
        let choices = array(|step| array(|k| CHOICES[step][k] ^ (flips[step] * 0x2222)));
        let turned: [_; 4] = array(|part| {
            turn(
                array(|k| from.get_unchecked(x, (4 * part + k) as u32)),
                choices,
            )
        });
        unrolled::<4>(|k| {
            to.set_unchecked(
                0,
                4 * x + (k as u32 ^ twist(x)),
                Quad(array(|part| turned[part][k])),
            )
        });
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
    let (from, to) = (from.cast::<Quad>(), to.cast::<u32>());
    // SAFETY: `from` has four rows for each word of `to`, whose own rows are tested.
    block.for_each(to.width(), |x| unsafe {
        let columns: [Quad; 4] = array(|k| from.get_unchecked(0, 4 * x + (k as u32 ^ twist(x))));
        let flips = [twist(x) & 1, twist(x) >> 1];
        let choices = array(|step| array(|k| CHOICES[step][k] ^ (flips[step] * 0x4444)));
        let turned: [_; 4] = array(|part| turn(array(|k| columns[k].0[part]), choices));
        unrolled::<16>(|y| {
            if (y as u32) < to.height() {
                to.set_unchecked(x, y as u32, turned[y / 4][y % 4]);
            }
        });
    });
}
