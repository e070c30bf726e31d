//! Grey to colour and back, by copying samples.

use warpix_gpu::channels::{Selection, select};
use warpix_runtime::Items;

use super::Result;
use super::dispatch::with_sample;
use crate::frame::Frame;
use crate::raster::{Channels, PixelType};

/// `frame` with or without colour. Dropping colour keeps green, so it suits pixels that are grey.
pub(super) fn with_color(frame: &Frame, color: bool) -> Result<Frame> {
    let (
        size,
        PixelType {
            channels: from,
            depth,
        },
    ) = (frame.size(), frame.pixel_type());
    let to = Channels::new(color, from.has_alpha());
    let sources = match (from.has_color(), color) {
        (true, false) => [1, 3, 0, 0],
        (false, true) => [0, 0, 0, 1],
        _ => [0, 1, 2, 3],
    };
    let selection = Selection {
        from: from.count() as u32,
        to: to.count() as u32,
        sources,
    };
    let mut out = Frame::new(frame.stream(), size, PixelType::new(to, depth))?;
    let grid = Items::new_2d(size.width, size.height);
    with_sample!(depth, S => frame.stream().launch(grid, select::<S>(frame.view(), selection, out.view_mut())))?;
    Ok(out)
}
