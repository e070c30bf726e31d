//! Frames as the arguments of kernels that take any pixel type.

use warpix_gpu::surface::{self, Format, Source, Target};

use crate::frame::Frame;
use crate::raster::Depth;

fn format(frame: &Frame) -> Format {
    let pixel = frame.pixel_type();
    let (depth, full) = match pixel.depth {
        Depth::U8 => (surface::Depth::U8, u8::MAX.into()),
        Depth::U16 => (surface::Depth::U16, u16::MAX.into()),
        Depth::F32 => (surface::Depth::F32, 1.0),
    };
    Format {
        left: 0,
        width: frame.size().width,
        channels: pixel.channels.count() as u32,
        depth,
        full,
        level: 1.0 / full,
        straight_alpha: pixel.channels.has_alpha(),
    }
}

/// The value of white in `frame`.
pub(super) fn full_scale(frame: &Frame) -> f64 {
    format(frame).full.into()
}

/// Whether `frame` is 8-bit with no alpha, which several operations have a faster way for.
pub(super) fn is_opaque_bytes(frame: &Frame) -> bool {
    frame.pixel_type().depth == Depth::U8 && !frame.pixel_type().channels.has_alpha()
}

pub(super) fn source(frame: &Frame) -> Source<'_> {
    Source {
        format: format(frame),
        rows: frame.view().cast(),
    }
}

/// As [`source`], for a kernel that heeds [`Format::left`], and so reads a crop where it is.
pub(super) fn source_in_place(frame: &Frame) -> Source<'_> {
    let (whole, [left, top]) = frame.uncropped();
    let rows = whole.view();
    Source {
        format: Format {
            left,
            ..format(frame)
        },
        rows: rows
            .window(0, top, rows.width(), frame.size().height)
            .cast(),
    }
}

pub(super) fn target(frame: &mut Frame) -> Target<'_> {
    Target {
        format: format(frame),
        rows: frame.view_mut().cast(),
    }
}

/// As [`source`], for floats between two launches, which are already premultiplied.
pub(super) fn raw_source(frame: &Frame) -> Source<'_> {
    let mut source = source(frame);
    source.format.straight_alpha = false;
    source
}

/// As [`target`], for floats between two launches, which stay premultiplied.
pub(super) fn raw_target(frame: &mut Frame) -> Target<'_> {
    let mut target = target(frame);
    target.format.straight_alpha = false;
    target
}
