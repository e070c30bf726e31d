//! Tables and launches for the kernels that change RGB or RGBA pixels in linear light.

use std::sync::Arc;

use warpix_gpu::pixelwise::GROUPS;
use warpix_gpu::recolor::{self, Formula, LightMap, Mix};
use warpix_gpu::sample::Sample;
use warpix_runtime::Blocks;

use super::color_space::ColorSpace;
use super::dispatch::with_const;
use super::{Context, Result};
use crate::frame::Frame;
use crate::raster::Depth;

/// The spaces whose curves the source's samples are in, and the result's.
type Spaces = [Arc<ColorSpace>; 2];

/// `frame` has 8 or 16 bits.
pub(super) fn recolor_integers<M: LightMap>(
    context: &mut Context,
    frame: &Frame,
    map: M,
    spaces: Spaces,
) -> Result<Frame> {
    if frame.pixel_type().depth == Depth::U16 {
        return recolor_deep::<M, u16>(context, frame, map, spaces);
    }
    let curves = context.table(spaces, |stream, [from, to]| {
        Ok(stream.upload(&from.byte_curves(to))?)
    })?;
    let mut out = Frame::new(frame.stream(), frame.size(), frame.pixel_type())?;
    with_const!(frame.pixel_type().channels.count(), C in [3, 4] => {
        let kernel = recolor::recolor_bytes::<M, C>(frame.view(), map, curves.view(), out.view_mut());
        frame.stream().launch(grid(frame), kernel)
    })?;
    Ok(out)
}

/// `frame` has samples of `S`.
pub(super) fn recolor_deep<M: LightMap, S: Sample>(
    context: &mut Context,
    frame: &Frame,
    map: M,
    spaces: Spaces,
) -> Result<Frame> {
    let curves = context.table(spaces, |stream, [from, to]| {
        Ok(stream.upload(&from.cubic_curves(to))?)
    })?;
    let mut out = Frame::new(frame.stream(), frame.size(), frame.pixel_type())?;
    with_const!(frame.pixel_type().channels.count(), C in [3, 4] => {
        let kernel = recolor::recolor_deep::<M, S, C>(frame.view(), map, curves.view(), out.view_mut());
        frame.stream().launch(grid(frame), kernel)
    })?;
    Ok(out)
}

/// `frame` has floats, which are not clipped.
pub(super) fn remix_floats(
    frame: &Frame,
    mix: Mix,
    [from, to]: [[Formula; 3]; 2],
) -> Result<Frame> {
    let mut out = Frame::new(frame.stream(), frame.size(), frame.pixel_type())?;
    with_const!(frame.pixel_type().channels.count(), C in [3, 4] => {
        let kernel = recolor::remix_floats::<C>(frame.view(), from, mix, to, out.view_mut());
        frame.stream().launch(grid(frame), kernel)
    })?;
    Ok(out)
}

fn grid(frame: &Frame) -> Blocks {
    let (rows, channels) = (frame.view(), frame.pixel_type().channels.count() as u64);
    let groups = u64::from(rows.width()) / (16 * channels) * u64::from(rows.height());
    Blocks::new(groups.div_ceil(GROUPS.into()) as u32)
}
