//! JPEG, in parts that can be used apart: [`Markers`] reads what stands before the first scan, and
//! [`write_segments`] writes the metadata of an output. [`decoder`] and [`Encoder`] run the kernels,
//! and [`library`] handles the kinds of file that they don't.

pub mod decoder;
mod encoder;
pub mod library;
mod markers;
mod progressive;
mod scans;
mod segments;

pub use encoder::Encoder;
pub use markers::{Component, FrameHeader, Markers, Segment, marker};
pub use segments::write_segments;

use super::{
    Document, EncodeOptions, Error, Format, Metadata, MetadataPolicy, Profile, Result, fit,
};
use crate::device::Device;
use crate::frame::Frame;
use crate::raster::{Depth, PixelType, Size};

pub(super) fn decode(bytes: &[u8]) -> Result<Document> {
    let markers = Markers::read(bytes)?;
    let (header, metadata) = markers.describe()?;
    Ok(Document::still(
        header.frame(library::decode(&markers)?),
        metadata,
    ))
}

/// The bytes that precede what [`Encoder::encode`] appends, if `frame` can go to it as it is.
///
/// Otherwise its pixels are for [`formats::encode`](super::encode) to convert, or to refuse.
pub fn start_file(
    frame: &Frame,
    profile: Option<&Profile>,
    metadata: &Metadata,
    options: &EncodeOptions,
) -> Result<Option<Vec<u8>>> {
    let PixelType { channels, depth } = frame.pixel_type();
    if depth != Depth::U8 || channels.has_alpha() || options.progressive || options.lossless {
        return Ok(None);
    }
    Format::Jpeg.check_holds(frame.size(), 1)?;
    let keeps_profile = options.metadata != MetadataPolicy::None;
    let written = fit::written_profile(profile, keeps_profile, channels.has_color());
    (!fit::changes_colors(profile, written.as_ref()))
        .then(|| preamble(frame.size(), written.as_ref(), metadata, options))
        .transpose()
}

fn preamble(
    size: Size,
    profile: Option<&Profile>,
    metadata: &Metadata,
    options: &EncodeOptions,
) -> Result<Vec<u8>> {
    let mut file = vec![0xFF, marker::SOI];
    write_segments(&mut file, metadata, profile, size, options.metadata)?;
    Ok(file)
}

/// The pixels are on the host, so the CPU runs the kernels.
pub(super) fn encode(document: &Document, options: &EncodeOptions) -> Result<Vec<u8>> {
    let super::Frame {
        raster, profile, ..
    } = &document.frames[0];
    let mut file = preamble(raster.size(), profile.as_ref(), &document.metadata, options)?;
    if options.progressive {
        library::encode_progressive(&mut file, raster, options)?;
    } else {
        (Device::cpu().stream())
            .and_then(|stream| Frame::upload(&stream, raster))
            .and_then(|frame| Encoder::default().encode(&mut file, &frame, options))
            .map_err(|error| Error::encoding(Format::Jpeg, error))?;
    }
    Ok(file)
}
