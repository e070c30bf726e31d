//! `--linear`.

use warpix_gpu::linear::apply_curves;
use warpix_kernel::lanes::LANES_ON;
use warpix_runtime::Items;

use super::depth::with_depth;
use super::{Context, Filter, Result};
use crate::frame::Frame;
use crate::raster::Depth;

/// Whether resampling is in linear light. Copying the nearest pixel is the same in any.
pub(super) fn is_linear(context: &Context) -> bool {
    context.settings.linear && context.settings.filter != Filter::Nearest
}

/// What `resample` makes of `frame`: in linear light, and in floats, if the settings ask for that.
pub(super) fn in_chosen_light(
    context: &mut Context,
    frame: &Frame,
    resample: impl FnOnce(&mut Context, &Frame) -> Result<Frame>,
) -> Result<Frame> {
    if !is_linear(context) {
        return resample(context, frame);
    }
    let linear = through_curves(context, &with_depth(frame, Depth::F32)?, 0)?;
    let resampled = resample(context, &linear)?;
    with_depth(
        &through_curves(context, &resampled, 3)?,
        frame.pixel_type().depth,
    )
}

/// `first` counts the tables of [`cubic_curves`](super::color_space::ColorSpace::cubic_curves).
fn through_curves(context: &mut Context, frame: &Frame, first: u32) -> Result<Frame> {
    let tables = context.table(context.color_space(), |stream, space| {
        Ok(stream.upload(&space.cubic_curves())?)
    })?;
    let (stream, size) = (frame.stream(), frame.size());
    let mut out = Frame::new(stream, size, frame.pixel_type())?;
    let grid = Items::new_2d(size.width.div_ceil(4 * stream.pick(LANES_ON)), size.height);
    stream.launch(
        grid,
        apply_curves(frame.image(), tables.view(), first, out.view_mut()),
    )?;
    Ok(out)
}
