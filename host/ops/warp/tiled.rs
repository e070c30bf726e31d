//! Launches the kernel of warps that shrink and bend only a little.

use warpix_gpu::warp::texel::Texel;
use warpix_gpu::warp::tile::{Tiling, locate};
use warpix_gpu::warp::tiled::{Plan, warp};
use warpix_kernel::Quad;
use warpix_runtime::{Blocks, Items};

use super::fit::Fit;
use super::weights::{taps, weights};
use super::{Mapping, SLIGHT_SHRINKING};
use crate::frame::Frame;
use crate::ops::dispatch::with_const;
use crate::ops::surface::{source_in_place, target};
use crate::ops::{Context, Result};
use crate::raster::{Channels, Depth, PixelType};

/// Makes `out`, and says so, if the kernel can take this warp.
pub(super) fn try_launch(
    context: &mut Context,
    frame: &Frame,
    mapping: Mapping,
    out: &mut Frame,
) -> Result<bool> {
    if frame.pixel_type() == PixelType::new(Channels::Rgb, Depth::U8) {
        try_launch_with::<i32, 4>(context, frame, mapping, out)
    } else {
        try_launch_with::<Quad, 1>(context, frame, mapping, out)
    }
}

fn try_launch_with<T: Texel, const G: usize>(
    context: &mut Context,
    frame: &Frame,
    mapping: Mapping,
    out: &mut Frame,
) -> Result<bool> {
    let (filter, size) = (context.settings.filter, out.size());
    let (across, down) = (
        size.width.div_ceil(T::TILE[0]),
        size.height.div_ceil(T::TILE[1]),
    );
    let Some(fit) = Fit::find::<T>(mapping.to_source, [across, down], taps(filter) as u32) else {
        return Ok(false);
    };
    let (stream, source) = (frame.stream(), source_in_place(frame));
    let widens_from = if fit.may_widen {
        SLIGHT_SHRINKING as f32
    } else {
        f32::INFINITY
    };
    let tiling = Tiling {
        to_source: mapping.to_source,
        size: T::TILE,
        source: [frame.size().width, frame.size().height],
        left: source.format.left,
        taps: taps(filter) as u32,
        widens_from,
    };
    let tiles = context.large_table((tiling, size), |stream, _| {
        let mut tiles = stream.buffer_2d(across as usize, down, 1)?;
        stream.launch(
            Items::new_2d(across, down),
            locate(tiling, tiles.view_mut()),
        )?;
        Ok(tiles)
    })?;
    let plan = Plan {
        background: mapping.background.map(|value| value * T::UNIT),
        weights: *context.table((filter, T::WEIGHT), |_, _| Ok(weights(filter, T::WEIGHT)))?,
        widens_from,
        staged: fit.staged,
        bends: fit.bends,
    };
    let grid = Blocks::new_2d(across, down).with_shared(fit.shared_bytes);
    with_const!(taps(filter), TAPS in [2, 4, 6] => {
        stream.launch(grid, warp::<T, G, TAPS, { TAPS + 1 }>(source, plan, tiles.view(), target(out)))
    })?;
    Ok(true)
}
