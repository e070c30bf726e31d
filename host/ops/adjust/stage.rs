//! What adjustments come down to: curves, matrices and look-ups.

use glam::{DMat3, DVec3, Vec3};
use warpix_gpu::pixels::LUMA;

use super::{Adjustment, Cube};
use crate::color::Color;
use crate::ops::{Context, Result};
use crate::raster::Channels;

/// A change to a pixel, whatever its type.
#[derive(Clone, PartialEq)]
pub(in crate::ops) enum Stage {
    Curve(Curve),
    /// Each row adds up to 1, so grey is left alone.
    Matrix(DMat3),
    Gray,
    Cube(Cube),
    /// Onto these samples.
    Flatten([f32; 3]),
    /// Changes the channels alone.
    Become(Channels),
}

/// The same function for each colour sample. Full scale is 1.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::ops) enum Curve {
    /// The line with `slope` that takes `from` to `to`.
    Line {
        from: f64,
        to: f64,
        slope: f64,
    },
    Power(f64),
    Threshold(f64),
}

impl Curve {
    /// The line that takes `low` to black and `high` to white.
    pub fn stretch(low: f64, high: f64) -> Self {
        Self::Line {
            from: low,
            to: 0.0,
            slope: (high - low).recip(),
        }
    }

    /// What becomes of an 8-bit level.
    pub(super) fn of_byte(self, level: u8) -> u8 {
        let level = f64::from(level);
        let changed = match self {
            Self::Line { from, to, slope } => (level - from * 255.0) * slope + to * 255.0,
            Self::Power(exponent) => (level / 255.0).powf(exponent) * 255.0,
            Self::Threshold(least) => 255.0 * f64::from(level / 255.0 >= least),
        };
        changed.round() as u8
    }
}

/// The matrix that gives each channel the pixel's luma.
pub(super) fn to_luma() -> DMat3 {
    let weights = Vec3::from(LUMA).as_dvec3();
    DMat3::from_cols(weights, weights, weights).transpose()
}

impl Adjustment {
    pub(super) fn stages(&self, context: &Context) -> Result<Vec<Stage>> {
        let line = |from, to, slope| Stage::Curve(Curve::Line { from, to, slope });
        Ok(vec![match *self {
            Self::Brightness(factor) => line(0.0, 0.0, factor),
            Self::Contrast(factor) => line(0.5, 0.5, factor),
            Self::Invert => line(0.0, 1.0, -1.0),
            Self::Levels { low, high } => Stage::Curve(Curve::stretch(low, high)),
            Self::Gamma(gamma) => Stage::Curve(Curve::Power(gamma.recip())),
            Self::Saturation(factor) => {
                Stage::Matrix(to_luma() + (DMat3::IDENTITY - to_luma()) * factor)
            }
            Self::Hue(degrees) => {
                let turn = DMat3::from_axis_angle(DVec3::ONE.normalize(), degrees.to_radians());
                Stage::Matrix(turn + to_luma() * (DMat3::IDENTITY - turn))
            }
            Self::Gray => Stage::Gray,
            Self::Threshold(least) => {
                return Ok(vec![Stage::Gray, Stage::Curve(Curve::Threshold(least))]);
            }
            Self::Lut(ref cube) => Stage::Cube(cube.clone()),
            Self::Flatten => {
                let background = context
                    .settings
                    .background
                    .unwrap_or(Color::WHITE)
                    .over_white();
                let [red, green, blue, _] = background.in_profile(context.profile())?;
                Stage::Flatten([red, green, blue])
            }
        }])
    }
}
