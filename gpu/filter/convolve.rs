//! Weighted sums of a window: any matrix, and Sobel's pair.

use warpix_kernel::lanes::Floats;
use warpix_kernel::prelude::*;

use super::stencil::{self, COLUMNS, Column, ROWS};
use crate::surface::{Source, Target};

/// Outputs, one below the other, whose sums fit in registers.
const SUMS: usize = PerDevice { gpu: 16, cpu: 8 }.here();

/// `weights` has a row for each column of the window. Where `keep_alpha`, only colours are filtered.
#[kernel(min_blocks = 8)]
pub fn convolve(
    block: &mut Block<COLUMNS>,
    source: Source,
    weights: In2d<f32>,
    keep_alpha: bool,
    out: Target,
) {
    let radius = [weights.height() / 2, weights.width() / 2];
    stencil::run(block, source, radius, out, |column| {
        for top in (0..ROWS / SUMS as u32).map(|part| part * SUMS as u32) {
            let mut sums = [Floats::splat(0.0); SUMS];
            for x in 0..weights.height() {
                let (taps, mut y) = (weights.row(x), 0);
                while y + 4 <= taps.len() {
                    add_taps::<4>(&column, [x, top + y], taps.slice(y, 4), &mut sums);
                    y += 4;
                }
                match taps.len() - y {
                    3 => add_taps::<3>(&column, [x, top + y], taps.slice(y, 3), &mut sums),
                    _ => add_taps::<1>(&column, [x, top + y], taps.slice(y, 1), &mut sums),
                }
            }
            gpu_unrolled::<SUMS>(|row| {
                let y = top + row as u32;
                let kept =
                    || (column.is_alpha).select(column.get(radius[0], radius[1] + y), sums[row]);
                column.set(y, if keep_alpha { kept() } else { sums[row] });
            });
        }
    });
}

/// Adds `N` taps, one below the other from `x`, `y` on, with one load for each sample that they use.
#[device]
fn add_taps<const N: usize>(
    column: &Column,
    [x, y]: [u32; 2],
    taps: In<f32>,
    sums: &mut [Floats; SUMS],
) {
    let samples = column.samples(x, y, (SUMS + N - 1) as u32);
    let weights: [Floats; N] = array(|tap| Floats::splat(taps.get(tap as u32)));
    unrolled::<{ SUMS + 3 }>(|row| {
        if row < SUMS + N - 1 {
            let sample: Floats = cast(samples.row(row as u32).get_run(0));
            unrolled::<N>(|tap| {
                if let Some(sum) = sums.get_mut(row.wrapping_sub(tap)) {
                    *sum = sample.fma(weights[tap], *sum);
                }
            });
        }
    });
}

/// The length of the Sobel gradient of three columns, scaled so that a step from black to white
/// gives white. `least` is added to its square.
#[device]
pub(super) fn sobel(window: [[Floats; 3]; 3], least: f32) -> Floats {
    let smooth = |[a, b, c]: [Floats; 3]| b.fma(Floats::splat(2.0), a + c);
    let across = smooth(window[2]) - smooth(window[0]);
    let down = smooth(array(|x| window[x][2] - window[x][0]));
    across
        .fma(across, down.fma(down, Floats::splat(least)))
        .sqrt()
        * 0.25
}

/// [`sobel`] for each colour.
#[kernel]
pub fn edges(block: &mut Block<COLUMNS>, source: Source, out: Target) {
    stencil::run(block, source, [1, 1], out, |column| {
        gpu_unrolled::<{ ROWS as usize }>(|top| {
            let window: [[Floats; 3]; 3] =
                array(|x| array(|y| column.get(x as u32, (top + y) as u32)));
            let length = sobel(window, 0.0);
            column.set(top as u32, column.is_alpha.select(window[1][1], length));
        });
    });
}
