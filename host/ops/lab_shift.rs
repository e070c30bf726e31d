//! `--lab-shift`.

use std::str::FromStr;
use std::sync::Arc;

use glam::DVec3;
use warpix_gpu::lab::Shift;

use super::channels::with_color;
use super::recolor::{recolor_deep, recolor_integers};
use super::{Context, Operation, Result, Spec};
use crate::frame::Frame;
use crate::raster::Depth;

pub(super) const LAB_SHIFT: Spec = Spec {
    flag: "lab-shift",
    value_name: Some("L,A,B"),
    help: "Add to CIELAB (D65, L in 0..100), then clip to the gamut. A tint turns grey into colour",
    parse: |text| Ok(vec![Arc::new(text.parse::<LabShift>()?)]),
};

/// Adds to each pixel's CIELAB coordinates, and clips the result to the gamut. Alpha is left alone.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LabShift {
    /// Lighter, on a scale from 0 to 100.
    pub l: f64,
    /// Redder, or if negative greener.
    pub a: f64,
    /// Yellower, or if negative bluer.
    pub b: f64,
}

impl FromStr for LabShift {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let numbers: Option<Vec<f64>> = text
            .split(',')
            .map(|number| number.trim().parse().ok())
            .collect();
        match numbers.as_deref() {
            Some(&[l, a, b]) if l.abs() <= 100.0 && a.abs() <= 256.0 && b.abs() <= 256.0 => Ok(Self { l, a, b }),
            _ => Err("expected three numbers, such as -5,8,-6: L from -100 to 100, A and B from -256 to 256".into()),
        }
    }
}

impl LabShift {
    fn shift_color(&self, context: &mut Context, frame: &Frame) -> Result<Frame> {
        let space = context.color_space();
        let shift = Shift::new(space.to_xyz, DVec3::new(self.l, self.a, self.b));
        let spaces = [space.clone(), space];
        match frame.pixel_type().depth {
            Depth::F32 => recolor_deep::<_, f32>(context, frame, shift, spaces),
            _ => recolor_integers(context, frame, shift, spaces),
        }
    }
}

impl Operation for LabShift {
    fn nanoseconds_per_pixel(&self) -> f64 {
        4.0
    }

    fn is_colorimetric(&self) -> bool {
        true
    }

    fn apply(&self, context: &mut Context, frame: &Frame) -> Result<Frame> {
        if frame.pixel_type().channels.has_color() {
            return self.shift_color(context, frame);
        }
        let shifted = self.shift_color(context, &with_color(frame, true)?)?;
        if self.a == 0.0 && self.b == 0.0 {
            with_color(&shifted, false)
        } else {
            Ok(shifted)
        }
    }
}
