//! BMP and the PNM family: one frame and no metadata, read through the `image` crate.

use std::io::Cursor;

use image::{
    ExtendedColorType, ImageDecoder, ImageError,
    codecs::{
        bmp::{BmpDecoder, BmpEncoder},
        pnm::PnmDecoder,
    },
};

use super::{Document, Error, Format, Header, Metadata, Profile, Result, memory, zeros};
use crate::{
    pixels,
    raster::{Channels, Depth, PixelType, Raster, Size},
};

fn failed(format: Format, error: ImageError) -> Error {
    match error {
        ImageError::IoError(_) => Error::Truncated(format),
        ImageError::Unsupported(feature) => Error::unsupported(format, feature),
        error => Error::damaged(format, std::error::Error::source(&error).unwrap_or(&error)),
    }
}

fn open(bytes: &[u8], format: Format) -> Result<Box<dyn ImageDecoder + '_>> {
    let opened = match format {
        Format::Bmp => BmpDecoder::new(Cursor::new(bytes)).map(|decoder| Box::new(decoder) as _),
        _ => PnmDecoder::new(bytes).map(|decoder| Box::new(decoder) as _),
    };
    opened.map_err(|error| failed(format, error))
}

pub(super) fn probe(bytes: &[u8], format: Format) -> Result<Header> {
    if format == Format::Bmp
        && let Some(size) = oversized_bmp(bytes)
    {
        return Ok(Header::still(
            format,
            size,
            PixelType::new(Channels::Rgb, Depth::U8),
        ));
    }
    let mut decoder = open(bytes, format)?;
    let ((width, height), color) = (decoder.dimensions(), decoder.color_type());
    let depth = if color.bytes_per_pixel() == color.channel_count() {
        Depth::U8
    } else {
        Depth::U16
    };
    let pixel = PixelType::new(Channels::new(color.has_color(), color.has_alpha()), depth);
    let profile = decoder
        .icc_profile()
        .ok()
        .flatten()
        .and_then(Profile::embedded);
    Ok(Header {
        profile,
        ..Header::still(format, Size::new(width, height), pixel)
    })
}

/// The size of a BMP that the library refuses to open, which the pixel limit should see first.
fn oversized_bmp(bytes: &[u8]) -> Option<Size> {
    let &[header_length, width, height] = bytes.get(14..26)?.as_chunks().0 else {
        return None;
    };
    let [header_length, width, height] =
        [header_length, width, height].map(|number| i32::from_le_bytes(number).unsigned_abs());
    (header_length > 12 && width.max(height) > u16::MAX.into()).then_some(Size::new(width, height))
}

/// Whether a BMP's runs end in zeros, each pair of which skips a row, and not in their end code.
fn has_unwritten_runs(bmp: &[u8]) -> Option<bool> {
    /// Some writers stop at the last row's end, which is a pair of zeros.
    const SLACK: usize = 8;
    let number = |at: usize| Some(u32::from_le_bytes(*bmp.get(at..)?.first_chunk()?) as usize);
    let is_run_coded = number(14)? >= 40 && matches!(number(30)?, 1 | 2);
    let rest = bmp.get(number(10)?..).filter(|_| is_run_coded)?;
    let runs = rest.get(..number(34)?).filter(|runs| !runs.is_empty());
    let runs = runs.unwrap_or(rest);
    let written = zeros::trimmed(runs, 0);
    let is_ended = written.ends_with(&[0, 1]) && written.len().is_multiple_of(2);
    Some(written.len() + SLACK < runs.len() && !is_ended)
}

pub(super) fn decode(bytes: &[u8], header: &Header) -> Result<Document> {
    if header.format == Format::Bmp && has_unwritten_runs(bytes) == Some(true) {
        return Err(Error::Truncated(Format::Bmp));
    }
    let decoder = open(bytes, header.format)?;
    let mut raster = memory::allocate(header.size, header.pixel)?;
    decoder
        .read_image_boxed(raster.bytes_mut())
        .map_err(|error| failed(header.format, error))?;
    Ok(Document::still(header.frame(raster), Metadata::default()))
}

pub(super) fn encode_bmp(mut raster: Raster) -> Result<Vec<u8>> {
    let color = match raster.pixel_type().channels {
        Channels::Gray => ExtendedColorType::L8,
        Channels::Rgb => ExtendedColorType::Rgb8,
        Channels::GrayAlpha | Channels::Rgba => {
            raster = pixels::with_channels(raster, Channels::Rgba);
            ExtendedColorType::Rgba8
        }
    };
    let Size { width, height } = raster.size();
    // Rows are padded to four bytes, and grey has a palette.
    let mut file = Vec::with_capacity(raster.bytes().len() + 3 * height as usize + 2048);
    let encoded = BmpEncoder::new(&mut file).encode(raster.bytes(), width, height, color);
    encoded
        .map(|()| file)
        .map_err(|error| Error::encoding(Format::Bmp, error))
}

/// Writes a binary PGM or PPM, whichever the pixels need, or a PAM.
pub(super) fn encode_pnm(mut raster: Raster, format: Format) -> Vec<u8> {
    let (Size { width, height }, PixelType { channels, depth }) =
        (raster.size(), raster.pixel_type());
    let full_scale = if depth == Depth::U16 { 65535 } else { 255 };
    let (magic, colors) = if channels.has_color() {
        ("P6", "RGB")
    } else {
        ("P5", "GRAYSCALE")
    };
    let header = if format == Format::Pam {
        let (count, alpha) = (
            channels.count(),
            if channels.has_alpha() { "_ALPHA" } else { "" },
        );
        format!(
            "P7\nWIDTH {width}\nHEIGHT {height}\nDEPTH {count}\nMAXVAL {full_scale}\nTUPLTYPE {colors}{alpha}\nENDHDR\n"
        )
    } else {
        format!("{magic}\n{width} {height}\n{full_scale}\n")
    };
    pixels::swap_big_endian(&mut raster);
    [header.as_bytes(), raster.bytes()].concat()
}
