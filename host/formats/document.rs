//! What a file holds, before and after its pixels are decoded.

use std::{num::NonZeroU32, time::Duration};

pub use image::metadata::Orientation;

use super::{Format, Metadata, Profile};
use crate::raster::{PixelType, Raster, Size};

/// What a file says about itself. Sizes, types and profiles are those of the first frame.
#[derive(Clone, Debug)]
pub struct Header {
    /// The format, by content.
    pub format: Format,
    /// The size as stored, before the orientation is applied.
    pub size: Size,
    /// The pixels that decoding gives. Palettes and CMYK give RGB.
    pub pixel: PixelType,
    /// Frames or pages.
    pub frames: u32,
    /// Pixels in all frames together.
    pub pixels: u64,
    /// The turn that makes the picture upright.
    pub orientation: Orientation,
    /// The embedded profile. A CMYK one is used up by decoding.
    pub profile: Option<Profile>,
    /// About the memory that the decoder takes besides the pixels, or 0 if it is less than theirs.
    pub decoder_bytes: u64,
}

impl Header {
    /// The header of one upright frame with no profile.
    pub(super) fn still(format: Format, size: Size, pixel: PixelType) -> Self {
        Self {
            format,
            size,
            pixel,
            frames: 1,
            pixels: size.area(),
            orientation: Orientation::NoTransforms,
            profile: None,
            decoder_bytes: 0,
        }
    }

    /// The same, for `frames` frames of the first one's size.
    pub(super) fn with_frames(self, frames: u32) -> Self {
        Self {
            frames,
            pixels: self.size.area().saturating_mul(frames.into()),
            ..self
        }
    }

    /// The size once the orientation is applied.
    pub fn upright_size(&self) -> Size {
        match self.orientation.to_exif() {
            5.. => Size::new(self.size.height, self.size.width),
            _ => self.size,
        }
    }

    /// A frame of this file. A profile that doesn't describe `raster` is left out.
    pub fn frame(&self, raster: Raster) -> Frame {
        Frame {
            profile: self.profile.clone().filter(Profile::is_gray_or_rgb),
            orientation: self.orientation,
            ..Frame::new(raster)
        }
    }
}

/// A whole picture of an animation, or a page. The pages of a TIFF may differ in every field.
#[derive(Clone, Debug)]
pub struct Frame {
    /// The pixels.
    pub raster: Raster,
    /// The turn that makes `raster` upright. Encoding ignores it.
    pub orientation: Orientation,
    /// What the samples mean; sRGB if there is none.
    pub profile: Option<Profile>,
    /// How long it shows, in an animation.
    pub duration: Option<Duration>,
}

impl Frame {
    /// An upright, untimed frame in sRGB.
    pub fn new(raster: Raster) -> Self {
        Self {
            raster,
            orientation: Orientation::NoTransforms,
            profile: None,
            duration: None,
        }
    }

    /// How long it shows. A page that becomes part of an animation gets a tenth of a second.
    pub(super) fn delay(&self) -> Duration {
        self.duration.unwrap_or(Duration::from_millis(100))
    }
}

/// How often an animation plays.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Loops {
    /// Without end.
    #[default]
    Forever,
    /// This many times in all.
    Times(NonZeroU32),
}

impl Loops {
    /// From a count of plays in which zero means forever, as PNG, WebP and JPEG XL store it.
    pub fn from_plays(plays: u32) -> Self {
        NonZeroU32::new(plays).map_or(Self::Forever, Self::Times)
    }

    /// The count of plays, in which zero means forever.
    pub fn plays(self) -> u32 {
        match self {
            Self::Forever => 0,
            Self::Times(plays) => plays.get(),
        }
    }
}

/// A decoded file.
#[derive(Clone, Debug, Default)]
pub struct Document {
    /// The frames or pages. Decoding gives at least one, and encoding needs one.
    pub frames: Vec<Frame>,
    /// How often the frames play.
    pub loops: Loops,
    /// Everything that the file said besides, before any policy.
    pub metadata: Metadata,
}

impl Document {
    /// A document of one frame.
    pub fn still(frame: Frame, metadata: Metadata) -> Self {
        Self {
            frames: vec![frame],
            loops: Loops::Forever,
            metadata,
        }
    }
}

impl From<Raster> for Document {
    fn from(raster: Raster) -> Self {
        Self::still(Frame::new(raster), Metadata::default())
    }
}
