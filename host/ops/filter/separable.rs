//! Tables and tiles for the separable kernels, and the way round for windows too wide for a tile.

use image::metadata::Orientation;
use warpix_gpu::filter::separable::{Line, ROWS, WIDTH_STEP, extreme, halo, shared_bytes};
use warpix_gpu::surface::{Source, Target};
use warpix_runtime::Blocks;

use super::for_four_outputs;
use crate::frame::Frame;
use crate::ops::surface::{raw_source, raw_target, source, target};
use crate::ops::{Context, Operation, Orient, Result};
use crate::raster::{Depth, PixelType, Size};

/// Samples across a tile and its halo: two items for each thread.
const TILE_SAMPLES: u32 = 512;
/// The most samples in a tile's two halos. The tile is then twice as wide, to fill shared memory.
const HALO_SAMPLES: u32 = 640;
/// A wider window makes the image in so many bands, whose floats then take little memory.
const BANDS: u32 = 32;
/// Fewer rows would leave lanes idle, once they are on their side.
const LEAST_BAND: u32 = 128;

/// The largest sample within a radius, or if `sign` is -1 the smallest.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Window {
    pub radius: u32,
    pub sign: f32,
}

/// `frame`, filtered across and down.
pub(super) fn apply(context: &mut Context, frame: &Frame, window: Window) -> Result<Frame> {
    if window.radius == 0 {
        return Ok(frame.share()?);
    }
    let mut out = Frame::new(frame.stream(), frame.size(), frame.pixel_type())?;
    if 2 * halo(window.radius) * source(frame).format.channels <= HALO_SAMPLES {
        launch(context, source(frame), [window; 2], 0, target(&mut out))?;
        return Ok(out);
    }

    // A window can be of any length down the columns, so each band turns on its side for the rows.
    let (transpose, down) = (
        Orient(Orientation::Rotate90FlipH),
        [
            Window {
                radius: 0,
                ..window
            },
            window,
        ],
    );
    let (size, pixel) = (frame.size(), frame.pixel_type());
    let floats = PixelType::new(pixel.channels, Depth::F32);
    let band = size
        .height
        .div_ceil(BANDS)
        .max(LEAST_BAND)
        .next_multiple_of(ROWS);
    for top in (0..size.height).step_by(band as usize) {
        let part = Size::new(size.width, band.min(size.height - top));
        let mut half_done = Frame::new(frame.stream(), part, floats)?;
        launch(
            context,
            source(frame),
            down,
            top,
            raw_target(&mut half_done),
        )?;
        let half_done = transpose.apply(context, &half_done)?;
        let mut done = Frame::new(frame.stream(), half_done.size(), pixel)?;
        launch(context, raw_source(&half_done), down, 0, target(&mut done))?;
        out.paste(&transpose.apply(context, &done)?, [0, top])?;
    }
    Ok(out)
}

fn launch(
    context: &mut Context,
    source: Source,
    windows: [Window; 2],
    first_row: u32,
    out: Target,
) -> Result<()> {
    let mut table = |window: Window| {
        context.table(window, |stream, window| {
            let (taps, radius) = (vec![0.0; 2 * window.radius as usize + 1], window.radius);
            let (start, len) = (halo(radius) - radius, 2 * halo(radius) + 8);
            Ok(stream.upload(&Vec::from_iter(for_four_outputs(
                &taps,
                start as usize,
                len as usize,
                f32::NEG_INFINITY,
            )))?)
        })
    };
    let tables = [table(windows[0])?, table(windows[1])?];
    let lines = [0, 1].map(|axis| Line {
        radius: windows[axis].radius,
        weights: tables[axis].view(),
    });

    let (stream, format) = (&context.stream, source.format);
    let (step, halos) = (stream.pick(WIDTH_STEP), 2 * halo(lines[0].radius));
    let samples = if 4 * halos * format.channels <= TILE_SAMPLES {
        TILE_SAMPLES
    } else {
        2 * TILE_SAMPLES
    };
    let width = ((samples / format.channels - halos) / step * step)
        .min(format.width.next_multiple_of(step));
    let grid = Blocks::new_2d(
        format.width.div_ceil(width),
        out.rows.height().div_ceil(ROWS),
    )
    .with_shared(shared_bytes(width, lines[0].radius, format.channels));

    Ok(stream.launch(
        grid,
        extreme(source, lines, windows[1].sign, width, first_row, out),
    )?)
}
