//! `--depth`.

use std::sync::Arc;

use warpix_gpu::depth::{WIDENING_ROWS, convert};
use warpix_kernel::lanes::LANES_ON;
use warpix_runtime::Items;

use super::{Context, Operation, Resize, Result, Spec};
use crate::frame::Frame;
use crate::raster::Depth::{self, F32, U8, U16};
use crate::raster::{PixelType, Size};

pub(super) const DEPTH: Spec = Spec {
    flag: "depth",
    value_name: Some("8|16|32"),
    help: "Change the bits in a sample; 32 is float",
    parse: |text| {
        let depth = Depth::ALL
            .into_iter()
            .find(|depth| text.trim().parse() == Ok(8 * depth.bytes()));
        Ok(vec![Arc::new(ToDepth(
            depth.ok_or("expected 8, 16 or 32")?,
        ))])
    },
};

/// Scales samples to another type. Integers are rounded to nearest, and clipped.
#[derive(Clone, Copy, Debug)]
pub struct ToDepth(pub Depth);

impl Operation for ToDepth {
    fn output_type(&self, input: PixelType) -> PixelType {
        PixelType::new(input.channels, self.0)
    }

    fn as_depth(&self) -> Option<Depth> {
        Some(self.0)
    }

    fn apply(&self, _: &mut Context, frame: &Frame) -> Result<Frame> {
        with_depth(frame, self.0)
    }
}

/// A change of depth and then a resize, with no whole image of deep samples between them.
#[derive(Debug)]
pub(super) struct ResizeAtDepth(pub Depth, pub Resize);

impl Operation for ResizeAtDepth {
    fn output_size(&self, input: Size) -> Option<Size> {
        self.1.output_size(input)
    }

    fn output_type(&self, input: PixelType) -> PixelType {
        ToDepth(self.0).output_type(input)
    }

    fn nanoseconds_per_pixel(&self) -> f64 {
        ToDepth(self.0).nanoseconds_per_pixel() + self.1.nanoseconds_per_pixel()
    }

    fn apply(&self, context: &mut Context, frame: &Frame) -> Result<Frame> {
        self.1.apply_at_depth(context, frame, self.0)
    }
}

pub(super) fn with_depth(frame: &Frame, depth: Depth) -> Result<Frame> {
    let (stream, size, pixel) = (frame.stream(), frame.size(), frame.pixel_type());
    if pixel.depth == depth {
        return Ok(frame.share()?);
    }
    let mut converted = Frame::new(stream, size, PixelType::new(pixel.channels, depth))?;
    let lanes = (size.width * converted.pixel_type().bytes() as u32).div_ceil(16);
    let rows = if depth > pixel.depth {
        stream.pick(WIDENING_ROWS)
    } else {
        1
    };
    let down = size.height.div_ceil(rows);
    let grid = Items::new_2d(lanes.div_ceil(stream.pick(LANES_ON)), down);
    let (source, out) = (frame.view(), converted.view_mut());
    match (pixel.depth, depth) {
        (U8, U16) => stream.launch(grid, convert::<u8, u16>(source, out)),
        (U8, _) => stream.launch(grid, convert::<u8, f32>(source, out)),
        (U16, U8) => stream.launch(grid, convert::<u16, u8>(source, out)),
        (U16, _) => stream.launch(grid, convert::<u16, f32>(source, out)),
        (F32, U8) => stream.launch(grid, convert::<f32, u8>(source, out)),
        (F32, _) => stream.launch(grid, convert::<f32, u16>(source, out)),
    }?;
    Ok(converted)
}
