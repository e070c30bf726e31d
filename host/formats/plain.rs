//! BMP and the PNM family: one frame and no metadata, read through the `image` crate.

use std::{borrow::Cow, io::Cursor, ops::Range};

use image::{
    ExtendedColorType, ImageDecoder, ImageError,
    codecs::{
        bmp::{BmpDecoder, BmpEncoder},
        pnm::{PnmDecoder, PnmSubtype, SampleEncoding},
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

/// Whether a BMP's runs end in zeros, each pair of which skips a row, before the last pixel.
fn has_unwritten_runs(bmp: &[u8], size: Size) -> Option<bool> {
    /// Some writers leave out the last rows, and stop with a pair of zeros for each.
    const SLACK: usize = 8;
    let number = |at: usize| Some(u32::from_le_bytes(*bmp.get(at..)?.first_chunk()?) as usize);
    let is_run_coded = number(14)? >= 40 && matches!(number(30)?, 1 | 2);
    let rest = bmp.get(number(10)?..).filter(|_| is_run_coded)?;
    let runs = rest.get(..number(34)?).filter(|runs| !runs.is_empty());
    let runs = runs.unwrap_or(rest);
    let written = zeros::trimmed(runs, 0).len();
    if written + SLACK >= runs.len() {
        return Some(false);
    }
    let (per_word, mut at, [mut x, mut y]) = (2 * number(30)?, 0, [0; 2]);
    while at < written {
        let [count, code, right, up] = runs[at..].first_chunk()?.map(usize::from);
        (at, x, y) = match (count, code) {
            (0, 0) => (at + 2, 0, y + 1),
            (0, 1) => return Some(false),
            (0, 2) => (at + 4, x + right, y + up),
            (0, pixels) => (at + 2 + 2 * pixels.div_ceil(per_word), x + pixels, y),
            _ => (at + 2, x + count, y),
        };
    }
    Some((y + 1, x) < (size.height as usize, size.width as usize))
}

/// Where a PNM holds its pixels just as a raster does, if it does.
fn verbatim(pnm: &[u8], header: &Header) -> Option<Range<usize>> {
    use {PnmSubtype::*, SampleEncoding::Binary};
    let (rest, stored) = PnmDecoder::new(pnm).ok()?.into_inner();
    let is_in_bytes = matches!(
        stored.subtype(),
        Graymap(Binary) | Pixmap(Binary) | ArbitraryMap
    );
    let length = usize::try_from(header.size.area())
        .ok()?
        .checked_mul(header.pixel.bytes())?;
    let start = pnm.len() - rest.len();
    (is_in_bytes && stored.maximal_sample() == 255 && length <= rest.len())
        .then(|| start..start + length)
}

pub(super) fn decode(file: Cow<[u8]>, header: &Header) -> Result<Document> {
    if let Some(range) = verbatim(&file, header) {
        let raster = Raster::new(
            header.size,
            header.pixel.channels,
            memory::cut_out(file, range),
        );
        return Ok(Document::still(header.frame(raster), Metadata::default()));
    }
    let bytes = &*file;
    if header.format == Format::Bmp && has_unwritten_runs(bytes, header.size) == Some(true) {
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
    memory::after(header.as_bytes(), raster, 0)
}
