//! An ICC profile: bytes that are carried over as they are, and parsed only when colours change.

use std::{
    fmt,
    sync::{Arc, OnceLock},
};

use moxcms::{ColorProfile, ProfileText};

use super::{MatrixSpace, ProfileError, Result};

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
            Self::embedded(bytes).ok_or(ProfileError("it is not an ICC profile".into()))?;
        profile.parsed()?;
        if !profile.is_gray_or_rgb() {
            return Err(ProfileError(
                "only RGB and grey profiles can be converted to".into(),
            ));
        }
        if profile
            .matrix_space()
            .is_some_and(|space| !space.holds_colors())
        {
            return Err(ProfileError(
                "a tone curve is flat or falls, or its primaries don't span a gamut".into(),
            ));
        }
        Ok(profile)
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
            .map_err(ProfileError::clone)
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
