//! Weighted sums of a window: any matrix, and Sobel's pair.

use warpix_kernel::lanes::Floats;
use warpix_kernel::prelude::*;

use super::separable::Weights;
use super::stencil::{self, COLUMNS, ROWS};
use crate::surface::{Source, Target};

/// `weights` has a row for each column of the window, which spans the windows of four outputs, one
/// below the other. Where `keep_alpha`, only colours are filtered.
#[kernel(min_blocks = 8)]
pub fn convolve(
    block: &mut Block<COLUMNS>,
    source: Source,
    weights: In2d<Weights>,
    keep_alpha: bool,
    out: Target,
) {
    let radius = [weights.height() / 2, weights.width() / 2 - 2];
    stencil::run(block, source, radius, out, |column| {
        let mut sums = [Floats::splat(0.0); ROWS as usize];
        for x in 0..weights.height() {
            for step in 0..weights.width() {
                let Weights(weights) = weights.get(step, x);
                unrolled::<{ ROWS as usize / 4 }>(|group| {
                    let sample = column.get(x, 4 * group as u32 + step);
                    unrolled::<4>(|y| {
                        sums[4 * group + y] =
                            sample.fma(Floats::splat(weights[y]), sums[4 * group + y]);
                    });
                });
            }
        }
        gpu_unrolled::<{ ROWS as usize }>(|y| {
            let kept = || {
                column
                    .is_alpha
                    .select(column.get(radius[0], radius[1] + y as u32), sums[y])
            };
            column.set(y as u32, if keep_alpha { kept() } else { sums[y] });
        });
    });
}

/// The length of each colour's Sobel gradient, scaled so that a step from black to white gives white.
#[kernel]
pub fn edges(block: &mut Block<COLUMNS>, source: Source, out: Target) {
    stencil::run(block, source, [1, 1], out, |column| {
        // A row's slope, its smoothed value, and its middle sample.
        let row = |y: u32| {
            let [left, middle, right] = array(|x| column.get(x as u32, y));
            (
                right - left,
                middle.fma(Floats::splat(2.0), left + right),
                middle,
            )
        };
        let (mut above, mut here) = (row(0), row(1));
        gpu_unrolled::<{ ROWS as usize }>(|y| {
            let below = row(y as u32 + 2);
            let (across, down) = (
                here.0.fma(Floats::splat(2.0), above.0 + below.0),
                below.1 - above.1,
            );
            let length = across.fma(across, down * down).sqrt() * 0.25;
            column.set(y as u32, column.is_alpha.select(here.2, length));
            (above, here) = (here, below);
        });
    });
}
