//! The settings of decoding and encoding, each parsed from its command-line form.

use std::{fmt, num::NonZeroU32, ops::Range, str::FromStr};

use super::{Color, Error, Header, MetadataPolicy, Result};

/// A setting's text is not one of its values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("expected {0}")]
pub struct InvalidValue(pub(super) &'static str);

/// What to decode, and how much at most.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DecodeOptions {
    /// The most pixels that a file's frames may have together.
    pub max_pixels: u64,
    /// The only frame to keep, counted from 1.
    pub frame: Option<NonZeroU32>,
    /// What to do with bands that are neither colour nor alpha. Without it, they are an error.
    pub extra_bands: Option<ExtraBands>,
}

impl Default for DecodeOptions {
    fn default() -> Self {
        Self {
            max_pixels: 1_000_000_000,
            frame: None,
            extra_bands: None,
        }
    }
}

impl DecodeOptions {
    /// Checks a header against the pixel limit, and that the frame asked for exists.
    pub fn admit(&self, header: &Header) -> Result<()> {
        if header.pixels > self.max_pixels {
            return Err(Error::TooManyPixels {
                pixels: header.pixels,
                limit: self.max_pixels,
            });
        }
        match self.frame.map(NonZeroU32::get) {
            Some(wanted) if wanted > header.frames => Err(Error::NoSuchFrame {
                wanted,
                frames: header.frames,
            }),
            _ => Ok(()),
        }
    }

    /// The frames to keep, counted from 0.
    pub(super) fn wanted(&self, header: &Header) -> Range<usize> {
        match self.frame {
            Some(frame) => frame.get() as usize - 1..frame.get() as usize,
            None => 0..header.frames as usize,
        }
    }
}

/// What becomes of a band that is neither colour nor alpha, such as infrared or a saved selection.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ExtraBands {
    /// It is left out.
    Drop,
    /// It is taken as alpha, in a TIFF that has none and no other such band.
    Alpha,
}

impl FromStr for ExtraBands {
    type Err = InvalidValue;

    fn from_str(text: &str) -> Result<Self, InvalidValue> {
        match text {
            "drop" => Ok(Self::Drop),
            "alpha" => Ok(Self::Alpha),
            _ => Err(InvalidValue("drop or alpha")),
        }
    }
}

/// How to encode. A format ignores the settings that it has no use for.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct EncodeOptions {
    /// For JPEG, WebP and AVIF.
    pub quality: Quality,
    /// For JPEG and AVIF. Without it, the quality decides.
    pub subsampling: Option<Subsampling>,
    /// Write a progressive JPEG.
    pub progressive: bool,
    /// Write a lossless WebP or AVIF.
    pub lossless: bool,
    /// How hard PNG, TIFF, WebP and AVIF work for a smaller file.
    pub compression: Compression,
    /// Which metadata to keep.
    pub metadata: MetadataPolicy,
    /// What shows through where a format has no alpha. Without it, white.
    pub background: Option<Color>,
}

impl EncodeOptions {
    /// The subsampling asked for, or else 4:2:0 below quality 90 and 4:4:4 from there.
    pub fn chroma(&self) -> Subsampling {
        self.subsampling.unwrap_or(match self.quality.get() {
            ..90 => Subsampling::S420,
            90.. => Subsampling::S444,
        })
    }
}

/// The quality of a lossy file, from 1 to 100.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Quality(u8);

impl Quality {
    /// `value`, if it is from 1 to 100.
    pub fn new(value: u8) -> Option<Self> {
        (1..=100).contains(&value).then_some(Self(value))
    }

    /// The number.
    pub const fn get(self) -> u8 {
        self.0
    }
}

impl Default for Quality {
    fn default() -> Self {
        Self(85)
    }
}

impl fmt::Display for Quality {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl FromStr for Quality {
    type Err = InvalidValue;

    fn from_str(text: &str) -> Result<Self, InvalidValue> {
        let quality = text.parse().ok().and_then(Self::new);
        quality.ok_or(InvalidValue("a whole number from 1 to 100"))
    }
}

/// How many pixels share one sample of chroma.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Subsampling {
    /// One: 4:4:4.
    S444,
    /// Two, side by side: 4:2:2.
    S422,
    /// Two by two: 4:2:0.
    S420,
}

impl FromStr for Subsampling {
    type Err = InvalidValue;

    fn from_str(text: &str) -> Result<Self, InvalidValue> {
        match text {
            "444" | "4:4:4" => Ok(Self::S444),
            "422" | "4:2:2" => Ok(Self::S422),
            "420" | "4:2:0" => Ok(Self::S420),
            _ => Err(InvalidValue("4:4:4, 4:2:2 or 4:2:0")),
        }
    }
}

/// Time spent against bytes saved.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Compression {
    /// The quickest: an uncompressed TIFF or PNG.
    None,
    /// Most of the saving, in little time.
    #[default]
    Fast,
    /// The smallest file, in several times as long.
    Best,
}

impl FromStr for Compression {
    type Err = InvalidValue;

    fn from_str(text: &str) -> Result<Self, InvalidValue> {
        match text {
            "none" => Ok(Self::None),
            "fast" => Ok(Self::Fast),
            "best" => Ok(Self::Best),
            _ => Err(InvalidValue("none, fast or best")),
        }
    }
}
