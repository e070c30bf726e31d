//! Resampling: which kernel takes a job, and the tables for it.

mod filter;
mod fixed;
mod float;
mod windows;

pub use filter::Filter;
use warpix_gpu::resample::nearest;
use warpix_runtime::Items;

use self::windows::Scaling;
use super::{Context, Result};
use crate::frame::Frame;
use crate::raster::{Depth, Size};

/// `frame` at another size, with the context's filter.
pub(super) fn resample(context: &mut Context, frame: &Frame, size: Size) -> Result<Frame> {
    let (input, filter) = (frame.size(), context.settings.filter);
    if size == input {
        return Ok(frame.duplicate()?);
    }
    let axes = [
        Scaling {
            filter,
            from: input.width,
            to: size.width,
        },
        Scaling {
            filter,
            from: input.height,
            to: size.height,
        },
    ];
    // At ratios too large for the fast kernel's tiles, it can still do nearly all of the work alone.
    let down = [
        Scaling {
            to: input.width,
            ..axes[0]
        },
        axes[1],
    ];
    let suits = |axes| filter != Filter::Nearest && fixed::suits(frame.pixel_type(), axes);
    if !suits(axes) && suits(down) && size.height < input.height {
        let short = resample(context, frame, Size::new(input.width, size.height))?;
        return resample(context, &short, size);
    }
    let mut out = Frame::new(frame.stream(), size, frame.pixel_type())?;
    if filter == Filter::Nearest {
        copy_nearest(context, frame, axes, &mut out)?;
    } else if fixed::suits(frame.pixel_type(), axes) {
        fixed::launch(context, frame, axes, &mut out)?;
    } else {
        float::launch(context, frame, axes, &mut out)?;
    }
    Ok(out)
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
