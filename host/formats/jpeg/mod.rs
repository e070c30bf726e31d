//! JPEG, in four parts that can be used apart: [`Markers`] reads what stands before the first
//! scan, [`write_segments`] writes the metadata of an output, and [`library`] decodes and encodes
//! pixels on the host.

pub mod decoder;
pub mod library;
mod markers;
mod scans;
mod segments;

pub use markers::{Component, FrameHeader, Markers, Segment, marker};
pub use segments::write_segments;

use super::{Document, EncodeOptions, Result};

pub(super) fn decode(bytes: &[u8]) -> Result<Document> {
    let markers = Markers::read(bytes)?;
    let (header, metadata) = markers.describe()?;
    Ok(Document::still(
        header.frame(library::decode(&markers)?),
        metadata,
    ))
}

pub(super) fn encode(document: &Document, options: &EncodeOptions) -> Result<Vec<u8>> {
    let frame = &document.frames[0];
    let mut file = vec![0xFF, marker::SOI];
    write_segments(
        &mut file,
        &document.metadata,
        frame.profile.as_ref(),
        frame.raster.size(),
        options.metadata,
    )?;
    library::encode(&mut file, &frame.raster, options)?;
    Ok(file)
}
