//! The inverse transform of 8x8 blocks, one in each lane, with the precision of libjpeg's "islow".

use warpix_kernel::lanes::{Ints, LANES, Run};
use warpix_kernel::prelude::*;

use super::layout::Plane;

/// No picture has a coefficient this large, and decoders differ in what they make of one.
pub const LIMIT: u32 = 1 << 14;

/// Writes the samples of the blocks from `x` on, in row `y` of the blocks of `plane`.
/// `coefficient(column, row)` gives their coefficients, which must be zeros past `COLUMNS`.
#[device]
pub(super) fn write_samples<const COLUMNS: usize>(
    plane: Plane,
    [x, y]: [u32; 2],
    coefficient: impl Fn(usize, usize) -> Ints,
) {
    let columns: [_; COLUMNS] = array(|u| inverse_dct::<11>(array(|v| coefficient(u, v)), 0));
    let zero = Ints::splat(0);
    let halves: [[Ints; 2]; 8] = array(|v| {
        let row = array(|u| if u < COLUMNS { columns[u][v] } else { zero });
        let row = inverse_dct::<18>(row, 128);
        array(|half| Ints::pack_bytes(array(|k| row[4 * half + k])))
    });

    let (blocks, top) = (plane.held.cast::<u64>(), (8 * y) & plane.ring);
    if 8 * y + 8 <= plane.rows && (LANES == 1 || x + LANES <= blocks.width()) {
        let runs = blocks.window(x, top, LANES, 8).cast::<Run<u64>>();
        unrolled::<8>(|v| runs.set(0, v as u32, join(halves[v])));
    } else {
        gpu_unrolled::<8>(|v| {
            let samples = join(halves[v]);
            for lane in 0..LANES {
                if 8 * y + (v as u32) < plane.rows && x + lane < blocks.width() {
                    blocks.set(x + lane, top + v as u32, samples[lane as usize]);
                }
            }
        });
    }
}

/// Each lane's two words side by side. Built as lanes, they stay in vectors on the CPU.
#[device]
pub(super) fn join(halves: [Ints; 2]) -> Run<u64> {
    cast(array::<_, 2>(|part| {
        Ints::from_fn(|lane| {
            let word = part * LANES as usize + lane;
            halves[word % 2].lane(word / 2)
        })
    }))
}

/// The transform of Loeffler, Ligtenberg and Moschytz, with factors of 13 fraction bits.
/// Each result is rounded, shifted right by `SHIFT`, and raised by `level`.
#[device]
fn inverse_dct<const SHIFT: u32>(v: [Ints; 8], level: i32) -> [Ints; 8] {
    let rounding = (level << SHIFT) + (1 << (SHIFT - 1));
    let sum = ((v[0] + v[4]) << 13) + rounding;
    let difference = ((v[0] - v[4]) << 13) + rounding;
    let outer = v[2] * 10703 + v[6] * 4433;
    let inner = v[2] * 4433 - v[6] * 10704;
    let even = [
        sum + outer,
        difference + inner,
        difference - inner,
        sum - outer,
    ];

    let (a, b) = (v[7] + v[3], v[5] + v[1]);
    let first = a * 9633 + b * 6437;
    let second = b * 9633 - a * 6436;
    let odd = [
        first + v[1] * 4926 - v[7] * 7373,
        second + v[3] * 4177 - v[5] * 20995,
        first - v[5] * 4176 - v[3] * 20995,
        second - v[7] * 4927 - v[1] * 7373,
    ];
    array(|k| match k {
        0..4 => (even[k] + odd[k]) >> SHIFT,
        _ => (even[7 - k] - odd[7 - k]) >> SHIFT,
    })
}
