//! Medians of 3x3 and 5x5 windows, by sorting networks whose work neighbours share.
//!
//! Each row of a window is sorted once, for all the outputs that use it. Two outputs, one below the
//! other, share all their rows but one, and only the middle of those samples can be a median. So
//! the shared rows are merged once, and the compiler drops the comparisons that the middle doesn't
//! need. That leaves about 70 minimums and maximums for a 5x5 output, which bound its speed.

use warpix_kernel::lanes::Floats;
use warpix_kernel::prelude::*;

use super::stencil::{self, COLUMNS, Column, ROWS};
use crate::surface::{Source, Target};

/// Pairs of places to put in order, one pair after another.
type Network<const STEPS: usize> = [(usize, usize); STEPS];

const SORT_3: Network<3> = [(0, 2), (0, 1), (1, 2)];
const SORT_5: Network<9> = [
    (0, 3),
    (1, 4),
    (0, 2),
    (1, 3),
    (0, 1),
    (2, 4),
    (1, 2),
    (3, 4),
    (2, 3),
];
const MERGE_3: Network<7> = merging(3);
const MERGE_5: Network<15> = merging(5);
const MERGE_10: Network<39> = merging(10);

/// Batcher's merge of two sorted runs, cut from the middle of the one for the next power of two.
const fn merging<const STEPS: usize>(run: usize) -> Network<STEPS> {
    let (mut network, mut steps, half) = ([(0, 0); STEPS], 0, run.next_power_of_two());
    let mut gap = half;
    while gap > 0 {
        let mut place = 0;
        while place + gap < 2 * run {
            if gap == half || (place + half - run) / gap % 2 == 1 {
                network[steps] = (place, place + gap);
                steps += 1;
            }
            place += 1;
        }
        gap /= 2;
    }
    assert!(steps == STEPS);
    network
}

#[device]
fn sorted<const N: usize, const STEPS: usize>(
    mut values: [Floats; N],
    network: &Network<STEPS>,
) -> [Floats; N] {
    unrolled::<STEPS>(|step| {
        let (low, high) = network[step];
        (values[low], values[high]) = (
            values[low].at_most(values[high]),
            values[low].at_least(values[high]),
        );
    });
    values
}

/// The median of a window, from the `N + 1` middle samples of its shared rows, and its own sorted row.
#[device]
fn median<const N: usize>(middle: &[Floats], row: [Floats; N]) -> Floats {
    let mut median = middle[N];
    unrolled::<N>(|k| median = median.at_most(middle[k].at_least(row[N - 1 - k])));
    median
}

/// The two rows of `N` samples that turn `pair` brings in, each sorted.
#[device]
fn next_rows<const N: usize, const STEPS: usize>(
    column: &Column,
    pair: u32,
    network: &Network<STEPS>,
) -> [[Floats; N]; 2] {
    array(|row| {
        sorted(
            array(|x| column.get(x as u32, 2 * pair + row as u32)),
            network,
        )
    })
}

/// The median of 3x3 pixels, in each channel.
#[kernel]
pub fn of_9(block: &mut Block<COLUMNS>, source: Source, out: Target) {
    stencil::run(block, source, [1, 1], out, |column| {
        let mut above = [[Floats::splat(0.0); 3]; 2];
        gpu_unrolled::<{ ROWS as usize / 2 + 1 }>(|pair| {
            let rows = next_rows(&column, pair as u32, &SORT_3);
            if let Some(y) = (2 * pair as u32).checked_sub(2) {
                let shared: [Floats; 6] = sorted(cast([above[1], rows[0]]), &MERGE_3);
                column.set(y, median(&shared[1..], above[0]));
                column.set(y + 1, median(&shared[1..], rows[1]));
            }
            above = rows;
        });
    });
}

/// The median of 5x5 pixels, in each channel.
#[kernel]
pub fn of_25(block: &mut Block<COLUMNS>, source: Source, out: Target) {
    stencil::run(block, source, [2, 2], out, |column| {
        let zero = Floats::splat(0.0);
        let (mut top, mut above, mut upper) = ([zero; 5], [[zero; 5]; 2], [zero; 10]);
        gpu_unrolled::<{ ROWS as usize / 2 + 2 }>(|pair| {
            let rows = next_rows(&column, pair as u32, &SORT_5);
            let lower = sorted(cast([above[1], rows[0]]), &MERGE_5);
            if let Some(y) = (2 * pair as u32).checked_sub(4) {
                let shared: [Floats; 20] = sorted(cast([upper, lower]), &MERGE_10);
                column.set(y, median(&shared[7..], top));
                column.set(y + 1, median(&shared[7..], rows[1]));
            }
            (top, above, upper) = (above[0], rows, lower);
        });
    });
}
