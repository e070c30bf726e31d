//! GIF.

use std::{borrow::Cow, ops::Range, time::Duration};

use gif::{ColorOutput, DecodingError, DisposalMethod, EncodingError, Repeat};

use super::{
    Compression, Document, EncodeOptions, Error, Format, Frame, Header, Loops, Metadata, Profile,
    Result,
    canvas::{self, Area, Blend, Canvas, Disposal},
    memory, metadata,
};
use crate::{
    pixels,
    raster::{Channels, Depth, PixelType, Raster, Size},
};

const RGBA: PixelType = PixelType::new(Channels::Rgba, Depth::U8);

fn failed(error: DecodingError) -> Error {
    match error {
        DecodingError::Io(_) | DecodingError::UnexpectedEof => Error::Truncated(Format::Gif),
        error => Error::damaged(Format::Gif, error),
    }
}

fn open(bytes: &[u8], headers_only: bool) -> Result<gif::Decoder<&[u8]>> {
    let mut options = gif::DecodeOptions::new();
    options.set_color_output(ColorOutput::Indexed);
    options.set_memory_limit(gif::MemoryLimit::Unlimited);
    options.skip_frame_decoding(headers_only);
    options.read_info(bytes).map_err(failed)
}

fn area(frame: &gif::Frame) -> Area {
    Area {
        left: frame.left.into(),
        top: frame.top.into(),
        size: Size::new(frame.width.into(), frame.height.into()),
    }
}

pub(super) fn probe(bytes: &[u8]) -> Result<Header> {
    let mut decoder = open(bytes, true)?;
    let mut size = Size::new(decoder.width().into(), decoder.height().into());
    let (mut frames, mut pixels, mut alpha, mut uncovered) = (0, 0, false, true);
    while let Some(frame) = decoder.next_frame_info().map_err(failed)? {
        let area = area(frame);
        if frames == 0 {
            // Like browsers, make room for a first frame that overhangs.
            size = Size::new(
                size.width.max(area.left + area.size.width),
                size.height.max(area.top + area.size.height),
            );
        }
        let covers =
            frame.transparent.is_none() && (area.left, area.top, area.size) == (0, 0, size);
        alpha |= uncovered && !covers;
        uncovered = frame.dispose == DisposalMethod::Background
            || uncovered && frame.dispose == DisposalMethod::Previous;
        frames += 1;
        pixels += size.area().max(area.size.area());
    }
    let profile = decoder
        .icc_profile()
        .and_then(|icc| Profile::embedded(icc.to_vec()));
    let pixel = PixelType::new(Channels::new(true, alpha), Depth::U8);
    Ok(Header {
        frames,
        pixels,
        profile,
        ..Header::still(Format::Gif, size, pixel)
    })
}

pub(super) fn decode(bytes: &[u8], header: &Header, wanted: Range<usize>) -> Result<Document> {
    let mut decoder = open(bytes, false)?;
    let shared_palette = decoder.global_palette().unwrap_or_default().to_vec();
    let mut canvas = Canvas::new(header.size, RGBA)?;
    let mut frames = Vec::new();
    for index in 0..wanted.end {
        let patch = decoder
            .read_next_frame()
            .map_err(failed)?
            .ok_or(Error::Truncated(Format::Gif))?;
        let disposal = match patch.dispose {
            DisposalMethod::Any | DisposalMethod::Keep => Disposal::Keep,
            DisposalMethod::Background => Disposal::Clear,
            DisposalMethod::Previous => Disposal::Restore,
        };
        // The first frame keeps the colours of its clear pixels.
        let blend = if index == 0 {
            Blend::Replace
        } else {
            Blend::Over
        };
        let raster = if header.frames == 1 && area(patch).size == header.size {
            paint(patch, &shared_palette, header.pixel)?
        } else {
            // A frame with no pixels shows the canvas as it is.
            let pixels = (area(patch).size.area() > 0)
                .then(|| paint(patch, &shared_palette, RGBA))
                .transpose()?;
            let pixels = pixels.as_ref().map_or(&[][..], Raster::bytes);
            canvas.show(pixels, area(patch), blend, disposal)?
        };
        if wanted.contains(&index) {
            let duration =
                (header.frames > 1).then(|| Duration::from_millis(10) * patch.delay.into());
            frames.push(Frame {
                duration,
                ..header.frame(pixels::with_channels(raster, header.pixel.channels))
            });
        }
    }
    // GIF counts the plays after the first.
    let loops = match decoder.repeat() {
        Repeat::Infinite => Loops::Forever,
        Repeat::Finite(repeats) => Loops::from_plays(u32::from(repeats) + 1),
    };
    let xmp = decoder
        .xmp_metadata()
        .map(<[u8]>::to_vec)
        .into_iter()
        .collect();
    Ok(Document {
        frames,
        loops,
        metadata: Metadata {
            xmp,
            ..Metadata::default()
        },
    })
}

