//! Decodes a file from the top down, a band at a time, so that only the frame leaves the cache.

use warpix_gpu::jpeg::decode::band::transform_band;
use warpix_gpu::jpeg::decode::idct::LIMIT;
use warpix_gpu::jpeg::decode::layout::Layout;
use warpix_gpu::jpeg::decode::leap::{LEAPS, TABLES, find_leaps};
use warpix_gpu::jpeg::decode::read::{SLACK, SPARE_BLOCKS, Scan, read_band};
use warpix_gpu::jpeg::decode::{Doubt, Doubts, color};
use warpix_runtime::{Blocks, Items};

use super::planes::Planes;
use super::upload::Uploaded;
use super::{Plan, Route, first_doubt};
use crate::device::{Result, Stream};
use crate::formats::jpeg::marker;
use crate::frame::Frame;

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

    let (mut cursor, mut raised) = (stream.zeroed(1)?, stream.zeroed(Doubt::ALL.len())?);
    let doubts = Doubts(raised.view_mut());
    let step = bands_at_once(stream, &plan.layout);
    // Stage 6 looks back into the band before.
    let mut planes = Planes::new(stream, plan, 2 * step * color::ROWS - 1)?;
    let (layout, bands) = (planes.layout, color::bands(&planes.layout));
    let (across, down) = (layout.mcus_along(0), layout.mcus_along(1));
    let mcu_row = |band: u32| down.min(band * color::ROWS / 8 / layout.sampling[1]);
    let blocks = mcu_row(step) * across * layout.mcu_blocks() + SPARE_BLOCKS;
    let mut levels = stream.zeroed(8 * blocks as usize)?;

    for band in (0..bands).step_by(step as usize) {
        let (top, rows) = (mcu_row(band), mcu_row(band + step) - mcu_row(band));
        let (cursor, to_levels) = (cursor.view_mut(), levels.view_mut());
        let read = read_band(scan, layout, rows * across, cursor, to_levels, doubts);
        stream.launch(Blocks::new(1), read)?;
        let transform = transform_band(
            levels.view(),
            scan.quantizers,
            layout,
            top,
            planes.view_mut(),
        );
        stream.launch(Blocks::new(rows), transform)?;
        planes.convert(band..bands.min(band + step), doubts)?;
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
