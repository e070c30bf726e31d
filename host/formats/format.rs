//! The formats: their signatures, their names, and what each can hold.

use std::{ffi::OsStr, fmt, path::Path, str::FromStr};

use super::{Error, InvalidValue, Result};
use crate::raster::{Depth, Size};

/// A file format.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Format {
    /// JPEG.
    Jpeg,
    /// PNG and APNG.
    Png,
    /// WebP: lossy, lossless and animated.
    WebP,
    /// GIF.
    Gif,
    /// TIFF and BigTIFF.
    Tiff,
    /// Windows bitmap.
    Bmp,
    /// PBM, PGM and PPM.
    Pnm,
    /// The member of the PNM family that has alpha.
    Pam,
    /// AVIF, through libheif.
    Avif,
    /// HEIC, through libheif. Read only.
    Heic,
    /// JPEG XL. Read only.
    JpegXl,
}

/// How many frames a file holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FrameSupport {
    /// One.
    Single,
    /// Timed frames of one size.
    Animation,
    /// Pages of any size.
    Pages,
}

/// What a written file can hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Capabilities {
    /// The deepest sample type.
    pub depth: Depth,
    /// Transparency.
    pub alpha: bool,
    /// Pixels of one colour sample.
    pub gray: bool,
    /// An ICC profile.
    pub profile: bool,
    /// Frames or pages.
    pub frames: FrameSupport,
    /// The longest side, in pixels.
    pub max_side: u32,
}

impl Format {
    /// Every format.
    pub const ALL: [Self; 11] = [
        Self::Jpeg,
        Self::Png,
        Self::WebP,
        Self::Gif,
        Self::Tiff,
        Self::Bmp,
        Self::Pnm,
        Self::Pam,
        Self::Avif,
        Self::Heic,
        Self::JpegXl,
    ];

    /// The format whose signature starts `bytes`. The first 256 bytes are enough.
    pub fn detect(bytes: &[u8]) -> Option<Self> {
        let holds = |at: usize, mark: &[u8]| bytes.get(at..at + mark.len()) == Some(mark);
        Some(match bytes {
            [0xFF, 0xD8, 0xFF, ..] => Self::Jpeg,
            [0x89, b'P', b'N', b'G', ..] => Self::Png,
            [b'R', b'I', b'F', b'F', ..] if holds(8, b"WEBP") => Self::WebP,
            [b'G', b'I', b'F', b'8', b'7' | b'9', b'a', ..] => Self::Gif,
            [b'I', b'I', 42 | 43, 0, ..] | [b'M', b'M', 0, 42 | 43, ..] => Self::Tiff,
            // The length of its second header is under 256.
            [b'B', b'M', ..] if holds(15, &[0; 3]) => Self::Bmp,
            [b'P', b'1'..=b'6', next, ..] if next.is_ascii_whitespace() => Self::Pnm,
            [b'P', b'7', b'\n', ..] => Self::Pam,
            [0xFF, 0x0A, ..] | [0, 0, 0, 12, b'J', b'X', b'L', b' ', ..] => Self::JpegXl,
            [0, 0, 0, length, b'f', b't', b'y', b'p', ..] => {
                let brands = bytes[..bytes.len().min(usize::from(*length))]
                    .as_chunks::<4>()
                    .0;
                let has = |names: &[&[u8; 4]]| brands.iter().any(|brand| names.contains(&brand));
                if has(&[b"avif", b"avis"]) {
                    Self::Avif
                } else if has(&[b"heic", b"heix", b"hevc", b"hevx", b"mif1", b"msf1"]) {
                    Self::Heic
                } else {
                    return None;
                }
            }
            _ => return None,
        })
    }

