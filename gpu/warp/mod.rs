//! Rotations, and affine and perspective warps.
//!
//! Each output pixel finds its centre in the source, and resamples around it, with the edge pixel
//! repeated. At the source's outline it is then mixed with the background, by how much of it the
//! source covers. [`tiled`] is the fast kernel for affine warps that hardly shrink, and [`general`] takes any warp.

pub mod general;
pub mod tiled;

use warpix_kernel::lanes::Floats;
use warpix_kernel::prelude::*;

use crate::surface::Pixel;

/// How much of an output pixel the source covers along one axis. Its centre is `after` the source's
/// start and `before` its end, and `density` output pixels span one of the source's.
#[device]
fn coverage(after: Floats, before: Floats, density: Floats) -> Floats {
    let share = |distance: Floats| distance.fma(density, Floats::splat(0.5)).clamp(0.0, 1.0);
    share(after) + share(before) - 1.0
}

/// `color` where the source covers all of a pixel, and `background` where it covers none.
#[device]
fn over(color: [Floats; 4], background: Pixel, covered: Floats) -> [Floats; 4] {
    let bare = Floats::splat(1.0) - covered;
    array(|k| color[k].fma(covered, bare * background[k]))
}
