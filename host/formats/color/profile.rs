//! An ICC profile: bytes that are carried over as they are, and parsed only when colours change.

use std::{
    fmt,
    sync::{Arc, OnceLock},
};

use moxcms::{CicpProfile, ColorProfile, DataColorSpace, LocalizableString, ProfileText};

use super::MatrixSpace;
use crate::formats::{Error, Result};

/// An ICC profile. Cheap to clone.
#[derive(Clone)]
pub struct Profile(Arc<Shared>);

struct Shared {
    bytes: Vec<u8>,
    parsed: OnceLock<Result<Box<ColorProfile>>>,
}

impl Profile {
    /// Wraps the bytes found in an image, if they start as a profile does. They are not parsed.
    pub fn embedded(bytes: Vec<u8>) -> Option<Self> {
        let plausible = bytes.len() >= 132 && &bytes[36..40] == b"acsp";
        plausible.then(|| {
            Self(Arc::new(Shared {
                bytes,
                parsed: OnceLock::new(),
            }))
        })
    }

    /// Reads a profile to convert to, such as the content of an `.icc` file.
    pub fn parse(bytes: Vec<u8>) -> Result<Self> {
        let profile =
            Self::embedded(bytes).ok_or(Error::Profile("it is not an ICC profile".into()))?;
        profile.parsed()?;
        if !profile.is_gray_or_rgb() {
            return Err(Error::Profile(
                "only RGB and grey profiles can be converted to".into(),
            ));
        }
        Ok(profile)
    }

    /// sRGB.
    pub fn srgb() -> Self {
        Self::build(ColorProfile::new_srgb(), "sRGB").expect("sRGB can be written")
    }

    /// Display P3.
    pub fn display_p3() -> Self {
        Self::build(ColorProfile::new_display_p3(), "Display P3").expect("P3 can be written")
    }

    /// The profile for the code points of ITU-T H.273, unless they are unknown or mean sRGB.
    pub(crate) fn from_code_points(primaries: u8, transfer: u8) -> Option<Self> {
        // Viewers show the curves of ordinary video, and an unspecified one, as sRGB's.
        let transfer = if matches!(transfer, 1 | 2 | 6 | 14 | 15) {
            13
        } else {
            transfer
        };
        let primaries = if primaries == 2 { 1 } else { primaries };
        if (primaries, transfer) == (1, 13) {
            return None;
        }
        let profile = ColorProfile::new_from_cicp(CicpProfile {
            color_primaries: primaries.try_into().ok()?,
            transfer_characteristics: transfer.try_into().ok()?,
            matrix_coefficients: moxcms::MatrixCoefficients::Identity,
            full_range: true,
        });
        let mut complete = ColorProfile::new_srgb();
        complete.red_colorant = profile.red_colorant;
        complete.green_colorant = profile.green_colorant;
        complete.blue_colorant = profile.blue_colorant;
        complete.cicp = profile.cicp;
        let name = format!("Primaries {primaries}, transfer {transfer} (H.273)");
        Self::build(with_curve(complete, profile.red_trc?), &name)
    }

    fn build(mut profile: ColorProfile, name: &str) -> Option<Self> {
        let name = LocalizableString::new("en".into(), "US".into(), name.into());
        profile.description = Some(ProfileText::Localizable(vec![name]));
        let mut bytes = profile.encode().ok()?;
        // The writer stamps the current time, which would make equal jobs give different files.
        bytes.get_mut(24..36)?.copy_from_slice(
            [2025u16, 1, 1, 0, 0, 0]
                .map(u16::to_be_bytes)
                .as_flattened(),
        );
        Self::embedded(bytes)
    }

    /// The profile as it is stored.
    pub fn bytes(&self) -> &[u8] {
        &self.0.bytes
    }

    fn describes(&self, space: &[u8; 4]) -> bool {
        &self.bytes()[16..20] == space
    }

    /// Whether it describes grey pixels.
    pub fn is_gray(&self) -> bool {
        self.describes(b"GRAY")
    }

    /// Whether it describes pixels that a raster can hold.
    pub fn is_gray_or_rgb(&self) -> bool {
        self.is_gray() || self.describes(b"RGB ")
    }

    pub(super) fn is_cmyk(&self) -> bool {
        self.describes(b"CMYK")
    }

    pub(super) fn parsed(&self) -> Result<&ColorProfile> {
        let parse = || Ok(Box::new(ColorProfile::new_from_slice(self.bytes())?));
        self.0
            .parsed
            .get_or_init(parse)
            .as_deref()
            .map_err(Error::clone)
    }

    /// The profile's own name for itself. It comes from the file, and may hold any character.
    pub fn description(&self) -> Option<String> {
        let text = match self.parsed().ok()?.description.as_ref()? {
            ProfileText::PlainString(text) => text,
            ProfileText::Localizable(texts) => &texts.first()?.value,
            ProfileText::Description(text) => &text.ascii_string,
        };
        Some(text.trim_matches(['\0', ' ']).to_owned())
    }

    /// The profile as curves and a matrix; a grey one has sRGB's matrix and its curve three times.
    /// One made only of look-up tables has no such form: [`convert`](super::convert) from it first.
    pub fn matrix_space(&self) -> Option<MatrixSpace> {
        MatrixSpace::of(self.parsed().ok()?)
    }

    /// Whether dropping the profile changes no colour: it is sRGB, or so damaged that viewers
    /// ignore it.
    pub fn acts_as_srgb(&self) -> bool {
        self.parsed().is_err() || self.matrix_space().is_some_and(|space| space.is_srgb())
    }

    /// The profile that gives the same colours to pixels with or without `color`, as formats
    /// demand a grey profile for grey pixels and an RGB one otherwise. Usually that is itself.
    pub fn for_color(&self, color: bool) -> Option<Self> {
        if self.is_gray() != color {
            return Some(self.clone());
        }
        let parsed = self.parsed().ok()?;
        let mut other = ColorProfile::new_srgb();
        other.cicp = None;
        if color {
            return Self::build(with_curve(other, parsed.gray_trc.clone()?), "RGB from grey");
        }
        other = ColorProfile::new_gray_with_gamma(1.0);
        other.gray_trc = Some(
            parsed
                .green_trc
                .clone()
                .filter(|_| parsed.color_space == DataColorSpace::Rgb)?,
        );
        Self::build(other, "Grey from RGB")
    }
}

fn with_curve(mut profile: ColorProfile, curve: moxcms::ToneReprCurve) -> ColorProfile {
    profile.red_trc = Some(curve.clone());
    profile.green_trc = Some(curve.clone());
    profile.blue_trc = Some(curve);
    profile
}

impl PartialEq for Profile {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0) || self.bytes() == other.bytes()
    }
}

impl Eq for Profile {}

impl fmt::Debug for Profile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "Profile({:?}, {} bytes)",
            self.description(),
            self.bytes().len()
        )
    }
}
