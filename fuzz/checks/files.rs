//! The TIFF reader, and the chunks, blocks and boxes of the other formats.

use warpix::formats::{self, Format};

/// A file that decodes holds what its header said, on which names and memory are planned.
pub fn check(file: &[u8]) {
    // JPEG has a target of its own, and a library reads all of JPEG XL.
    if let Some(Format::Jpeg | Format::JpegXl) = Format::detect(file) {
        return;
    }
    let Ok(header) = formats::probe(file) else {
        return;
    };
    // Their pixels are libheif's work.
    if let Format::Avif | Format::Heic = header.format {
        return;
    }
    if let Ok(document) = formats::decode(file, &crate::SMALL) {
        let first = &document.frames[0].raster;
        assert_eq!(first.size(), header.size);
        assert_eq!(first.pixel_type(), header.pixel);
        assert_eq!(document.frames.len(), header.frames as usize);
    }
}
