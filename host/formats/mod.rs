//! Image files: [`probe`] reads a header, [`decode`] reads a [`Document`], [`encode`] writes one.
//!
//! The content decides an input's format. Decoding reports the orientation and leaves it to the
//! caller to apply; encoding takes the pixels as upright.

mod boxes;
mod canvas;
mod deflate;
mod document;
mod error;
mod fit;
mod format;
mod gif;
mod heif;
mod ifd;
pub mod jpeg;
mod jxl;
mod memory;
pub mod metadata;
mod options;
mod plain;
mod png;
mod residuals;
mod tiff;
mod webp;
mod zeros;

use std::borrow::Cow;

pub use crate::color::{Color, Profile};
pub use document::{Document, Frame, Header, Loops, Orientation};
pub use error::{Error, Result};
pub use format::{Capabilities, Format, FrameSupport};
pub use metadata::{Metadata, MetadataPolicy};
pub use options::{
    Compression, DecodeOptions, EncodeOptions, ExtraBands, InvalidValue, Quality, Subsampling,
};
pub(crate) use webp::lossless_webp_bytes_per_pixel;

/// Reads what a file says about itself, without decoding pixels or taking memory for them.
pub fn probe(bytes: &[u8]) -> Result<Header> {
    if bytes.is_empty() {
        return Err(Error::Empty);
    }
    let format = Format::detect(bytes).ok_or(Error::UnknownFormat)?;
    let header = match format {
        Format::Jpeg => jpeg::Markers::read(bytes)?
            .describe()
            .map(|(header, _)| header),
        Format::Png => png::probe(bytes),
        Format::WebP => webp::probe(bytes),
        Format::Gif => gif::probe(bytes),
        Format::Tiff => tiff::probe(bytes),
        Format::Bmp | Format::Pnm | Format::Pam => plain::probe(bytes, format),
        Format::Avif | Format::Heic => heif::probe(bytes, format),
        Format::JpegXl => jxl::probe(bytes),
    }?;
    if header.size.area() == 0 || header.frames == 0 {
        return Err(Error::damaged(format, "it holds no pixels"));
    }
    Ok(header)
}

/// Decodes every frame, or the one that `options` picks, once the header has passed the limits.
///
/// A file that is passed by value lends its memory to pixels that it holds uncompressed.
pub fn decode<'f>(file: impl Into<Cow<'f, [u8]>>, options: &DecodeOptions) -> Result<Document> {
    let file = file.into();
    let bytes = &*file;
    let header = probe(bytes)?;
    options.admit(&header)?;
    let wanted = options.wanted(&header);
    match header.format {
        Format::Jpeg => jpeg::decode(bytes),
        Format::Png => png::decode(bytes, &header, wanted),
        Format::WebP => webp::decode(bytes, &header, wanted),
        Format::Gif => gif::decode(bytes, &header, wanted),
        Format::Tiff => tiff::decode(file, wanted, options.extra_bands),
        Format::Bmp | Format::Pnm | Format::Pam => plain::decode(file, &header),
        Format::Avif | Format::Heic => heif::decode(bytes, header.format, wanted),
        Format::JpegXl => jxl::decode(bytes, &header, wanted, options.extra_bands),
    }
}

/// Writes `document` as a file of `format`.
///
/// Applies the metadata policy, and fits depth, alpha and profile to what the format can hold.
/// Frames that it can't hold are an error.
pub fn encode(mut document: Document, format: Format, options: &EncodeOptions) -> Result<Vec<u8>> {
    fit::fit(&mut document, format, options)?;
    match format {
        Format::Jpeg => jpeg::encode(&document, options),
        Format::Png => png::encode(&document, options),
        Format::WebP => webp::encode(document, options),
        Format::Gif => gif::encode(&document, options),
        Format::Tiff => Ok(tiff::encode(document, options)),
        Format::Bmp => plain::encode_bmp(document.frames.swap_remove(0).raster),
        Format::Pnm | Format::Pam => Ok(plain::encode_pnm(
            document.frames.swap_remove(0).raster,
            format,
        )),
        Format::Avif => heif::encode(document, options),
        Format::Heic | Format::JpegXl => Err(Error::ReadOnly(format)),
    }
}
