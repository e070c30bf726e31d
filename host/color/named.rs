//! A colour as people type it.

use std::str::FromStr;

use crate::raster::{Channels, Raster, Samples, Size};

/// The text is not a colour.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("expected a colour such as white, clear, '#ffaa00' or 255,170,0")]
pub struct InvalidColor;

/// An sRGB colour with straight alpha.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Color {
    /// Red, green, blue and alpha, each from 0 to 1.
    pub rgba: [f32; 4],
}

impl Color {
    /// Opaque white.
    pub const WHITE: Self = Self { rgba: [1.0; 4] };
    /// Fully transparent.
    pub const CLEAR: Self = Self { rgba: [0.0; 4] };

    /// Whether it is a grey.
    pub fn is_neutral(self) -> bool {
        self.rgba[0] == self.rgba[1] && self.rgba[1] == self.rgba[2]
    }

    /// One opaque pixel: the colour over white.
    pub(crate) fn swatch(self) -> Raster {
        let [color @ .., alpha] = self.rgba;
        let samples = color.map(|sample| sample * alpha + 1.0 - alpha);
        Raster::new(
            Size::new(1, 1),
            Channels::Rgb,
            Samples::F32(samples.to_vec()),
        )
    }
}

/// Parses a CSS colour (`white`, `#fa0`, `rgb(255 170 0 / 50%)`), bare hex digits, `R,G,B[,A]`
/// from 0 to 255, or `clear`.
impl FromStr for Color {
    type Err = InvalidColor;

    fn from_str(text: &str) -> Result<Self, InvalidColor> {
        let levels: Result<Vec<u8>, _> =
            text.split(',').map(|level| level.trim().parse()).collect();
        let rgba = match levels.as_deref() {
            Ok(&[red, green, blue]) => [red, green, blue, u8::MAX],
            Ok(&[red, green, blue, alpha]) => [red, green, blue, alpha],
            _ if ["clear", "none"]
                .iter()
                .any(|name| text.eq_ignore_ascii_case(name)) =>
            {
                [0; 4]
            }
            _ => color::parse_color(text)
                .or_else(|_| color::parse_color(&format!("#{text}")))
                .map_err(|_| InvalidColor)?
                .to_alpha_color::<color::Srgb>()
                .to_rgba8()
                .to_u8_array(),
        };
        Ok(Self {
            rgba: rgba.map(|level| f32::from(level) / 255.0),
        })
    }
}
