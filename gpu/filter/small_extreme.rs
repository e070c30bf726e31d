//! Dilates and erodes with the smallest windows, which are over before
//! [`separable`](super::separable) has paid for its second pass.

use warpix_kernel::lanes::Floats;
use warpix_kernel::prelude::*;

use super::stencil::{self, COLUMNS, Column, ROWS};
use crate::surface::{Source, Target};

/// The `largest` sample of `SIDE` by `SIDE` pixels, or else the smallest, in each channel.
#[kernel(SIDE in [3, 5])]
pub fn extreme<const SIDE: usize>(
    block: &mut Block<COLUMNS>,
    source: Source,
    largest: bool,
    out: Target,
) {
    stencil::run(block, source, [SIDE as u32 / 2; 2], out, |column| {
        if largest {
            slide::<SIDE>(&column, |a, b| a.at_least(b));
        } else {
            slide::<SIDE>(&column, |a, b| a.at_most(b));
        }
    });
}

#[device]
fn slide<const SIDE: usize>(column: &Column, pick: impl Fn(Floats, Floats) -> Floats) {
    let of_all = |samples: [Floats; SIDE]| {
        let mut picked = samples[0];
        unrolled::<SIDE>(|k| {
            picked = if k == 0 {
                picked
            } else {
                pick(picked, samples[k])
            }
        });
        picked
    };
    let mut rows = [Floats::splat(0.0); SIDE];
    gpu_unrolled::<{ ROWS as usize + 4 }>(|y| {
        if y < ROWS as usize + SIDE - 1 {
            let newest = of_all(array(|x| column.get(x as u32, y as u32)));
            rows = array(|k| if k + 1 < SIDE { rows[k + 1] } else { newest });
            if let Some(top) = y.checked_sub(SIDE - 1) {
                column.set(top as u32, of_all(rows));
            }
        }
    });
}
