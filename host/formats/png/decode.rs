//! Reads PNG's pixels, and puts the frames of an APNG together.

use std::{io::Cursor, ops::Range, time::Duration};

use png::{BitDepth, BlendOp, ColorType, DecodingError, DisposeOp, FrameControl, Transformations};

use super::chunks::Ancillary;
use crate::{
    formats::{
        Document, Error, Format, Frame, Header, Loops, Result,
        canvas::{Area, Blend, Canvas, Disposal},
        memory,
    },
    pixels,
    raster::{Channels, Depth, PixelType, Raster, Size},
};

type Reader<'a> = png::Reader<Cursor<&'a [u8]>>;

fn failed(error: DecodingError) -> Error {
    match error {
        DecodingError::IoError(_) => Error::Truncated(Format::Png),
        error => Error::damaged(Format::Png, error),
    }
}

/// Reads up to the pixels, with palettes, short samples and a transparent colour set to expand.
fn open(bytes: &[u8]) -> Result<Reader<'_>> {
    let mut decoder =
        png::Decoder::new_with_limits(Cursor::new(bytes), png::Limits { bytes: usize::MAX });
    decoder.set_transformations(Transformations::EXPAND);
    decoder.set_ignore_text_chunk(true);
    decoder.set_ignore_iccp_chunk(true);
    decoder.read_info().map_err(failed)
}

pub fn probe(bytes: &[u8]) -> Result<Header> {
    let reader = open(bytes)?;
    let info = reader.info();
    let (color, bits) = reader.output_color_type();
    let channels = match color {
        ColorType::Grayscale => Channels::Gray,
        ColorType::GrayscaleAlpha => Channels::GrayAlpha,
        ColorType::Rgb | ColorType::Indexed => Channels::Rgb,
        ColorType::Rgba => Channels::Rgba,
    };
    let pixel = PixelType::new(
        channels,
        if bits == BitDepth::Sixteen {
            Depth::U16
        } else {
            Depth::U8
        },
    );
    // A file that is cut short is refused when it is decoded, after the limit on its size.
    let Ancillary {
        metadata, profile, ..
    } = Ancillary::read(bytes).unwrap_or_default();
    let still = Header::still(Format::Png, Size::new(info.width, info.height), pixel);
    let frames = info
        .animation_control
        .map_or(1, |animation| animation.num_frames);
    Ok(Header {
        orientation: metadata.orientation(),
        profile,
        ..still.with_frames(frames)
    })
}

pub fn decode(bytes: &[u8], header: &Header, wanted: Range<usize>) -> Result<Document> {
    let metadata = Ancillary::read(bytes)?.metadata;
    let header = &Header {
        profile: header
            .profile
            .clone()
            .or_else(|| metadata.png_color.profile()),
        ..*header
    };
    let mut reader = open(bytes)?;
    let mut patch = memory::allocate(header.size, header.pixel)?;
    let Some(animation) = reader.info().animation_control else {
        read_patch(&mut reader, &mut patch)?;
        reader.finish().map_err(failed)?;
        return Ok(Document::still(header.frame(patch), metadata));
    };
    if reader.info().frame_control.is_none() {
        // This picture is only for viewers that don't animate.
        read_patch(&mut reader, &mut patch)?;
    }
    let mut canvas = Canvas::new(header.size, header.pixel)?;
    let mut frames = Vec::new();
    for index in 0..wanted.end {
        read_patch(&mut reader, &mut patch)?;
        let control = reader
            .info()
            .frame_control
            .ok_or(Error::damaged(Format::Png, "a frame has no header"))?;
        let raster = show(&mut canvas, &patch, &control)?;
        if wanted.contains(&index) {
            let per_second = if control.delay_den == 0 {
                100
            } else {
                control.delay_den
            };
            let duration = Some(Duration::from_secs(control.delay_num.into()) / per_second.into());
            frames.push(Frame {
                duration,
                ..header.frame(raster)
            });
        }
    }
    Ok(Document {
        frames,
        loops: Loops::from_plays(animation.num_plays),
        metadata,
    })
}

/// Reads the next image into the start of `patch`.
fn read_patch(reader: &mut Reader, patch: &mut Raster) -> Result<()> {
    reader.next_frame(patch.bytes_mut()).map_err(failed)?;
    pixels::swap_big_endian(patch);
    Ok(())
}

fn show(canvas: &mut Canvas, patch: &Raster, control: &FrameControl) -> Result<Raster> {
    let area = Area {
        left: control.x_offset,
        top: control.y_offset,
        size: Size::new(control.width, control.height),
    };
    let blend = match control.blend_op {
        BlendOp::Source => Blend::Replace,
        BlendOp::Over => Blend::Over,
    };
    let disposal = match control.dispose_op {
        DisposeOp::None => Disposal::Keep,
        DisposeOp::Background => Disposal::Clear,
        DisposeOp::Previous => Disposal::Restore,
    };
    canvas.show(patch.bytes(), area, blend, disposal)
}