    /// The extensions that stand for the format, the usual one first.
    pub const fn extensions(self) -> &'static [&'static str] {
        match self {
            Self::Jpeg => &["jpg", "jpeg", "jpe", "jfif"],
            Self::Png => &["png", "apng"],
            Self::WebP => &["webp"],
            Self::Gif => &["gif"],
            Self::Tiff => &["tif", "tiff"],
            Self::Bmp => &["bmp"],
            Self::Pnm => &["pnm", "ppm", "pgm", "pbm"],
            Self::Pam => &["pam"],
            Self::Avif => &["avif"],
            Self::Heic => &["heic", "heif", "hif"],
            Self::JpegXl => &["jxl"],
        }
    }

    /// The usual extension, without a dot.
    pub const fn extension(self) -> &'static str {
        self.extensions()[0]
    }

    /// The format that an extension stands for, in any letter case.
    pub fn from_extension(extension: impl AsRef<OsStr>) -> Option<Self> {
        let matches = |known: &&str| extension.as_ref().eq_ignore_ascii_case(known);
        Self::ALL
            .into_iter()
            .find(|format| format.extensions().iter().any(matches))
    }

    /// The format that the extension of `path` stands for.
    pub fn from_path(path: impl AsRef<Path>) -> Option<Self> {
        Self::from_extension(path.as_ref().extension()?)
    }

    /// The name that people know it by.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Jpeg => "JPEG",
            Self::Png => "PNG",
            Self::WebP => "WebP",
            Self::Gif => "GIF",
            Self::Tiff => "TIFF",
            Self::Bmp => "BMP",
            Self::Pnm => "PNM",
            Self::Pam => "PAM",
            Self::Avif => "AVIF",
            Self::Heic => "HEIC",
            Self::JpegXl => "JPEG XL",
        }
    }

    /// What a written file can hold, or [`Error::ReadOnly`].
    pub fn capabilities(self) -> Result<Capabilities> {
        use {Depth::*, FrameSupport::*};
        const ANY: u32 = i32::MAX as u32;
        let (depth, frames, max_side) = match self {
            Self::Jpeg => (U8, Single, 65_500),
            Self::Png => (U16, Animation, ANY),
            Self::WebP => (U8, Animation, 16_383),
            Self::Gif => (U8, Animation, 65_535),
            Self::Tiff => (F32, Pages, ANY),
            Self::Bmp => (U8, Single, 65_535),
            Self::Pnm | Self::Pam => (U16, Single, ANY),
            Self::Avif => (U16, Single, 16_384),
            Self::Heic | Self::JpegXl => return Err(Error::ReadOnly(self)),
        };
        Ok(Capabilities {
            depth,
            alpha: !matches!(self, Self::Jpeg | Self::Pnm),
            gray: !matches!(self, Self::WebP | Self::Gif | Self::Avif),
            profile: !matches!(self, Self::Gif | Self::Bmp | Self::Pnm | Self::Pam),
            frames,
            max_side,
        })
    }

    /// Whether warpix writes the format.
    pub fn is_writable(self) -> bool {
        self.capabilities().is_ok()
    }

    /// Checks that the format can hold `frames` frames of `size`, which needs no pixels.
    pub fn check_holds(self, size: Size, frames: usize) -> Result<()> {
        let Capabilities {
            frames: support,
            max_side,
            ..
        } = self.capabilities()?;
        if frames > 1 && support == FrameSupport::Single {
            return Err(Error::TooManyFrames {
                format: self,
                frames,
            });
        }
        if size.width.max(size.height) > max_side {
            return Err(Error::TooLarge {
                format: self,
                size,
                max_side,
            });
        }
        Ok(())
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// Parses the name of an output format: any extension of a format that is written.
impl FromStr for Format {
    type Err = InvalidValue;

    fn from_str(text: &str) -> Result<Self, InvalidValue> {
        Self::from_extension(text.trim_start_matches('.'))
            .filter(|format| format.is_writable())
            .ok_or(InvalidValue(
                "jpeg, png, webp, gif, tiff, bmp, pnm, pam or avif",
            ))
    }
}
