//! Launches of the float kernels, and the ways round for windows that are too long for a tile.

use std::ops::Range;
use std::sync::Arc;

use image::metadata::Orientation;
use warpix_gpu::resample::float::{
    Axis, Finish, Job, QUICK_BATCHES, ROWS_ON, Sharpening, quick, shared_bytes, thorough,
};
use warpix_gpu::surface::Target;
use warpix_kernel::{In, Quad};
use warpix_runtime::Blocks;

use super::Gaussian;
use super::line::{Line, Stage};
use super::table::Table;
use crate::frame::Frame;
use crate::ops::dispatch::with_sample;
use crate::ops::linear::Curves;
use crate::ops::surface::{raw_source, raw_target, source, target};
use crate::ops::{Context, Operation, Orient, Result};
use crate::raster::{Depth, PixelType, Size};

/// Past this many batches in a window, the errors of plain sums could add up to a level of 16 bits.
const LONGEST_QUICK: u32 = 40;
/// Floats between two passes may take this many bytes, or a quarter of the image's if that is more.
const BAND_BYTES: u64 = 1 << 20;
const ALL_ROWS: Range<u32> = 0..u32::MAX;

/// What is done to a frame besides its two [`Line`]s.
#[derive(Clone, Copy)]
pub(super) struct Filtering<'a> {
    pub frame: &'a Frame,
    /// To work in linear light.
    pub curves: Option<&'a Curves>,
    /// A blur reads a NaN as 0, and an infinity as the largest float.
    pub is_blur: bool,
    pub sharpening: Sharpening,
}

/// Where a launch reads.
#[derive(Clone, Copy)]
enum Input<'a> {
    Original,
    /// What an earlier launch wrote.
    Floats(&'a Frame),
}

/// Where a launch writes.
enum Output<'a> {
    Floats(Target<'a>),
    /// The result's rows from `top` on, whose centres are those of `nearest`.
    Result {
        out: Target<'a>,
        top: u32,
        nearest: [Axis<'a>; 2],
    },
}

impl<'a> Output<'a> {
    fn whole(out: &'a mut Frame, tables: [&'a Table; 2]) -> Self {
        Self::Result {
            out: target(out),
            top: 0,
            nearest: tables.map(Table::view),
        }
    }
}

