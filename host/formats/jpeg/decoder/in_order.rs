//! Decodes a file from the top down, a band at a time, so that only the frame leaves the cache.

use warpix_gpu::jpeg::decode::band::{Band, halve_band, transform_band};
use warpix_gpu::jpeg::decode::idct::LIMIT;
use warpix_gpu::jpeg::decode::layout::Layout;
use warpix_gpu::jpeg::decode::leap::{LEAPS, TABLES, find_leaps};
use warpix_gpu::jpeg::decode::read::{SPARE_BLOCKS, Scan, read_band};
use warpix_gpu::jpeg::decode::skip::skip;
use warpix_gpu::jpeg::decode::stride::{STRIDES, Stride, Strides, find_strides};
use warpix_gpu::jpeg::decode::{Doubt, Doubts, color};
use warpix_runtime::{Blocks, Buffer, Items};

use super::planes::{Planes, Target};
use super::unstuffed::Unstuffed;
use super::upload::Uploaded;
use super::{Plan, Route, first_doubt};
use crate::device::{Result, Stream};
use crate::frame::Frame;

/// The steps between looks at the doubts.
const STEPS_UNCHECKED: usize = 16;

/// Makes the plan's [`window`](Plan::window).
pub(super) fn decode(stream: &Stream, plan: &Plan) -> Result<Result<Frame, Doubt>> {
    let (([left, top], window), whole) = (plan.window(), plan.layout);
    let stride = whole.mcus_along(0);
    // Codes fall back into step after damage, so damage in the window shows only at an interval's
    // end. Other intervals have no bearing on it.
    let (start, end) = (top * stride, (top + window.mcus_along(1)) * stride);
    let intervals = (start / whole.interval) as usize..end.div_ceil(whole.interval) as usize;
    let before = start % whole.interval;
    let after = end.next_multiple_of(whole.interval).min(whole.mcus()) - end;

    let Some(Unstuffed { rows, stops }) = Unstuffed::new(stream, plan, intervals)? else {
        return Ok(Err(Doubt::Markers));
    };
    let uploaded = Uploaded::new(stream, plan, Route::InOrder)?;
    let most_bits = stream.upload(&most_bits(plan))?;
    let mut leaps = stream.buffer((TABLES * LEAPS) as usize)?;
    stream.launch(
        Items::new(leaps.len()),
        find_leaps(uploaded.tables(), most_bits.view(), leaps.view_mut()),
    )?;
    let scan = Scan {
        bytes: rows.view().flatten(),
        stops: stops.view(),
        tables: uploaded.tables(),
        leaps: leaps.view(),
        quantizers: uploaded.quantizers(),
    };
    let skips = (before + after > 0)
        .then(|| Skips::new(stream, scan))
        .transpose()?;

    let step = bands_at_once(stream, &window);
    // Stage 6 looks back into the band before.
    let mut planes = Planes::new(stream, plan, window, 2 * step * color::ROWS - 1)?;
    let blocks = planes.mcu_rows(step) * stride * window.mcu_blocks() + SPARE_BLOCKS;
    let mut levels = stream.zeroed(8 * blocks as usize)?;
    let (mut cursor, mut raised) = (stream.zeroed(1)?, stream.zeroed(Doubt::ALL.len())?);
    let one = Blocks::new(1);

    if let (Some(skips), 1..) = (&skips, before) {
        let (cursor, doubts) = (cursor.view_mut(), Doubts(raised.view_mut()));
        stream.launch(
            one,
            skip::<true>(scan, skips.view(), whole, before, cursor, doubts),
        )?;
    }
    let (bands, unwanted) = (planes.bands(), 8 * left * window.mcu_blocks());
    for (steps, first) in (1usize..).zip((0..bands).step_by(step as usize)) {
        let (top, doubts) = (planes.mcu_rows(first), Doubts(raised.view_mut()));
        let rows = planes.mcu_rows(first + step) - top;
        let (mcus, cursor) = (rows * stride, cursor.view_mut());
        stream.launch(
            one,
            read_band(scan, whole, mcus, cursor, levels.view_mut(), doubts),
        )?;
        let band = Band {
            levels: levels.view().slice(unwanted, levels.len() - unwanted),
            layout: planes.layout,
            stride,
            top,
        };
        let grid = Blocks::new(rows);
        match planes.target(uploaded.factors()) {
            Target::Whole(to) => stream.launch(grid, transform_band(band, scan.quantizers, to)),
            Target::Half(to) => stream.launch(grid, halve_band(band, to)),
        }?;
        planes.convert(first..bands.min(first + step), doubts)?;
        if steps.is_multiple_of(STEPS_UNCHECKED) && first_doubt(&raised)?.is_some() {
            break;
        }
    }
    if let (Some(skips), 1..) = (&skips, after) {
        let (cursor, doubts) = (cursor.view_mut(), Doubts(raised.view_mut()));
        stream.launch(
            one,
            skip::<false>(scan, skips.view(), whole, after, cursor, doubts),
        )?;
    }
    Ok(first_doubt(&raised)?.map_or(Ok(planes.frame), Err))
}

/// The tables for skipping blocks.
struct Skips(Buffer<Stride>, Buffer<i16>);

impl Skips {
    fn new(stream: &Stream, scan: Scan) -> Result<Self> {
        let len = STRIDES as usize;
        let (mut strides, mut differences) = (stream.buffer(len)?, stream.buffer(len)?);
        let find = find_strides(scan.tables, strides.view_mut(), differences.view_mut());
        stream.launch(Items::new(STRIDES), find)?;
        Ok(Self(strides, differences))
    }

    fn view(&self) -> Strides<'_> {
        Strides {
            strides: self.0.view(),
            differences: self.1.view(),
        }
    }
}

/// A power of two. One is kindest to the cache, and more give idle cores rows to transform.
fn bands_at_once(stream: &Stream, layout: &Layout) -> u32 {
    /// Fewer blocks than this in a file don't pay for waking other threads.
    const FEW_BLOCKS: u32 = 50_000;
    match stream.spare_cores() {
        2.. if layout.blocks() > FEW_BLOCKS => 1 << (color::bands(layout) / 8).clamp(1, 16).ilog2(),
        _ => 1,
    }
}

/// For each table of leaps, the most bits of a value that is surely under the limit. A DC is
/// checked once its prediction is added.
fn most_bits(plan: &Plan) -> [u32; 4] {
    let fitting = |components: &[[u16; 64]]| {
        let largest = components.as_flattened().iter().copied().fold(1, u16::max);
        (LIMIT / u32::from(largest)).max(1).ilog2()
    };
    let (luma, chroma) = plan.steps.split_at(1);
    [u32::MAX, fitting(luma), u32::MAX, fitting(chroma)]
}
