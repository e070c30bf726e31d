//! Filters, which make each pixel from a window around it. Past an edge, the edge pixel repeats.

pub(super) mod bilateral;
pub(super) mod blur;
pub(super) mod convolve;
pub(super) mod median;
pub(super) mod morphology;
mod separable;

use warpix_gpu::filter::separable::Weights;
use warpix_gpu::filter::stencil::{COLUMNS, ROWS, shared_bytes};
use warpix_gpu::surface::Source;
use warpix_runtime::Blocks;

/// The blocks of a kernel built on `stencil::run`, whose window has `radius` across and down.
fn stencil_grid(Source { rows, format }: Source, radius: [u32; 2]) -> Blocks {
    Blocks::new_2d(
        (format.width * format.channels).div_ceil(COLUMNS as u32),
        rows.height().div_ceil(ROWS),
    )
    .with_shared(shared_bytes(radius, format))
}

/// What each of `len` samples weighs in four neighbouring outputs, the first of which has `taps`
/// from sample `start` on. Outside its window, a sample weighs `nothing`.
fn for_four_outputs(
    taps: &[f32],
    start: usize,
    len: usize,
    nothing: f32,
) -> impl Iterator<Item = Weights> {
    let weight = move |sample: usize, output: usize| {
        *taps
            .get(sample.wrapping_sub(start + output))
            .unwrap_or(&nothing)
    };
    (0..len).map(move |sample| Weights(std::array::from_fn(|output| weight(sample, output))))
}
