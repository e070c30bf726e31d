//! The resampling filters.

use std::f64::consts::PI;

/// How source pixels are weighed to make a new one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Filter {
    /// Copy the nearest pixel, for pixel art and masks
    Nearest,
    /// Average the pixels that are covered
    Box,
    /// A triangle
    Bilinear,
    /// The Catmull-Rom cubic
    Bicubic,
    /// A softer cubic, with little ringing
    Mitchell,
    /// The sharpest
    #[default]
    Lanczos3,
}

impl Filter {
    /// How far from its centre it reaches, in pixels.
    pub(crate) fn support(self) -> f64 {
        match self {
            Self::Nearest | Self::Box => 0.5,
            Self::Bilinear => 1.0,
            Self::Bicubic | Self::Mitchell => 2.0,
            Self::Lanczos3 => 3.0,
        }
    }

    /// The weight of a pixel `offset` from the centre.
    pub(crate) fn weight(self, offset: f64) -> f64 {
        let x = offset.abs();
        match self {
            Self::Nearest | Self::Box => f64::from(u8::from(offset > -0.5 && offset <= 0.5)),
            _ if x >= self.support() => 0.0,
            Self::Bilinear => 1.0 - x,
            Self::Bicubic => cubic(x, 0.0, 0.5),
            Self::Mitchell => cubic(x, 1.0 / 3.0, 1.0 / 3.0),
            Self::Lanczos3 if x == 0.0 => 1.0,
            Self::Lanczos3 => {
                // sin(3a) = sin(a) (3 - 4 sin²(a)) saves one of the two sines.
                let sine = (PI * x / 3.0).sin();
                3.0 * sine * sine * (3.0 - 4.0 * sine * sine) / (PI * PI * x * x)
            }
        }
    }
}

/// Mitchell and Netravali's family of cubics.
pub(super) fn cubic(x: f64, b: f64, c: f64) -> f64 {
    let coefficients = if x < 1.0 {
        [
            12.0 - 9.0 * b - 6.0 * c,
            -18.0 + 12.0 * b + 6.0 * c,
            0.0,
            6.0 - 2.0 * b,
        ]
    } else {
        [
            -b - 6.0 * c,
            6.0 * b + 30.0 * c,
            -12.0 * b - 48.0 * c,
            8.0 * b + 24.0 * c,
        ]
    };
    coefficients
        .iter()
        .fold(0.0, |sum, coefficient| sum * x + coefficient)
        / 6.0
}
