//! A colour as people type it.

use std::str::FromStr;

use super::{Profile, ProfileError, convert};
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

    /// The opaque colour that it shows over white.
    pub fn over_white(self) -> Self {
        let [red, green, blue, alpha] = self.rgba;
        let over = |sample: f32| sample * alpha + (1.0 - alpha);
        Self {
            rgba: [over(red), over(green), over(blue), 1.0],
        }
    }

    /// The red, green, blue and alpha that show this colour under `profile`. `None` is sRGB.
    pub fn in_profile(self, profile: Option<&Profile>) -> Result<[f32; 4], ProfileError> {
        let is_black_or_white = self.is_neutral() && self.rgba[0].fract() == 0.0;
        let profile = profile
            .filter(|_| !is_black_or_white)
            .and_then(|profile| profile.for_color(true));
        if profile.is_none() {
            return Ok(self.rgba);
        }
        let pixel = Raster::new(
            Size::new(1, 1),
            Channels::Rgba,
            Samples::F32(self.rgba.to_vec()),
        );
        let converted = convert(&pixel, None, profile.as_ref())?;
        let [red, green, blue, alpha] = bytemuck::pod_read_unaligned(converted.bytes());
        // A grey must stay exactly grey, or it would give a grey image colour.
        Ok(if self.is_neutral() {
            [green, green, green, alpha]
        } else {
            [red, green, blue, alpha]
        })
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
