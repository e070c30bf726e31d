//! Rotations, and affine and perspective warps.
//!
//! Each output pixel finds its centre in the source, and resamples around it, with the edge pixel
//! repeated. At the source's outline it is then mixed with the background, by how much of it the
//! source covers. [`tiled`] is the fast kernel for warps that shrink and bend only a little, and
//! [`general`] takes any warp.

pub mod general;
pub mod local;
mod newton;
pub mod texel;
pub mod tile;
pub mod tiled;
pub mod weights;
mod windows;

use warpix_kernel::lanes::Floats;
use warpix_kernel::prelude::*;

use self::newton::reciprocal;
use crate::surface::Pixel;

/// How much of an output pixel the source covers along one axis. Its centre is `after` the source's
/// start and `before` its end, and it spans `scale` of the source's pixels.
#[device]
fn coverage(after: Floats, before: Floats, scale: Floats) -> Floats {
    let density = reciprocal(scale.at_least(Floats::splat(1e-20)));
    let share = |distance: Floats| distance.fma(density, Floats::splat(0.5)).clamp(0.0, 1.0);
    share(after) + share(before) - 1.0
}

/// How many times wider a filter is, where the warp shrinks by `scale`.
#[device]
fn stretch(scale: Floats, widens_from: f32) -> Floats {
    // It catches up with the scale with no step, which could show as a seam.
    let catching_up = scale * 2.0 - (2.0 * widens_from - 1.0);
    catching_up.at_most(scale).at_least(Floats::splat(1.0))
}

/// `color` where the source covers all of a pixel, and `background` where it covers none.
#[device]
fn over(color: [Floats; 4], background: Pixel, covered: Floats) -> [Floats; 4] {
    let bare = Floats::splat(1.0) - covered;
    array(|k| color[k].fma(covered, bare * background[k]))
}