impl Filtering<'_> {
    /// The frame, filtered down and across.
    pub fn apply(self, context: &mut Context, lines: [Line; 2]) -> Result<Frame> {
        let size = Size::new(lines[0].outputs(), lines[1].outputs());
        let mut out = Frame::new(self.frame.stream(), size, self.frame.pixel_type())?;
        let [xs, ys] = self.tables(context, lines)?;
        if xs.tile.is_none() {
            self.in_bands(context, lines, &mut out)?;
        } else {
            let output = Output::whole(&mut out, [&xs, &ys]);
            self.launch(Input::Original, &xs, ys.view(), output)?;
        }
        Ok(out)
    }

    /// The frame blurred on a coarse grid, at the same cost for any sigma, and to within half of an
    /// 8-bit level.
    pub fn blur_coarsely(self, context: &mut Context, gaussian: Gaussian) -> Result<Frame> {
        let size = self.frame.size();
        let lines = |stage| {
            [size.width, size.height].map(|len| Line::Coarse {
                stage,
                gaussian,
                len,
            })
        };
        let shrink = lines(Stage::Shrink);
        let mut small = match self.tables(context, shrink)?[0].tile {
            Some(_) => self.sums(context, Input::Original, shrink, ALL_ROWS)?,
            None => self.turning(context, shrink, ALL_ROWS)?,
        };
        small = self.sums(context, Input::Floats(&small), lines(Stage::Blur), ALL_ROWS)?;

        let mut out = Frame::new(self.frame.stream(), size, self.frame.pixel_type())?;
        let [xs, ys] = self.tables(context, lines(Stage::Grow))?;
        let output = Output::whole(&mut out, [&xs, &ys]);
        self.launch(Input::Floats(&small), &xs, ys.view(), output)?;
        Ok(out)
    }

    /// Makes a band of rows at a time, so that the floats between its passes take little memory.
    fn in_bands(self, context: &mut Context, lines: [Line; 2], out: &mut Frame) -> Result<()> {
        let (size, pixel) = (out.size(), out.pixel_type());
        let image_bytes = (self.frame.size().area() + size.area()) * pixel.bytes() as u64;
        let row_bytes =
            u64::from(lines[0].inputs().max(size.width)) * 4 * u64::from(self.channels());
        let band = ((image_bytes / 4).max(BAND_BYTES) / row_bytes).min(size.height.into()) as u32;
        let band = band.max(1).next_multiple_of(ROWS_ON.cpu);

        let [columns, rows] = self.tables(context, lines)?;
        for top in (0..size.height).step_by(band as usize) {
            let height = band.min(size.height - top);
            let floats = self.turning(context, lines, top..top + height)?;
            let [xs, ys] = self.tables(context, [size.width, height].map(Line::copy))?;
            let mut part = target(out);
            part.rows = part.rows.tile(0, top, u32::MAX, height);
            let output = Output::Result {
                out: part,
                top,
                nearest: [columns.view(), rows.part(top, height)],
            };
            self.launch(Input::Floats(&floats), &xs, ys.view(), output)?;
        }
        Ok(())
    }

    /// Those rows of [`sums`](Self::sums) of the original, for a window of any length. It can
    /// have that down the columns, so the rows turn on their side for the pass along them.
    fn turning(
        self,
        context: &mut Context,
        [across, down]: [Line; 2],
        rows: Range<u32>,
    ) -> Result<Frame> {
        let (turn, lines) = (
            Orient(Orientation::Rotate90FlipH),
            [Line::copy(across.inputs()), down],
        );
        let mut floats = self.sums(context, Input::Original, lines, rows)?;
        floats = turn.apply(context, &floats)?;
        let lines = [Line::copy(floats.size().width), across];
        floats = self.sums(context, Input::Floats(&floats), lines, ALL_ROWS)?;
        turn.apply(context, &floats)
    }

    fn channels(self) -> u32 {
        self.frame.pixel_type().channels.count() as u32
    }

    fn tables(self, context: &mut Context, [across, down]: [Line; 2]) -> Result<[Arc<Table>; 2]> {
        Ok([
            context.table((across, self.channels()), Table::new)?,
            context.table((down, 4), Table::new)?,
        ])
    }

    /// The sums themselves, in as many of `rows` as there are.
    fn sums(
        self,
        context: &mut Context,
        input: Input,
        lines: [Line; 2],
        rows: Range<u32>,
    ) -> Result<Frame> {
        let size = Size::new(
            lines[0].outputs(),
            rows.end.min(lines[1].outputs()) - rows.start,
        );
        let pixel = PixelType::new(self.frame.pixel_type().channels, Depth::F32);
        let mut floats = Frame::new(self.frame.stream(), size, pixel)?;
        let [xs, ys] = self.tables(context, lines)?;
        let output = Output::Floats(raw_target(&mut floats));
        self.launch(input, &xs, ys.part(rows.start, size.height), output)?;
        Ok(floats)
    }

    fn launch(self, input: Input, xs: &Table, ys: Axis, output: Output) -> Result<()> {
        let (tile, xs) = (xs.tile.expect("the windows fit in a tile"), xs.view());
        let no_curves: In<Quad> = xs.weights.cast().slice(0, 0);
        let (read, from, curves) = match input {
            Input::Original => (
                self.frame,
                source(self.frame),
                self.curves
                    .map(|curves| curves.for_reading(self.frame.pixel_type())),
            ),
            Input::Floats(floats) => (floats, raw_source(floats), None),
        };
        let job = Job {
            source: from,
            curves: curves.unwrap_or(no_curves),
            only_finite: self.is_blur,
            xs,
            ys,
            tile_groups: tile.groups,
        };
        let (out, top, [columns, rows], sharpening, curves) = match output {
            Output::Floats(out) => (out, 0, [xs, ys], Sharpening::default(), None),
            Output::Result { out, top, nearest } => (
                out,
                top,
                nearest,
                self.sharpening,
                self.curves.map(Curves::for_writing),
            ),
        };
        let finish = Finish {
            original: source(self.frame),
            columns: columns.centers.cast(),
            rows: rows.centers.cast(),
            top,
            sharpening,
            curves: curves.unwrap_or(no_curves),
            out,
        };

        let is_quick = self.curves.is_none()
            && ys.batches <= QUICK_BATCHES
            && match self.frame.pixel_type().depth {
                Depth::U8 => true,
                Depth::U16 => xs.batches.max(ys.batches) <= LONGEST_QUICK,
                Depth::F32 => self.is_blur,
            };
        let (stream, rows) = (self.frame.stream(), self.frame.stream().pick(ROWS_ON));
        let staged = if is_quick { ys.batches } else { 0 };
        let grid = Blocks::new_2d(
            xs.first.len().div_ceil(tile.groups),
            out.rows.height().div_ceil(rows),
        )
        .with_shared(shared_bytes(tile.quads, self.channels(), rows, staged));
        Ok(with_sample!(read.pixel_type().depth, S => match is_quick {
            true => stream.launch(grid, quick::<S>(job, finish)),
            false => stream.launch(grid, thorough::<S>(job, finish)),
        })?)
    }
}
