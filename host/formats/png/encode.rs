//! Writes a PNG, or an APNG.

use std::{borrow::Cow, time::Duration};

use png::{
    BitDepth, ColorType, EncodingError,
    chunk::{self, ChunkType},
    text_metadata::ITXtChunk,
};

use super::{
    chunks::{RAW_PROFILE, XMP_KEYWORD, to_raw_profile},
    pieces,
};
use crate::{
    formats::{
        Document, EncodeOptions, Error, Format, MetadataPolicy, Result,
        canvas::{self, Area},
        deflate::Method,
        metadata::{self, Density, Kept},
    },
    raster::{Channels, Depth, Raster},
};

const LIKELY_METADATA_BYTES: usize = 64 << 10;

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

    let method = Method::choose(options.compression, &first.raster);
    let compress = |(area, patch): (Area, Cow<Raster>)| (area, pieces::compress(&patch, method));
    let patches = Vec::from_iter(canvas::patches(&document.frames).map(compress));
    let parts = patches.iter().flat_map(|(_, parts)| parts);
    let mut file = Vec::with_capacity(
        parts.map(|part| part.len() + 64).sum::<usize>() + LIKELY_METADATA_BYTES,
    );
    let mut encoder = png::Encoder::with_info(&mut file, info)?;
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
    // An animation numbers its frames' headers, and the pixels of all but the first.
    let mut numbers = (0u32..).map(u32::to_be_bytes);
    let mut numbered = |data: &[u8]| [&numbers.next().unwrap_or_default(), data].concat();
    for (index, (area, parts)) in patches.into_iter().enumerate() {
        if animated {
            let header = frame_header(area, document.frames[index].delay());
            writer.write_chunk(chunk::fcTL, &numbered(&header))?;
        }
        for data in parts.iter().flat_map(|part| part.chunks(1 << 30)) {
            match index {
                0 => writer.write_chunk(chunk::IDAT, data),
                _ => writer.write_chunk(chunk::fdAT, &numbered(data)),
            }?;
        }
    }
    writer.finish()?;
    Ok(file)
}

/// The header of a frame that replaces `area`, and stays.
fn frame_header(area: Area, delay: Duration) -> Vec<u8> {
    let place = [area.size.width, area.size.height, area.left, area.top].map(u32::to_be_bytes);
    let delay = <[u16; 2]>::from(as_fraction(delay)).map(u16::to_be_bytes);
    [place.as_flattened(), delay.as_flattened(), &[0, 0]].concat()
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
