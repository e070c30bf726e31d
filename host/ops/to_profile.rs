//! `--to-profile`.

use std::sync::Arc;

use warpix_gpu::recolor::Mix;

use super::color_space::ColorSpace;
use super::recolor::recolor_integers;
use super::{Context, Operation, Result};
use crate::color::{self, Profile, ToneCurve};
use crate::frame::Frame;
use crate::raster::Depth;

/// Converts samples from the [context's profile](Context::set_profile) to this one. In a recipe, use
/// `Step::ToProfile`, which also gives the result its new profile.
#[derive(Clone, Debug)]
pub struct ToProfile(pub Profile);

/// A conversion that is only curves and a matrix.
struct Plan {
    mix: Mix,
    spaces: [Arc<ColorSpace>; 2],
}

impl Plan {
    fn new(from: Option<&Profile>, to: &Profile, depth: Depth) -> Option<Self> {
        let [from, to] = color::matrix_spaces(from, to)?;
        let is_smooth = || {
            from.curves
                .iter()
                .chain(&to.curves)
                .all(ToneCurve::is_formula)
        };
        match depth {
            Depth::U8 => {}
            // The kernel's cubic pieces can't follow a table to 16 bits.
            Depth::U16 if is_smooth() => {}
            // Nor may it clip floats.
            _ => return None,
        }
        let rows = from
            .matrix_to(&to)
            .map(|row| row.map(|weight| weight as f32));
        rows.as_flattened()
            .iter()
            .all(|weight| weight.is_finite())
            .then(|| Self {
                mix: Mix { rows },
                spaces: [from, to].map(|space| Arc::new(space.into())),
            })
    }
}

impl Operation for ToProfile {
    fn apply(&self, context: &mut Context, frame: &Frame) -> Result<Frame> {
        let (from, pixel) = (context.profile().cloned(), frame.pixel_type());
        // Only the host checks that a grey profile suits the pixels.
        let is_rgb = !self.0.is_gray();
        if is_rgb && color::is_same_space(from.as_ref(), Some(&self.0)) {
            return Ok(frame.share()?);
        }
        if is_rgb && pixel.channels.has_color() {
            let profiles = (from.clone(), self.0.clone(), pixel.depth);
            if let Some(plan) = &*context.table(profiles, |_, (from, to, depth)| {
                Ok(Plan::new(from.as_ref(), to, *depth))
            })? {
                return recolor_integers(context, frame, plan.mix, plan.spaces.clone());
            }
        }
        let mut raster = frame.download()?;
        color::convert_in_place(&mut raster, from.as_ref(), Some(&self.0))?;
        Ok(Frame::absorb(frame.stream(), raster)?)
    }
}
