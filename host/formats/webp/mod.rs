//! WebP. The chunks are read and written here, and the pixels by libwebp, which is built in.
//! Lossless photographs, large lossless pictures and large [`alpha`] have an [`encoder`] of their own,
//! and large lossless files a decoder, in [`rows`].

mod alpha;
mod encoder;
mod libwebp;
mod riff;
mod rows;
mod unwritten;

use std::{borrow::Cow, ops::Range, time::Duration};

use encoder::Method;
use riff::{Chunk, u24};

use super::{
    Document, EncodeOptions, Error, Format, Frame, Header, Loops, Metadata, Profile, Result,
    canvas, memory,
    metadata::{self, Exif},
};
use crate::{
    pixels,
    raster::{Channels, Depth, PixelType, Raster, Size},
};

/// The bits of the `VP8X` chunk that say what a file has.
mod has {
    pub const ANIMATION: u8 = 0x02;
    pub const XMP: u8 = 0x04;
    pub const EXIF: u8 = 0x08;
    pub const ALPHA: u8 = 0x10;
    pub const PROFILE: u8 = 0x20;
}

pub(super) fn probe(bytes: &[u8]) -> Result<Header> {
    let chunks = riff::read(bytes)?;
    let (size, alpha) = match chunks.first() {
        Some(&Chunk {
            name: b"VP8X",
            data: &[flags, _, _, _, w0, w1, w2, h0, h1, h2, ..],
        }) => {
            let side = |low, middle, high| u32::from_le_bytes([low, middle, high, 0]) + 1;
            (
                Size::new(side(w0, w1, w2), side(h0, h1, h2)),
                flags & has::ALPHA != 0,
            )
        }
        _ => libwebp::features(bytes)?,
    };
    let frames = chunks
        .iter()
        .filter(|chunk| chunk.name == b"ANMF")
        .count()
        .max(1);
    let pixel = PixelType::new(Channels::new(true, alpha), Depth::U8);
    Ok(Header {
        orientation: exif(&chunks).orientation(),
        profile: riff::find(&chunks, b"ICCP").and_then(|icc| Profile::embedded(icc.to_vec())),
        ..Header::still(Format::WebP, size, pixel).with_frames(frames as u32)
    })
}

fn exif(chunks: &[Chunk]) -> Exif {
    riff::find(chunks, b"EXIF")
        .map(Exif::read)
        .unwrap_or_default()
}

pub(super) fn decode(bytes: &[u8], header: &Header, wanted: Range<usize>) -> Result<Document> {
    let chunks = riff::read(bytes)?;
    unwritten::check(&chunks)?;
    let xmp = riff::find(&chunks, b"XMP ")
        .map(<[u8]>::to_vec)
        .into_iter()
        .collect();
    let metadata = Metadata {
        exif: exif(&chunks),
        xmp,
        ..Metadata::default()
    };
    let Some(&[_, _, _, _, low, high, ..]) = riff::find(&chunks, b"ANIM") else {
        let raster = decode_still(bytes, &chunks, header)?;
        return Ok(Document::still(header.frame(raster), metadata));
    };
    let mut animation = libwebp::Animation::new(bytes, header.size)?;
    let (mut frames, mut start) = (Vec::new(), Duration::ZERO);
    for index in 0..wanted.end {
        let (raster, end) = animation.next_frame()?;
        if wanted.contains(&index) {
            let raster = pixels::with_channels(raster, header.pixel.channels);
            frames.push(Frame {
                duration: Some(end.saturating_sub(start)),
                ..header.frame(raster)
            });
        }
        start = end;
    }
    Ok(Document {
        frames,
        loops: Loops::from_plays(u16::from_le_bytes([low, high]).into()),
        metadata,
    })
}

fn decode_still(file: &[u8], chunks: &[Chunk], header: &Header) -> Result<Raster> {
    let (size, channels) = (header.size, header.pixel.channels);
    let mut raster = memory::allocate(size, header.pixel)?;
    let out = raster.bytes_mut();
    let in_rows = (chunks.iter().find(|chunk| chunk.has_pixels()))
        .filter(|chunk| chunk.name == b"VP8L" && rows::suits(chunk.data, size))
        .and_then(|chunk| match channels.has_alpha() {
            true => rows::decode::<4>(chunk.data, size, out.as_chunks_mut().0),
            false => rows::decode::<3>(chunk.data, size, out.as_chunks_mut().0),
        });
    if in_rows.is_none() {
        libwebp::decode_into(file, size, channels, out)?;
    }
    Ok(raster)
}

