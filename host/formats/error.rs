//! Why a file couldn't be read or written. The caller adds the file's name.

use std::fmt::Display;

use super::Format;
use crate::{color::ProfileError, raster::Size};

/// The result of reading or writing an image.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why an image couldn't be read or written.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// There are no bytes at all.
    #[error("the file is empty")]
    Empty,
    /// No signature matches.
    #[error(
        "not an image: the content is not JPEG, PNG, WebP, GIF, TIFF, BMP, PNM, AVIF, HEIC or JPEG XL"
    )]
    UnknownFormat,
    /// The file ends before the image does.
    #[error("the {0} file is truncated: it ends before the image does")]
    Truncated(Format),
    /// The file breaks its format's rules.
    #[error("the {0} file is damaged: {1}")]
    Damaged(Format, String),
    /// The file is valid, but uses a part of its format that isn't read.
    #[error("unsupported {0}: {1}")]
    Unsupported(Format, String),
    /// The header claims more pixels than the limit allows.
    #[error(
        "the image has {pixels} pixels, over the limit of {limit}; raise --max-pixels to read it"
    )]
    TooManyPixels {
        /// Pixels in all frames.
        pixels: u64,
        /// The limit.
        limit: u64,
    },
    /// The system refused the memory for a frame.
    #[error("there is not enough memory for {0} pixels")]
    OutOfMemory(Size),
    /// The frame asked for is past the last one.
    #[error("--frame {wanted} is past the last frame, which is {frames}")]
    NoSuchFrame {
        /// Counted from 1.
        wanted: u32,
        /// Frames in the file.
        frames: u32,
    },
    /// The image has a band that is neither colour nor alpha, and no option says what becomes of it.
    #[error(
        "the image has a band that is neither colour nor alpha; pass --extra-bands drop to leave it out{}",
        if *.could_be_alpha { ", or --extra-bands alpha to keep it as alpha" } else { "" }
    )]
    ExtraBand {
        /// Whether [`ExtraBands::Alpha`](super::ExtraBands::Alpha) would keep it.
        could_be_alpha: bool,
    },
    /// The output format holds one frame, and the image has more.
    #[error(
        "the image has {frames} frames and {format} output holds one; pick one with --frame, or write PNG, WebP, GIF or TIFF"
    )]
    TooManyFrames {
        /// The output format.
        format: Format,
        /// Frames in the image.
        frames: usize,
    },
    /// Pages of several sizes can't be an animation.
    #[error("the pages differ in size, which {0} can't hold; pick one with --frame, or write TIFF")]
    UnevenFrames(Format),
    /// A side is longer than the output format allows.
    #[error(
        "{size} is too large for {format}, whose longest side is {max_side}; use --shrink or another --format"
    )]
    TooLarge {
        /// The output format.
        format: Format,
        /// The image's size.
        size: Size,
        /// The format's longest side.
        max_side: u32,
    },
    /// The format is read but not written.
    #[error("{0} can be read but not written; choose another format with --format")]
    ReadOnly(Format),
    /// The format has no lossless form.
    #[error("{0} can't be lossless; leave out --lossless, or write PNG, WebP or TIFF")]
    NeverLossless(Format),
    /// A system library, or its codec, is not installed.
    #[error("{format} needs {library}, which is not installed; install {packages}")]
    MissingLibrary {
        /// The format that needs it.
        format: Format,
        /// What is missing.
        library: &'static str,
        /// Where to get it.
        packages: &'static str,
    },
    /// A colour profile can't be read or applied.
    #[error(transparent)]
    Profile(#[from] ProfileError),
    /// The encoder failed.
    #[error("can't write {0}: {1}")]
    Encoding(Format, String),
}

impl Error {
    /// A file of `format` that is damaged, because of `cause`.
    pub fn damaged(format: Format, cause: impl Display) -> Self {
        Self::Damaged(format, one_line(cause))
    }

    /// A file of `format` that uses `feature`, which isn't read.
    pub fn unsupported(format: Format, feature: impl Display) -> Self {
        Self::Unsupported(format, one_line(feature))
    }

    /// The encoder for `format` failed, because of `cause`.
    pub fn encoding(format: Format, cause: impl Display) -> Self {
        Self::Encoding(format, one_line(cause))
    }
}

/// Libraries end their messages with line breaks, and some quote the file's own bytes.
fn one_line(cause: impl Display) -> String {
    cause
        .to_string()
        .replace(char::is_control, " ")
        .trim()
        .to_owned()
}
