//! The two ends of the pipeline: from a file's bytes to a device, and back.

use super::Result;
use super::picture::{Page, Picture};
use crate::device::Stream;
use crate::formats::{self, DecodeOptions, Document, EncodeOptions, Format};
use crate::frame::Frame;

/// Decodes `file` onto the device of `stream`.
pub(super) fn decode(stream: &Stream, file: &[u8], options: &DecodeOptions) -> Result<Picture> {
    let document = formats::decode(file, options)?;
    let pages = document.frames.into_iter().map(|frame| {
        Ok(Page {
            pixels: Frame::upload(stream, &frame.raster)?,
            orientation: frame.orientation,
            profile: frame.profile,
            duration: frame.duration,
        })
    });
    Ok(Picture {
        pages: pages.collect::<Result<_>>()?,
        loops: document.loops,
        metadata: document.metadata,
    })
}

/// Encodes `picture` as a file of `format`, once its stream has finished cleanly.
pub(super) fn encode(picture: Picture, format: Format, options: &EncodeOptions) -> Result<Vec<u8>> {
    let frames = picture.pages.into_iter().map(|page| {
        Ok(formats::Frame {
            raster: page.pixels.download()?,
            orientation: page.orientation,
            profile: page.profile,
            duration: page.duration,
        })
    });
    let document = Document {
        frames: frames.collect::<Result<_>>()?,
        loops: picture.loops,
        metadata: picture.metadata,
    };
    Ok(formats::encode(document, format, options)?)
}
