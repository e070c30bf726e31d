//! `--auto-level`, `--equalize` and `--clahe`. Fully clear pixels don't count towards any of them.

use std::sync::Arc;

use warpix_gpu::equalize::{Shaping, accumulate, remap, remap_tiles};
use warpix_gpu::histogram::{DEEP_LEVELS, LEVELS, count};
use warpix_gpu::range;
use warpix_gpu::strip::Tiles;
use warpix_kernel::PerDevice;
use warpix_runtime::{Blocks, Buffer};

use super::adjust::Compiled;
use super::dispatch::with_sample;
use super::numeric::numeric_operation;
use super::pass::one_pass;
use super::{Context, Operation, Result, Spec};
use crate::frame::Frame;
use crate::raster::Depth;

pub(super) const AUTO_LEVEL: Spec = Spec {
    flag: "auto-level",
    value_name: None,
    help: "Stretch the darkest sample to black and the brightest to white",
    parse: |_| Ok(vec![Arc::new(AutoLevel)]),
};

pub(super) const EQUALIZE: Spec = Spec {
    flag: "equalize",
    value_name: None,
    help: "Spread luma evenly over full scale",
    parse: |_| Ok(vec![Arc::new(Equalize)]),
};

numeric_operation! {
    /// Contrast-limited adaptive histogram equalisation of luma, with the limit as OpenCV counts it.
    Clahe, CLAHE = "clahe" "LIMIT", "Equalize luma in 8x8 tiles, steepening it by about LIMIT at most, such as 2",
    limit "LIMIT": 0.1 to 256,
}

/// CLAHE's tiles along each side.
const TILES: u32 = 8;
/// A block's least share of an image: enough that clearing and adding up its bins costs little.
const STRIP_BYTES: PerDevice<u64> = PerDevice {
    gpu: 24 << 10,
    cpu: 512 << 10,
};
/// The most strips in an image. These fill the largest GPU, and more would queue to add to
/// the same counts.
const MOST_STRIPS: u64 = 396;

/// Stretches the range of the colour samples to full scale. All channels share one line.
#[derive(Clone, Copy, Debug)]
pub struct AutoLevel;

/// Equalises the histogram of luma, and keeps chroma.
#[derive(Clone, Copy, Debug)]
pub struct Equalize;

impl Operation for AutoLevel {
    fn apply(&self, _: &mut Context, frame: &Frame) -> Result<Frame> {
        Compiled::stretching(&sample_range(frame)?, frame.pixel_type())?.run(frame)
    }
}

impl Operation for Equalize {
    fn apply(&self, _: &mut Context, frame: &Frame) -> Result<Frame> {
        let depth = frame.pixel_type().depth;
        let shaping = Shaping {
            limit: DEEP_LEVELS.into(),
            full: depth.full_scale() as f32,
            from_black: true,
        };
        let range = (depth != Depth::U8).then(|| sample_range(frame));
        equalize(frame, tiles(frame, 1), range.transpose()?, shaping)
    }
}

impl Operation for Clahe {
    fn apply(&self, _: &mut Context, frame: &Frame) -> Result<Frame> {
        let shaping = Shaping {
            limit: self.limit,
            full: frame.pixel_type().depth.full_scale() as f32,
            from_black: false,
        };
        // The bins cover full scale at any depth, so that the limit means one thing.
        equalize(frame, tiles(frame, TILES), None, shaping)
    }
}

/// At most `along` tiles along each side.
fn tiles(frame: &Frame, along: u32) -> Tiles {
    let size = frame.size();
    let (width, height) = (size.width.div_ceil(along), size.height.div_ceil(along));
    let (columns, rows) = (size.width.div_ceil(width), size.height.div_ceil(height));
    let bytes = size.area() * frame.pixel_type().bytes() as u64;
    let strips = (bytes / frame.stream().pick(STRIP_BYTES)).min(MOST_STRIPS) as u32;
    Tiles {
        width,
        height,
        columns,
        rows,
        strips: (strips / (columns * rows)).clamp(1, height),
    }
}

fn strips(tiles: Tiles) -> Blocks {
    Blocks::new_2d(tiles.columns, tiles.rows * tiles.strips)
}

/// Queues the search for the least and the greatest colour sample.
fn sample_range(frame: &Frame) -> Result<Buffer<u32>> {
    let (stream, tiles) = (frame.stream(), tiles(frame, 1));
    let mut found = stream.zeroed(range::WORDS)?;
    with_sample!(frame.pixel_type().depth, S => {
        stream.launch(strips(tiles), range::widen::<S>(frame.image(), tiles, found.view_mut()))
    })?;
    Ok(found)
}

/// The bins cover `range`, or without one full scale.
fn equalize(
    frame: &Frame,
    tiles: Tiles,
    range: Option<Buffer<u32>>,
    shaping: Shaping,
) -> Result<Frame> {
    let (stream, image, tile_count) = (frame.stream(), frame.image(), tiles.columns * tiles.rows);
    let (bins, range) = match range {
        Some(range) => (DEEP_LEVELS, range),
        None => (LEVELS, stream.buffer(0)?),
    };
    let mut counts = stream.zeroed((tile_count * bins) as usize)?;
    let (mut curves, range) = (stream.buffer(counts.len() as usize)?, range.view());
    with_sample!(frame.pixel_type().depth, S => {
        stream.launch(strips(tiles).with_shared(4 * bins), count::<S>(image, tiles, range, counts.view_mut()))?;
        stream.launch(Blocks::new(tile_count), accumulate(counts.view(), range, shaping, curves.view_mut()))?;
        one_pass(frame, frame.pixel_type().channels, |grid, pass| match tile_count {
            1 => stream.launch(grid, remap::<S>(pass, range, curves.view())),
            _ => stream.launch(grid, remap_tiles::<S>(pass, tiles, curves.view())),
        })
    })
}
