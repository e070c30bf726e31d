//! Resampling: which kernel takes a job, and the tables for it.

mod filter;
mod fixed;
mod float;
mod gaussian;
mod windows;

pub use filter::Filter;
pub(super) use gaussian::Gaussian;
use warpix_gpu::resample::nearest;
use warpix_runtime::Items;

use self::windows::{Blurring, Part, Scaling};
use super::linear::in_chosen_light;
use super::{Context, Result};
use crate::frame::Frame;
use crate::raster::{Depth, Size};

/// Past this radius, a tile of the fixed-point kernel is nearly all halo.
const WIDEST_BLUR: u32 = 96;

/// `frame` scaled to `scaled` with the context's filter, of which only `kept` is made, placed by gravity.
pub(super) fn resample(
    context: &mut Context,
    frame: &Frame,
    scaled: Size,
    kept: Size,
) -> Result<Frame> {
    let corner = context
        .settings
        .gravity
        .place(kept, scaled, 0)
        .map(|at| at as u32);
    if scaled == frame.size() {
        return Ok(frame.crop(corner, kept)?);
    }
    in_chosen_light(context, frame, |context, frame| {
        scale(context, frame, parts(corner, kept, scaled))
    })
}

/// The columns and the rows of a rectangle within `whole`.
fn parts([x, y]: [u32; 2], size: Size, whole: Size) -> [Part; 2] {
    [
        Part {
            start: x,
            len: size.width,
            whole: whole.width,
        },
        Part {
            start: y,
            len: size.height,
            whole: whole.height,
        },
    ]
}

fn scale(context: &mut Context, frame: &Frame, to: [Part; 2]) -> Result<Frame> {
    let (filter, pixel, (whole, corner)) = (
        context.settings.filter,
        frame.pixel_type(),
        frame.uncropped(),
    );
    let from = parts(corner, frame.size(), whole.size());
    let axes = |to: [Part; 2]| {
        [0, 1].map(|axis| Scaling {
            filter,
            from: from[axis],
            to: to[axis],
        })
    };
    let suits = |to| filter != Filter::Nearest && fixed::suits(pixel, axes(to));

    // At ratios too large for the fast kernel's tiles, it can still do nearly all of the work alone.
    let down = [Part::all(from[0].len), to[1]];
    if !suits(to) && suits(down) && to[1].whole < from[1].len {
        let short = scale(context, frame, down)?;
        return scale(context, &short, [to[0], Part::all(to[1].len)]);
    }
    let mut out = Frame::new(frame.stream(), Size::new(to[0].len, to[1].len), pixel)?;
    if filter == Filter::Nearest {
        copy_nearest(context, whole, axes(to), &mut out)?;
    } else if suits(to) {
        fixed::launch(context, whole, axes(to), &mut out)?;
    } else {
        float::launch(context, whole, axes(to), &mut out)?;
    }
    Ok(out)
}

/// `frame` blurred by the fixed-point kernel, if that takes it.
pub(super) fn blur_bytes(
    context: &mut Context,
    frame: &Frame,
    gaussian: Gaussian,
) -> Result<Option<Frame>> {
    let (size, pixel) = (frame.size(), frame.pixel_type());
    let axes = [size.width, size.height].map(|len| Blurring { gaussian, len });
    if gaussian.radius() > WIDEST_BLUR || !fixed::suits(pixel, axes) {
        return Ok(None);
    }
    let mut out = Frame::new(frame.stream(), size, pixel)?;
    fixed::launch(context, frame, axes, &mut out)?;
    Ok(Some(out))
}

fn copy_nearest(
    context: &mut Context,
    frame: &Frame,
    axes: [Scaling; 2],
    out: &mut Frame,
) -> Result<()> {
    let [xs, ys] =
        axes.map(|axis| context.table(axis, |stream, axis| Ok(stream.upload(&axis.nearest())?)));
    let (xs, ys, stream, pixel) = (xs?, ys?, frame.stream(), frame.pixel_type());
    let (grid, units) = (
        Items::new_2d(xs.len(), ys.len()),
        pixel.channels.count() as u32,
    );
    let (source, xs, ys, out) = (frame.view(), xs.view(), ys.view(), out.view_mut());
    Ok(match pixel.depth {
        Depth::U8 => stream.launch(grid, nearest::resample::<u8>(source, xs, ys, units, out)),
        Depth::U16 => stream.launch(grid, nearest::resample::<u16>(source, xs, ys, units, out)),
        Depth::F32 => stream.launch(grid, nearest::resample::<u32>(source, xs, ys, units, out)),
    }?)
}
