//! `--to-profile`.

use std::sync::Arc;

use warpix_gpu::recolor::{Formula, Mix};

use super::color_space::ColorSpace;
use super::recolor::{recolor_integers, remix_floats};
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
    /// To linear light and back, unless a curve is a table.
    formulas: Option<[[Formula; 3]; 2]>,
}

impl Plan {
    fn new(from: Option<&Profile>, to: &Profile) -> Option<Self> {
        let [from, to] = color::matrix_spaces(from, to)?;
        let rows = from
            .matrix_to(&to)
            .map(|row| row.map(|weight| weight as f32));
        let formulas = |curves: &[ToneCurve; 3], numbers: fn(&ToneCurve) -> Option<[f64; 7]>| {
            let [red, green, blue] = curves.each_ref().map(numbers);
            Some([red?, green?, blue?].map(|numbers| Formula {
                numbers: numbers.map(|number| number as f32),
            }))
        };
        let both = formulas(&from.curves, ToneCurve::formula)
            .zip(formulas(&to.curves, ToneCurve::inverse_formula));
        let is_sound = rows.as_flattened().iter().all(|weight| weight.is_finite());
        is_sound.then(|| Self {
            mix: Mix { rows },
            spaces: [from, to].map(|space| Arc::new(space.into())),
            formulas: both.map(Into::into),
        })
    }

    /// `None` for deep samples and a curve that is a table, whose corners no kernel follows so finely.
    fn apply(&self, context: &mut Context, frame: &Frame) -> Option<Result<Frame>> {
        match (frame.pixel_type().depth, self.formulas) {
            (Depth::F32, Some(formulas)) => Some(remix_floats(frame, self.mix, formulas)),
            (Depth::U8, _) | (Depth::U16, Some(_)) => Some(recolor_integers(
                context,
                frame,
                self.mix,
                self.spaces.clone(),
            )),
            (_, None) => None,
        }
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
            let profiles = (from.clone(), self.0.clone());
            let plan = context.table(profiles, |_, (from, to)| Ok(Plan::new(from.as_ref(), to)))?;
            if let Some(result) = (*plan).as_ref().and_then(|plan| plan.apply(context, frame)) {
                return result;
            }
        }
        let mut raster = frame.download()?;
        color::convert_in_place(&mut raster, from.as_ref(), Some(&self.0))?;
        Ok(Frame::absorb(frame.stream(), raster)?)
    }
}
