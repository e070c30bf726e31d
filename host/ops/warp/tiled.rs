//! The plan for the kernel of affine warps that hardly shrink.

use std::array::from_fn;
use std::f64::consts::PI;

use glam::{DMat3, DVec2, DVec3};
use warpix_gpu::surface::BYTE_BIAS;
use warpix_gpu::warp::tiled::{FRACTION_BITS, Plan, TERMS, Texel, terms, warp};
use warpix_kernel::Quad;
use warpix_runtime::Blocks;

use super::{Mapping, SLIGHT_SHRINKING, scales};
use crate::frame::Frame;
use crate::ops::dispatch::with_const;
use crate::ops::surface::{source_in_place, target};
use crate::ops::{Context, Filter, Result};
use crate::raster::{Channels, Depth, PixelType};

/// Room for rounding, at each side of a tile's rectangle.
const SLACK: f64 = 0.02;

pub(super) fn suits(filter: Filter, to_source: DMat3) -> bool {
    let is_affine = to_source.row(2).truncate() == DVec2::ZERO;
    is_affine
        && filter.support() >= 1.0
        && scales(to_source, DVec3::Z).max_element() <= SLIGHT_SHRINKING
}

pub(super) fn launch(
    context: &mut Context,
    frame: &Frame,
    mut mapping: Mapping,
    out: &mut Frame,
) -> Result<()> {
    let filter = context.settings.filter;
    let polynomials = *context.table(filter, |_, &filter| {
        Ok(from_fn(|tap| polynomial(filter, tap)))
    })?;
    if frame.pixel_type() == PixelType::new(Channels::Rgb, Depth::U8) {
        mapping.background = mapping.background.map(|value| value + BYTE_BIAS);
        launch_with::<i32, 4>(frame, mapping, taps(filter), polynomials, out)
    } else {
        launch_with::<Quad, 1>(frame, mapping, taps(filter), polynomials, out)
    }
}

fn launch_with<T: Texel, const G: usize>(
    frame: &Frame,
    mapping: Mapping,
    taps: usize,
    polynomials: [[[f32; TERMS]; 2]; 3],
    out: &mut Frame,
) -> Result<()> {
    let steps = [0, 1].map(|axis| mapping.to_source.row(axis).truncate());
    let tile = DVec2::from(T::TILE.map(f64::from)) - 1.0;
    let [width, height] =
        steps.map(|step| (step.abs().dot(tile) + 2.0 * SLACK) as u32 + 1 + taps as u32);
    let lead = steps.map(|step| SLACK - step.min(DVec2::ZERO).dot(tile));
    // A place is counted so that its whole part is its first tap. Any far place is as good as another.
    let first = (mapping.to_source * DVec3::new(0.5, 0.5, 1.0) + 0.5 - taps as f64 / 2.0)
        .map(|at| at.clamp(-1e9, 1e9));
    let tiles = from_fn(|axis| {
        let moves = steps[axis] * (tile + 1.0);
        [first[axis] - lead[axis], moves.x, moves.y]
            .map(|length| (length * 2f64.powi(32)).round() as i64)
    });
    let fixed = |length: f64| (length * f64::from(1 << FRACTION_BITS)).round() as i32;
    let plan = Plan {
        tiles,
        background: mapping.background,
        polynomials,
        steps: steps.map(|step| step.to_array().map(fixed)),
        lead: lead.map(fixed),
        density: steps.map(|step| step.length_recip() as f32),
        // Its left edge rounds down to a multiple of 4.
        staged: [width + 3, height].map(|side| side.next_multiple_of(4)),
    };
    let grid = Blocks::new_2d(
        out.size().width.div_ceil(T::TILE[0]),
        out.size().height.div_ceil(T::TILE[1]),
    )
    .with_shared(plan.staged[0] * plan.staged[1] * size_of::<T>() as u32);
    Ok(with_const!(taps, TAPS in [2, 4, 6] => {
        frame.stream().launch(grid, warp::<T, G, TAPS>(source_in_place(frame), plan, target(out)))
    })?)
}

fn taps(filter: Filter) -> usize {
    2 * filter.support() as usize
}

/// The even and the odd terms of the polynomial that meets a tap's weight at Chebyshev's nodes.
/// It is exact for a triangle or a cubic, and within a millionth for Lanczos.
fn polynomial(filter: Filter, tap: usize) -> [[f32; TERMS]; 2] {
    let count = 2 * terms(taps(filter));
    let node = |index: usize| (PI * (index as f64 + 0.5) / count as f64).cos() / 2.0;
    let weight = |tap: usize, t: f64| filter.weight(tap as f64 + 0.5 - filter.support() - t);

    let mut sum = [0.0; 2 * TERMS];
    for index in 0..count {
        let t = node(index);
        let mut basis = [0.0; 2 * TERMS];
        basis[0] = weight(tap, t) / (0..taps(filter)).map(|tap| weight(tap, t)).sum::<f64>();
        for root in (0..count).filter(|&other| other != index).map(node) {
            let lower = |power: usize| power.checked_sub(1).map_or(0.0, |power| basis[power]);
            basis = from_fn(|power| (lower(power) - root * basis[power]) / (t - root));
        }
        sum = from_fn(|power| sum[power] + basis[power]);
    }
    from_fn(|parity| from_fn(|term| sum[2 * term + parity] as f32))
}
