//! Resampling: which kernel takes a job, and the tables for it.

mod deepening;
mod filter;
mod fixed;
mod float;
mod gaussian;
mod line;
mod table;
mod windows;

pub(super) use deepening::resample_at_depth;
pub use filter::Filter;
use warpix_gpu::resample::float::Sharpening;
use warpix_gpu::resample::nearest;
use warpix_runtime::Items;

use self::float::Filtering;
use self::gaussian::Gaussian;
use self::line::Line;
use self::windows::{Blurring, Part, Scaling};
use super::linear::{Curves, is_linear};
use super::surface::is_opaque_bytes;
use super::{Context, Result};
use crate::frame::Frame;
use crate::raster::{Depth, Size};

/// From this sigma on, opaque 8-bit images are blurred on a coarse grid.
const COARSE_SIGMA: f64 = 12.0;

/// `frame` scaled to `scaled` with the context's filter, of which only `kept` is made, placed by gravity.
pub(super) fn resample(
    context: &mut Context,
    frame: &Frame,
    scaled: Size,
    kept: Size,
) -> Result<Frame> {
    let to = kept_parts(context, scaled, kept);
    if scaled == frame.size() {
        return Ok(frame.crop(to.map(|part| part.start), kept)?);
    }
    scale(context, frame, to)
}

/// The columns and the rows of `scaled` that gravity keeps.
fn kept_parts(context: &Context, scaled: Size, kept: Size) -> [Part; 2] {
    let corner = context.settings.gravity.place(kept, scaled, 0);
    parts(corner.map(|at| at as u32), kept, scaled)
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
    let is_plain_sum = filter != Filter::Nearest && !is_linear(context);
    let suits = |to| is_plain_sum && fixed::suits(pixel, axes(to));

    // At ratios too large for the fast kernel's tiles, it can still do nearly all of the work alone.
    let down = [Part::all(from[0].len), to[1]];
    if !suits(to) && suits(down) && to[1].whole < from[1].len {
        let short = scale(context, frame, down)?;
        return scale(context, &short, [to[0], Part::all(to[1].len)]);
    }
    if filter != Filter::Nearest && !suits(to) {
        let curves = Curves::chosen(context)?;
        let filtering = Filtering {
            frame: whole,
            curves: curves.as_deref(),
            is_blur: false,
            sharpening: Sharpening::default(),
        };
        return filtering.apply(context, axes(to).map(Line::Scale));
    }
    let mut out = Frame::new(frame.stream(), Size::new(to[0].len, to[1].len), pixel)?;
    if filter == Filter::Nearest {
        copy_nearest(context, whole, axes(to), &mut out)?;
    } else {
        fixed::launch(context, whole, axes(to), 0.0, &mut out)?;
    }
    Ok(out)
}

/// `frame` blurred by a Gaussian, or moved away from that blur.
pub(super) fn blur(
    context: &mut Context,
    frame: &Frame,
    sigma: f64,
    sharpening: Sharpening,
) -> Result<Frame> {
    if sigma == 0.0 {
        return Ok(frame.share()?);
    }
    let (gaussian, size, pixel) = (Gaussian(sigma), frame.size(), frame.pixel_type());
    let sides = [size.width, size.height];
    let filtering = Filtering {
        frame,
        curves: None,
        is_blur: true,
        sharpening,
    };
    // The faster ways are off by a fraction of a level, which these would magnify.
    if is_opaque_bytes(frame) && sharpening.amount <= 1.0 && sharpening.threshold == 0.0 {
        if sigma >= COARSE_SIGMA {
            return filtering.blur_coarsely(context, gaussian);
        }
        let axes = sides.map(|len| Blurring { gaussian, len });
        if fixed::suits(pixel, axes) {
            let mut out = Frame::new(frame.stream(), size, pixel)?;
            fixed::launch(context, frame, axes, sharpening.amount, &mut out)?;
            return Ok(out);
        }
    }
    filtering.apply(context, sides.map(|len| Line::Blur { gaussian, len }))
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