/// The colours of `patch`, in 8-bit RGB or RGBA. An index beyond the palette is clear.
fn paint(patch: &gif::Frame, shared_palette: &[u8], pixel: PixelType) -> Result<Raster> {
    fn look_up<const N: usize>(indices: &[u8], colors: &[[u8; 4]; 256], out: &mut [u8]) {
        for (out, &index) in out.as_chunks_mut::<N>().0.iter_mut().zip(indices) {
            out.copy_from_slice(&colors[usize::from(index)][..N]);
        }
    }
    let palette = patch.palette.as_deref().unwrap_or(shared_palette);
    let mut colors = [[0; 4]; 256];
    for (index, &[red, green, blue]) in (0..=u8::MAX).zip(palette.as_chunks().0) {
        let alpha = if patch.transparent == Some(index) {
            0
        } else {
            u8::MAX
        };
        colors[usize::from(index)] = [red, green, blue, alpha];
    }
    let mut raster = memory::allocate(area(patch).size, pixel)?;
    match pixel.channels {
        Channels::Rgba => look_up::<4>(&patch.buffer, &colors, raster.bytes_mut()),
        _ => look_up::<3>(&patch.buffer, &colors, raster.bytes_mut()),
    }
    Ok(raster)
}

pub(super) fn encode(document: &Document, options: &EncodeOptions) -> Result<Vec<u8>> {
    write(document, options).map_err(|error| Error::encoding(Format::Gif, error))
}

fn write(document: &Document, options: &EncodeOptions) -> Result<Vec<u8>, EncodingError> {
    let frames = &document.frames;
    let size = frames[0].raster.size();
    let mut encoder = gif::Encoder::new(Vec::new(), size.width as u16, size.height as u16, &[])?;
    if frames.len() > 1 {
        encoder.set_repeat(match document.loops {
            Loops::Forever => Repeat::Infinite,
            Loops::Times(plays) => Repeat::Finite((plays.get() - 1).try_into().unwrap_or(u16::MAX)),
        })?;
    }
    if let Some(xmp) = document
        .metadata
        .keep(options.metadata, Format::Gif, size)
        .xmp
    {
        // XMP isn't cut into blocks. The ramp after it leads a reader that takes it for some to its end.
        let file = encoder.get_mut();
        file.extend(
            [
                b"\x21\xFF\x0BXMP DataXMP",
                metadata::wrap_xmp(&xmp).as_bytes(),
                &[1],
            ]
            .concat(),
        );
        file.extend((0..=u8::MAX).rev().chain([0]));
    }
    // A patch can't make a pixel clear again, so frames with clear pixels are written whole.
    let has_clear = |frame: &Frame| {
        frame.raster.pixel_type() == RGBA && frame.raster.bytes().as_chunks().0.iter().any(is_clear)
    };
    let (dispose, patches): (_, Box<dyn Iterator<Item = _>>) = if frames.iter().any(has_clear) {
        (
            DisposalMethod::Background,
            Box::new(
                frames
                    .iter()
                    .map(|frame| (Area::all(size), Cow::Borrowed(&frame.raster))),
            ),
        )
    } else {
        (DisposalMethod::Keep, Box::new(canvas::patches(frames)))
    };
    for ((area, patch), delay) in patches.zip(delays(frames)) {
        let (left, top) = (area.left as u16, area.top as u16);
        encoder.write_frame(&gif::Frame {
            delay,
            dispose,
            left,
            top,
            ..quantize(&patch, options.compression)
        })?;
    }
    encoder.into_inner()
}

/// Each frame's delay in hundredths of a second. Browsers show one hundredth as ten, so a longer
/// delay is never rounded down to it.
fn delays(frames: &[Frame]) -> impl Iterator<Item = u16> {
    let delay = |(ticks, frame): (u32, &Frame)| match ticks {
        _ if frames.len() == 1 => 0,
        ..2 if frame.delay() > Duration::from_millis(10) => 2,
        _ => ticks.try_into().unwrap_or(u16::MAX),
    };
    canvas::ticks(frames, 100).zip(frames).map(delay)
}

/// A GIF's pixels are clear or opaque, with nothing between.
fn is_clear(&[.., alpha]: &[u8; 4]) -> bool {
    alpha < 128
}

/// Picks a palette: the picture's own colours, if it has at most 256.
fn quantize(raster: &Raster, compression: Compression) -> gif::Frame<'static> {
    let size = raster.size();
    let mut rgba = pixels::copy_with_channels(raster, Channels::Rgba);
    for pixel in rgba.bytes_mut().as_chunks_mut().0 {
        pixel[3] = if is_clear(pixel) { 0 } else { u8::MAX };
    }
    // The palette learns from one pixel in this many, and needs some tens of thousands.
    let step = if compression == Compression::Best {
        1
    } else {
        (size.area() / 30_000).clamp(1, 30)
    };
    gif::Frame::from_rgba_speed(
        size.width as u16,
        size.height as u16,
        rgba.bytes_mut(),
        step as i32,
    )
}
