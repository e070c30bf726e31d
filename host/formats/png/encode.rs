//! Writes a PNG, or an APNG.

use std::time::Duration;

use png::{
    BitDepth, ColorType, DeflateCompression, EncodingError, Filter, chunk::ChunkType,
    text_metadata::ITXtChunk,
};

use super::chunks::{RAW_PROFILE, XMP_KEYWORD, to_raw_profile};
use crate::{
    formats::{
        Document, EncodeOptions, Error, Format, MetadataPolicy, Result, canvas,
        deflate::Method,
        metadata::{self, Density, Kept},
    },
    pixels,
    raster::{Channels, Depth},
};

pub fn encode(document: &Document, options: &EncodeOptions) -> Result<Vec<u8>> {
    write(document, options).map_err(|error| Error::encoding(Format::Png, error))
}

fn write(document: &Document, options: &EncodeOptions) -> Result<Vec<u8>, EncodingError> {
    let first = &document.frames[0];
    let (size, pixel) = (first.raster.size(), first.raster.pixel_type());
    let kept = document.metadata.keep(options.metadata, Format::Png, size);
    let mut info = png::Info::with_size(size.width, size.height);
    info.bit_depth = if pixel.depth == Depth::U16 {
        BitDepth::Sixteen
    } else {
        BitDepth::Eight
    };
    info.color_type = match pixel.channels {
        Channels::Gray => ColorType::Grayscale,
        Channels::GrayAlpha => ColorType::GrayscaleAlpha,
        Channels::Rgb => ColorType::Rgb,
        Channels::Rgba => ColorType::Rgba,
    };
    let chunks = &document.metadata.png_color;
    let chunks_hold = options.metadata != MetadataPolicy::None
        && first.profile
            == (chunks.profile()).and_then(|said| said.for_color(pixel.channels.has_color()));
    let profile = first.profile.as_ref().filter(|_| !chunks_hold);
    info.icc_profile = profile.map(|profile| profile.bytes().into());
    info.exif_metadata = kept.exif.write().map(Into::into);
    info.pixel_dims = kept.density.map(|dpi| {
        let [xppu, yppu] = [dpi.x, dpi.y].map(|dpi| (dpi / Density::METRE).round() as u32);
        png::PixelDimensions {
            xppu,
            yppu,
            unit: png::Unit::Meter,
        }
    });

    let mut file = Vec::new();
    let mut encoder = png::Encoder::with_info(&mut file, info)?;
    let (compression, filter) = match Method::choose(options.compression, &first.raster) {
        None => (DeflateCompression::NoCompression, Filter::NoFilter),
        Some(Method::FixedTable) => (DeflateCompression::FdeflateUltraFast, Filter::Adaptive),
        Some(Method::Search { level }) => (DeflateCompression::Level(level), Filter::Adaptive),
    };
    encoder.set_deflate_compression(compression);
    encoder.set_filter(filter);
    let animated = document.frames.len() > 1;
    if animated {
        encoder.set_animated(document.frames.len() as u32, document.loops.plays())?;
    }
    let mut writer = encoder.write_header()?;
    if chunks_hold {
        for (name, data) in chunks.iter() {
            writer.write_chunk(ChunkType(*name), data)?;
        }
    }
    write_texts(&mut writer, &kept)?;
    for ((area, mut patch), frame) in canvas::patches(&document.frames).zip(&document.frames) {
        if animated {
            let (numerator, denominator) = as_fraction(frame.delay());
            writer.set_frame_delay(numerator, denominator)?;
            writer.reset_frame_position()?;
            writer.set_frame_dimension(area.size.width, area.size.height)?;
            writer.set_frame_position(area.left, area.top)?;
        }
        if pixel.depth == Depth::U16 {
            pixels::swap_big_endian(patch.to_mut());
        }
        writer.write_image_data(patch.bytes())?;
    }
    writer.finish()?;
    Ok(file)
}

fn write_texts(writer: &mut png::Writer<&mut Vec<u8>>, kept: &Kept) -> Result<(), EncodingError> {
    for text in &kept.texts {
        if text.text.is_ascii() && !text.text.contains('\0') {
            writer.write_text_chunk(&png::text_metadata::TEXtChunk::new(
                &text.keyword,
                &text.text,
            ))?;
        } else {
            writer.write_text_chunk(&ITXtChunk::new(&text.keyword, text.text.replace('\0', "")))?;
        }
    }
    if let Some(xmp) = &kept.xmp {
        writer.write_text_chunk(&ITXtChunk::new(XMP_KEYWORD, metadata::wrap_xmp(xmp)))?;
    }
    if !kept.iptc.is_empty() {
        let text = to_raw_profile("IPTC profile", &metadata::iptc_to_photoshop(&kept.iptc));
        writer.write_text_chunk(&png::text_metadata::ZTXtChunk::new(
            format!("{RAW_PROFILE}iptc"),
            text,
        ))?;
    }
    Ok(())
}

/// `delay` in seconds, as the finest fraction that fits. Thirtieths of a millisecond hold the
/// usual frame rates exactly.
fn as_fraction(delay: Duration) -> (u16, u16) {
    let fraction = |per_second: u16| {
        let ticks = (delay.as_secs_f64() * f64::from(per_second)).round();
        (ticks <= f64::from(u16::MAX)).then_some((ticks as u16, per_second))
    };
    let whole_milliseconds = delay.subsec_nanos().is_multiple_of(1_000_000);
    [30_000, 1000, 100, 1]
        .into_iter()
        .skip(whole_milliseconds.into())
        .find_map(fraction)
        .unwrap_or((u16::MAX, 1))
}
