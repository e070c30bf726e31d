//! `--auto-level`, `--equalize` and `--clahe`. Fully clear pixels don't count towards any of them.

use std::sync::Arc;

use warpix_gpu::equalize::{Shaping, accumulate, remap};
use warpix_gpu::histogram::{Bins, Tiles, count, range};
use warpix_kernel::PerDevice;
use warpix_kernel::lanes::LANES_ON;
use warpix_runtime::Blocks;

use super::adjust::{Compiled, Curve, Stage};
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

/// The bins of 8-bit images, and of CLAHE at any depth, so that its limit means one thing.
const LEVELS: u32 = 256;
/// The bins over the range of a deep image.
const DEEP_LEVELS: u32 = 4096;
/// CLAHE's tiles along each side.
const TILES: u32 = 8;
/// A block's share of an image: enough that clearing and adding up its bins costs little.
const STRIP_BYTES: PerDevice<u64> = PerDevice {
    gpu: 64 << 10,
    cpu: 512 << 10,
};

/// Stretches the range of the colour samples to full scale. All channels share one line.
#[derive(Clone, Copy, Debug)]
pub struct AutoLevel;

/// Equalises the histogram of luma, and keeps chroma.
#[derive(Clone, Copy, Debug)]
pub struct Equalize;

impl Operation for AutoLevel {
    fn apply(&self, _: &mut Context, frame: &Frame) -> Result<Frame> {
        let Some([low, high]) = sample_range(frame)? else {
            return Ok(frame.share()?);
        };
        let pixel = frame.pixel_type();
        let stretch = Curve::stretch(
            low / pixel.depth.full_scale(),
            high / pixel.depth.full_scale(),
        );
        Compiled::new(frame.stream(), &[Stage::Curve(stretch)], pixel)?.run(frame)
    }
}

impl Operation for Equalize {
    fn apply(&self, _: &mut Context, frame: &Frame) -> Result<Frame> {
        let depth = frame.pixel_type().depth;
        let bins = match depth {
            Depth::U8 => full_scale_bins(depth),
            _ => match sample_range(frame)? {
                Some(range) => bins_over(range, depth),
                None => return Ok(frame.share()?),
            },
        };
        let shaping = Shaping {
            limit: bins.count.into(),
            full: depth.full_scale() as f32,
            from_black: true,
        };
        equalize(frame, tiles(frame, 1), bins, shaping)
    }
}

impl Operation for Clahe {
    fn apply(&self, _: &mut Context, frame: &Frame) -> Result<Frame> {
        let limit = self.limit;
        let depth = frame.pixel_type().depth;
        let shaping = Shaping {
            limit,
            full: depth.full_scale() as f32,
            from_black: false,
        };
        equalize(frame, tiles(frame, TILES), full_scale_bins(depth), shaping)
    }
}

/// At most `along` tiles along each side.
fn tiles(frame: &Frame, along: u32) -> Tiles {
    let size = frame.size();
    let (width, height) = (size.width.div_ceil(along), size.height.div_ceil(along));
    let row_bytes = u64::from(width) * frame.pixel_type().bytes() as u64;
    let strip = frame.stream().pick(STRIP_BYTES).div_ceil(row_bytes) as u32;
    Tiles {
        width,
        height,
        columns: size.width.div_ceil(width),
        rows: size.height.div_ceil(height),
        strip,
    }
}

fn strips(tiles: Tiles) -> Blocks {
    Blocks::new_2d(
        tiles.columns,
        tiles.rows * tiles.height.div_ceil(tiles.strip),
    )
}

fn full_scale_bins(depth: Depth) -> Bins {
    Bins {
        count: LEVELS,
        scale: (f64::from(LEVELS - 1) / depth.full_scale()) as f32,
        origin: 0.0,
    }
}

/// Bins that are a power of two apart, so that finding a sample's bin rounds nothing.
fn bins_over([low, high]: [f64; 2], depth: Depth) -> Bins {
    let finest = if depth == Depth::F32 { 126 } else { 0 };
    let exponent = (f64::from(DEEP_LEVELS - 2) / (high - low)).log2().floor() as i32;
    let scale = 2f64.powi(exponent.min(finest));
    Bins {
        count: DEEP_LEVELS,
        scale: scale as f32,
        origin: (low * scale).floor() as f32,
    }
}

/// The least and the greatest colour sample, if they differ. It waits for the stream.
fn sample_range(frame: &Frame) -> Result<Option<[f64; 2]>> {
    let (stream, tiles) = (frame.stream(), tiles(frame, 1));
    let grid = strips(tiles);
    let mut ranges = stream.buffer(grid.height as usize * stream.pick(LANES_ON) as usize)?;
    with_sample!(frame.pixel_type().depth, S => stream.launch(grid, range::<S>(frame.image(), tiles, ranges.view_mut())))?;
    let whole = ranges
        .download()?
        .into_iter()
        .reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]);
    Ok(whole
        .filter(|[low, high]| low < high)
        .map(|range| range.map(f64::from)))
}

fn equalize(frame: &Frame, tiles: Tiles, bins: Bins, shaping: Shaping) -> Result<Frame> {
    let (stream, image, tile_count) = (frame.stream(), frame.image(), tiles.columns * tiles.rows);
    let mut counts = stream.zeroed((tile_count * bins.count) as usize)?;
    let mut curves = stream.buffer(counts.len() as usize)?;
    with_sample!(frame.pixel_type().depth, S => {
        let grid = strips(tiles).with_shared(4 * bins.count + 32);
        stream.launch(grid, count::<S>(image, tiles, bins, counts.view_mut()))?;
        stream.launch(Blocks::new(tile_count), accumulate(counts.view(), bins, shaping, curves.view_mut()))?;
        one_pass(frame, frame.pixel_type().channels, |grid, pass| {
            stream.launch(grid, remap::<S>(pass, tiles, bins, curves.view()))
        })
    })
}
