//! Resamples by copying the nearest pixel, whose bits stay as they are.

use warpix_kernel::prelude::*;

/// Copies one pixel of `units` elements. `xs` and `ys` give the source of each column and row.
#[kernel(Unit in [u8, u16, u32])]
pub fn resample<Unit: Portable>(
    at: Index,
    source: In2d<u8>,
    xs: In<u32>,
    ys: In<u32>,
    units: u32,
    out: Out2d<u8>,
) {
    let from = source
        .cast::<Unit>()
        .row(ys.get(at.y))
        .slice(xs.get(at.x) * units, units);
    let to = out.cast::<Unit>().row(at.y).slice(at.x * units, units);
    repeat(units, |unit| to.set(unit, from.get(unit)));
}
