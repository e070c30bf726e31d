//! The background of operations that add area.

use warpix_gpu::border::{self, PATTERN_QUADS, Place};
use warpix_kernel::Quad;
use warpix_kernel::lanes::LANES_ON;
use warpix_runtime::Items;

use super::channels::with_channels;
use super::surface::source_in_place;
use super::{Context, Result};
use crate::frame::Frame;
use crate::raster::{Channels, Depth, Size};

/// The background's red, green, blue and alpha, and `frame` with any channels that it needs to show them.
pub(super) fn with_background(context: &Context, frame: &Frame) -> Result<(Frame, [f32; 4])> {
    let own = frame.pixel_type().channels;
    let color @ [red, green, blue, alpha] = context.background(own)?;
    let needed = Channels::new(
        own.has_color() || red != green || green != blue,
        own.has_alpha() || alpha < 1.0,
    );
    let frame = if needed == own {
        frame.share()?
    } else {
        with_channels(frame, needed)?
    };
    Ok((frame, color))
}

/// `frame` on a background of `size`, which holds it, placed by the context's gravity.
pub(super) fn extend(context: &mut Context, frame: &Frame, size: Size) -> Result<Frame> {
    let (frame, color) = with_background(context, frame)?;
    let (stream, pixel) = (frame.stream(), frame.pixel_type());
    let pattern = context.table((color, pixel), |stream, _| {
        let kept = [
            true,
            pixel.channels.has_color(),
            pixel.channels.has_color(),
            pixel.channels.has_alpha(),
        ];
        let samples = color.into_iter().zip(kept).filter(|&(_, kept)| kept);
        let bytes = samples.flat_map(|(sample, _)| match pixel.depth {
            Depth::U8 => vec![(sample * 255.0).round() as u8],
            Depth::U16 => ((sample * 65535.0).round() as u16).to_ne_bytes().into(),
            Depth::F32 => sample.to_ne_bytes().into(),
        });
        let bytes: Vec<u8> = bytes
            .cycle()
            .take(PATTERN_QUADS * size_of::<Quad>())
            .collect();
        let quads: [[u32; 4]; PATTERN_QUADS] = bytemuck::pod_read_unaligned(&bytes);
        Ok(stream.upload(&quads.map(Quad))?)
    })?;

    let mut out = Frame::new(stream, size, pixel)?;
    let (source, in_bytes) = (source_in_place(&frame), |x: u32| {
        (x * pixel.bytes() as u32) as i32
    });
    let [left, top] = context
        .settings
        .gravity
        .place(frame.size(), size, 0)
        .map(|at| at as u32);
    let place = Place {
        left: in_bytes(left),
        right: in_bytes(left + frame.size().width),
        top,
        shift: in_bytes(source.format.left) - in_bytes(left),
    };
    let across = (in_bytes(size.width) as u32).div_ceil(16 * stream.pick(LANES_ON));
    let kernel = border::extend(source.rows, place, pattern.view(), out.view_mut().cast());
    stream.launch(Items::new_2d(across, size.height), kernel)?;
    Ok(out)
}
