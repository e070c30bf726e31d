//! `--median`.

use warpix_gpu::filter::median::{of_9, of_25};
use warpix_gpu::filter::ranked_median::{COUNTERS_BYTES, Entry, Plan, rank, select};
use warpix_gpu::filter::wide_median::{self, STRIP};
use warpix_kernel::PerDevice;
use warpix_kernel::lanes::LANES_ON;
use warpix_runtime::{Blocks, Items, MAX_SHARED_BYTES};

use super::stencil_grid;
use crate::frame::Frame;
use crate::ops::numeric::numeric_operation;
use crate::ops::surface::{is_opaque_bytes, source_in_place, target};
use crate::ops::{Context, Operation, Result};
use crate::raster::Depth;

/// How many samples are sorted in one launch, unless a tile has more: enough to fill a GPU, and few
/// enough to stay in a processor's cache.
const SORTED_AT_ONCE: PerDevice<u32> = PerDevice {
    gpu: 1 << 23,
    cpu: 1 << 20,
};

numeric_operation! {
    /// The middle sample of a square window, in each channel.
    Median, MEDIAN = "median" "N", "Remove specks: the median of N x N pixels",
    side "N": 1 to 255 and odd,
}

impl Operation for Median {
    fn nanoseconds_per_pixel(&self) -> f64 {
        if self.side <= 5.0 { self.side } else { 60.0 }
    }

    fn apply(&self, _: &mut Context, frame: &Frame) -> Result<Frame> {
        let (stream, size, side) = (frame.stream(), frame.size(), self.side as u32);
        if side == 1 {
            return Ok(frame.share()?);
        }
        let source = source_in_place(frame);
        let mut out = Frame::new(stream, size, frame.pixel_type())?;
        match side {
            3 => stream.launch(stencil_grid(source, [1; 2]), of_9(source, target(&mut out)))?,
            5 => stream.launch(
                stencil_grid(source, [2; 2]),
                of_25(source, target(&mut out)),
            )?,
            _ if is_opaque_bytes(frame) => {
                let lanes = stream.pick(LANES_ON);
                let items = size.width.div_ceil(lanes) * source.format.channels;
                let grid = Blocks::new_2d(
                    items.div_ceil(STRIP[0] / lanes),
                    size.height.div_ceil(STRIP[1]),
                );
                stream.launch(grid, wide_median::median(source, side, out.view_mut()))?;
            }
            _ => by_ranks(frame, side, &mut out)?,
        }
        Ok(out)
    }
}

fn by_ranks(frame: &Frame, side: u32, out: &mut Frame) -> Result<()> {
    let (stream, size, pixel) = (frame.stream(), frame.size(), frame.pixel_type());
    // A larger tile sorts less for each pixel, but has more ranks to pass that aren't in a window.
    let tile = (2 * side)
        .clamp(24, 256)
        .min(size.width.max(size.height))
        .next_multiple_of(8);
    // It is worth a smaller tile to sort in shared memory.
    let sample_bytes = 2 * size_of::<Entry>() as u32;
    let roomiest =
        ((stream.pick(MAX_SHARED_BYTES) - COUNTERS_BYTES) / sample_bytes).isqrt() / 8 * 8;
    let fitting = (roomiest + 1).saturating_sub(side) / 8 * 8;
    let sorts_in_shared = 3 * fitting >= side;
    let tile = if sorts_in_shared {
        tile.min(fitting)
    } else {
        tile
    };
    let square = (tile + side - 1).next_multiple_of(8);
    let scale = match (pixel.depth, pixel.channels.has_alpha()) {
        (Depth::U8, _) => u8::MAX.into(),
        (Depth::U16, false) => 1.0,
        _ => 0.0,
    };

    let (source, channels) = (source_in_place(frame), pixel.channels.count() as u32);
    let tiles = size.width.div_ceil(tile) * size.height.div_ceil(tile);
    let samples = square * square * channels;
    let at_once = (stream.pick(SORTED_AT_ONCE) / samples).clamp(1, tiles);
    let shared = u32::from(sorts_in_shared) * square * square * sample_bytes;
    let mut scratch = stream.buffer((2 * at_once * samples) as usize)?;
    for first in (0..tiles).step_by(at_once as usize) {
        let (plan, tiles) = (
            Plan {
                side,
                tile,
                square,
                first,
                scale,
                sorts_in_shared,
            },
            at_once.min(tiles - first),
        );
        stream.launch(
            Blocks::new_2d(channels, tiles).with_shared(shared),
            rank(source, plan, scratch.view_mut()),
        )?;
        let columns = Items::new_2d(tile / stream.pick(LANES_ON), tiles);
        stream.launch(columns, select(scratch.view(), plan, target(out)))?;
    }
    Ok(())
}