/// Decodes a still file of `size`, such as a TIFF's tile, to 8-bit RGB or RGBA.
pub(super) fn decode_into(
    file: &[u8],
    size: Size,
    channels: Channels,
    out: &mut [u8],
) -> Result<()> {
    riff::read(file).map_or(Ok(()), |chunks| unwritten::check(&chunks))?;
    libwebp::decode_into(file, size, channels, out)
}

pub(super) fn encode(mut document: Document, options: &EncodeOptions) -> Result<Vec<u8>> {
    let first = &document.frames[0];
    let size = first.raster.size();
    let kept = document.metadata.keep(options.metadata, Format::WebP, size);
    let (exif, xmp) = (
        kept.exif.write(),
        kept.xmp.as_deref().map(metadata::wrap_xmp),
    );
    let animated = document.frames.len() > 1;
    let features = [
        (has::ANIMATION, animated),
        (has::XMP, xmp.is_some()),
        (has::EXIF, exif.is_some()),
        (has::ALPHA, first.raster.pixel_type().channels.has_alpha()),
        (has::PROFILE, first.profile.is_some()),
    ];
    let flags: u8 = features
        .iter()
        .filter(|(_, present)| *present)
        .map(|(bit, _)| bit)
        .sum();
    if flags & !has::ALPHA == 0 {
        return encode_still(Cow::Owned(document.frames.swap_remove(0).raster), options);
    }

    let mut body = Vec::new();
    riff::write(
        &mut body,
        b"VP8X",
        &[
            &[flags, 0, 0, 0],
            &u24(size.width - 1),
            &u24(size.height - 1),
        ],
    );
    if let Some(profile) = &first.profile {
        riff::write(&mut body, b"ICCP", &[profile.bytes()]);
    }
    if animated {
        write_animation(&mut body, &document, options)?;
    } else {
        let raster = Cow::Owned(document.frames.swap_remove(0).raster);
        body.extend(pixel_chunks(&encode_still(raster, options)?)?);
    }
    for (name, block) in [(b"EXIF", exif), (b"XMP ", xmp.map(String::into_bytes))] {
        block.inspect(|block| riff::write(&mut body, name, &[block]));
    }
    if u32::try_from(body.len() + 16).is_err() {
        return Err(Error::encoding(
            Format::WebP,
            "the file would be over 4 GiB",
        ));
    }
    let mut file = Vec::new();
    riff::write(&mut file, b"RIFF", &[b"WEBP", &body]);
    Ok(file)
}

/// About the most memory that writing a lossless picture of `area` pixels takes for each.
pub(crate) fn lossless_webp_bytes_per_pixel(area: u64) -> u64 {
    if area < encoder::LARGE { 28 } else { 8 }
}

/// A file with no metadata, from 8-bit RGB or RGBA.
fn encode_still(raster: Cow<Raster>, options: &EncodeOptions) -> Result<Vec<u8>> {
    if options.lossless {
        let methods = Method::choose(&raster, options.compression);
        if !methods.is_empty() {
            return Ok(encoder::encode(&raster, &methods));
        }
    } else if let Some(alpha) = alpha::encode(&raster, options.compression) {
        return alpha::replace(&libwebp::encode_with_plain_alpha(raster, options)?, &alpha);
    }
    libwebp::encode(raster, options)
}

fn write_animation(out: &mut Vec<u8>, document: &Document, options: &EncodeOptions) -> Result<()> {
    const REPLACE_AND_KEEP: u8 = 0b10;
    let (clear, plays) = (
        [0; 4],
        u16::try_from(document.loops.plays()).unwrap_or(u16::MAX),
    );
    riff::write(out, b"ANIM", &[&clear, &plays.to_le_bytes()]);
    let delays = canvas::ticks(&document.frames, 1000);
    for ((area, patch), delay) in canvas::patches(&document.frames).zip(delays) {
        let numbers = [
            area.left / 2,
            area.top / 2,
            area.size.width - 1,
            area.size.height - 1,
            delay,
        ]
        .map(u24);
        let pixels = pixel_chunks(&encode_still(patch, options)?)?;
        riff::write(
            out,
            b"ANMF",
            &[numbers.as_flattened(), &[REPLACE_AND_KEEP], &pixels],
        );
    }
    Ok(())
}

/// The chunks of a still file that hold its pixels.
fn pixel_chunks(file: &[u8]) -> Result<Vec<u8>> {
    let mut out = Vec::with_capacity(file.len());
    for chunk in riff::read(file)?
        .iter()
        .filter(|chunk| chunk.name != b"VP8X")
    {
        riff::write(&mut out, chunk.name, &[chunk.data]);
    }
    Ok(out)
}
