//! Decodes a file from the top down, a band at a time, so that only the frame leaves the cache.

use warpix_gpu::jpeg::decode::band::{Band, halve_band, transform_band};
use warpix_gpu::jpeg::decode::idct::LIMIT;
use warpix_gpu::jpeg::decode::layout::Layout;
use warpix_gpu::jpeg::decode::leap::{LEAPS, TABLES, find_leaps};
use warpix_gpu::jpeg::decode::read::{SLACK, SPARE_BLOCKS, Scan, read_band};
use warpix_gpu::jpeg::decode::{Doubt, Doubts, color};
use warpix_kernel::{Out, Quad};
use warpix_runtime::{Blocks, Items};

use super::planes::{Planes, Target};
use super::upload::Uploaded;
use super::{Plan, Route, first_doubt};
use crate::device::{Result, Stream};
use crate::formats::jpeg::marker;
use crate::frame::Frame;

/// The steps between looks at the doubts.
const STEPS_UNCHECKED: usize = 16;

/// Makes the plan's [`window`](Plan::window).
pub(super) fn decode(stream: &Stream, plan: &Plan) -> Result<Result<Frame, Doubt>> {
    let Some((data, stops)) = unstuff(plan) else {
        return Ok(Err(Doubt::Markers));
    };
    let (bytes, stops) = (stream.upload(&data)?, stream.upload(&stops)?);
    drop(data);
    let uploaded = Uploaded::new(stream, plan, Route::InOrder)?;
    let most_bits = stream.upload(&most_bits(plan))?;
    let mut leaps = stream.buffer((TABLES * LEAPS) as usize)?;
    stream.launch(
        Items::new(leaps.len()),
        find_leaps(uploaded.tables(), most_bits.view(), leaps.view_mut()),
    )?;
    let scan = Scan {
        bytes: bytes.view(),
        stops: stops.view(),
        tables: uploaded.tables(),
        leaps: leaps.view(),
        quantizers: uploaded.quantizers(),
    };

    let ([left, skipped], window) = plan.window();
    let (step, stride) = (bands_at_once(stream, &window), plan.layout.mcus_along(0));
    // Stage 6 looks back into the band before.
    let mut planes = Planes::new(stream, plan, window, 2 * step * color::ROWS - 1)?;
    let blocks = planes.mcu_rows(step) * stride * window.mcu_blocks() + SPARE_BLOCKS;
    let mut levels = stream.zeroed(8 * blocks as usize)?;
    let (mut cursor, mut raised) = (stream.zeroed(1)?, stream.zeroed(Doubt::ALL.len())?);
    let mut read = |rows: u32, levels: Out<Quad>, doubts: Doubts| {
        let read = read_band(
            scan,
            plan.layout,
            rows * stride,
            cursor.view_mut(),
            levels,
            doubts,
        );
        stream.launch(Blocks::new(1), read)
    };

    for _ in 0..skipped {
        read(1, levels.view_mut(), Doubts(raised.view_mut()))?;
    }
    let (bands, unwanted) = (planes.bands(), 8 * left * window.mcu_blocks());
    for (steps, first) in (1usize..).zip((0..bands).step_by(step as usize)) {
        let (top, doubts) = (planes.mcu_rows(first), Doubts(raised.view_mut()));
        let rows = planes.mcu_rows(first + step) - top;
        read(rows, levels.view_mut(), doubts)?;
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
    // Codes fall back into step after damage, so damage in the window shows only at the scan's end.
    for _ in skipped + window.mcus_along(1)..plan.layout.mcus_along(1) {
        read(1, levels.view_mut(), Doubts(raised.view_mut()))?;
    }
    Ok(first_doubt(&raised)?.map_or(Ok(planes.frame), Err))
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

/// The scan's data, and the bit at which each restart interval ends. `None` unless the restart
/// markers are those that the header promises.
fn unstuff(plan: &Plan) -> Option<(Vec<u8>, Vec<u32>)> {
    let (mut data, mut stops) = (
        Vec::with_capacity(plan.scan.len() + SLACK as usize),
        Vec::new(),
    );
    let intervals = plan.layout.mcus().div_ceil(plan.layout.interval) as usize;
    let mut rest = plan.scan;
    loop {
        let (plain, marked) = rest.split_at(memchr::memchr(0xFF, rest).unwrap_or(rest.len()));
        data.extend_from_slice(plain);
        rest = match *marked {
            [_, 0xFF, ..] => &marked[1..],
            [_, 0, ..] => {
                data.push(0xFF);
                &marked[2..]
            }
            [_, number @ marker::RST0..=marker::RST7, ..] => {
                if stops.len() == intervals || usize::from(number) % 8 != stops.len() % 8 {
                    return None;
                }
                stops.push(8 * data.len() as u32);
                &marked[2..]
            }
            _ => break,
        };
    }
    // Some cameras put a marker after the last interval too.
    let end = 8 * data.len() as u32;
    if stops.len() < intervals {
        stops.push(end);
    }
    data.resize(data.len() + SLACK as usize, 0);
    (stops.len() == intervals && stops.last() == Some(&end)).then_some((data, stops))
}
