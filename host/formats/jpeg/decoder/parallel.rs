//! Decodes a file on many threads at once, stage by stage.

use warpix_gpu::jpeg::decode::dc::{self, Dcs, carry, sum_spans};
use warpix_gpu::jpeg::decode::locate::locate;
use warpix_gpu::jpeg::decode::runs::{Bits, Walked};
use warpix_gpu::jpeg::decode::settle::settle;
use warpix_gpu::jpeg::decode::transform::{self, Located, halve, transform};
use warpix_gpu::jpeg::decode::unstuff::{self, compact, tally};
use warpix_gpu::jpeg::decode::{Doubt, Doubts};
use warpix_kernel::Quad;
use warpix_kernel::lanes::LANES_ON;
use warpix_runtime::{Blocks, Buffer};

use super::planes::{Planes, Target};
use super::upload::Uploaded;
use super::{Part, Plan, Route, first_doubt};
use crate::device::{Result, Stream};
use crate::frame::Frame;
use crate::raster::Size;

/// The passes of [`settle`] before each look at the result. Two suffice for photos. A wide flat
/// area takes one for each group that it covers, and a tiled pattern may never settle.
const PASSES: [u32; 3] = [2, 6, 32];

pub(super) fn decode(stream: &Stream, plan: &Plan) -> Result<Result<Frame, Doubt>> {
    let mut decoder = Decoder::unstuff(stream, plan)?;
    for passes in PASSES {
        decoder.settle(passes)?;
        let frame = decoder.reconstruct()?;
        match first_doubt(&decoder.doubts)? {
            None => return Ok(Ok(window_of(frame, plan)?)),
            Some(Doubt::Unsettled) => {}
            Some(doubt) => return Ok(Err(doubt)),
        }
    }
    Ok(Err(Doubt::Unsettled))
}

/// What the other route would make. Later steps may choose their kernels by the size of the frame
/// that a crop is cut from, so the window gets one of its own.
fn window_of(whole: Frame, plan: &Plan) -> Result<Frame> {
    let Part::Area { .. } = plan.part else {
        return Ok(whole);
    };
    let [width, height] = plan.window().1.size;
    let (size, pixel) = (Size::new(width, height), whole.pixel_type());
    let mut window = Frame::new(whole.stream(), size, pixel)?;
    window.paste(&whole.crop(plan.window_corner(), size)?, [0, 0])?;
    Ok(window)
}

/// One image on its way through the stages.
struct Decoder<'a> {
    stream: &'a Stream,
    input: Input<'a>,
    runs: Buffer<Walked>,
    /// What the last pass made of the groups, and room for the next.
    groups: [Buffer<Walked>; 2],
    is_first_pass: bool,
    doubts: Buffer<u32>,
}

/// What every stage after the first reads.
struct Input<'a> {
    plan: &'a Plan<'a>,
    uploaded: Uploaded,
    words: Buffer<Quad>,
    stops: Buffer<u32>,
}

impl Input<'_> {
    fn bits(&self) -> Bits<'_> {
        Bits {
            words: self.words.view(),
            stops: self.stops.view(),
            tables: self.uploaded.tables(),
            rhythm: self.plan.rhythm,
        }
    }
}

impl<'a> Decoder<'a> {
    /// Uploads the file, and runs stage 1.
    fn unstuff(stream: &'a Stream, plan: &'a Plan<'a>) -> Result<Self> {
        let (uploaded, layout) = (Uploaded::new(stream, plan, Route::Parallel)?, plan.layout);
        let scan = uploaded.scan();
        let grid = Blocks::new(scan.len().div_ceil(unstuff::CHUNK));
        let mut chunks = stream.buffer(grid.width as usize)?;
        let mut words = stream.buffer((scan.len() + unstuff::SLACK) as usize)?;
        let mut stops = stream.buffer(layout.mcus().div_ceil(layout.interval) as usize + 1)?;
        let mut doubts = stream.buffer(Doubt::ALL.len())?;

        let raised = Doubts(doubts.view_mut());
        stream.launch(grid, tally(scan, chunks.view_mut(), raised))?;
        let (to_words, to_stops) = (words.view_mut(), stops.view_mut());
        stream.launch(
            grid,
            compact(scan, chunks.view(), to_words, to_stops, raised),
        )?;

        let (groups, runs) = plan.rhythm.groups_and_runs(plan.scan.len() as u32);
        Ok(Self {
            stream,
            input: Input {
                plan,
                uploaded,
                words,
                stops,
            },
            runs: stream.buffer(runs as usize)?,
            groups: [
                stream.buffer(groups as usize)?,
                stream.buffer(groups as usize)?,
            ],
            is_first_pass: true,
            doubts,
        })
    }

    /// A block for each group of runs.
    fn group_grid(&self) -> Blocks {
        Blocks::new(self.groups[0].len()).with_shared(self.input.bits().group_bytes())
    }

    /// Runs stage 2. A lone group has no border to carry a state across.
    fn settle(&mut self, passes: u32) -> Result<()> {
        let grid = self.group_grid();
        for _ in 0..passes.min(grid.width) {
            let [before, after] = &mut self.groups;
            let pass = settle(
                self.input.bits(),
                self.is_first_pass,
                before.view(),
                after.view_mut(),
                self.runs.view_mut(),
                Doubts(self.doubts.view_mut()),
            );
            self.stream.launch(grid, pass)?;
            self.groups.swap(0, 1);
            self.is_first_pass = false;
        }
        Ok(())
    }

    /// Runs stages 3 to 6. They do nothing if stage 2 hasn't finished.
    fn reconstruct(&mut self) -> Result<Frame> {
        let (stream, plan, grid) = (self.stream, self.input.plan, self.group_grid());
        let (bits, layout) = (self.input.bits(), plan.layout);
        let doubts = Doubts(self.doubts.view_mut());

        let mut starts = stream.buffer(layout.blocks() as usize)?;
        let (groups, runs) = (self.groups[0].view(), self.runs.view());
        stream.launch(grid, locate(bits, groups, runs, starts.view_mut(), doubts))?;

        let mut heads = stream.buffer(layout.blocks() as usize)?;
        let mut in_span = stream.buffer(layout.mcus() as usize)?;
        let mut spans = stream.buffer(layout.mcus().div_ceil(dc::SPAN) as usize)?;
        stream.launch(
            Blocks::new(spans.len()),
            sum_spans(
                bits.words,
                bits.tables,
                layout,
                starts.view(),
                heads.view_mut(),
                in_span.view_mut(),
                spans.view_mut(),
                doubts,
            ),
        )?;
        stream.launch(Blocks::new(1), carry(spans.view_mut(), doubts))?;

        let located = Located {
            words: bits.words,
            tables: bits.tables,
            quantizers: self.input.uploaded.quantizers(),
            dcs: Dcs {
                heads: heads.view(),
                in_span: in_span.view(),
                spans: spans.view(),
            },
        };
        let [luma, chroma] = transform::grid(&layout, stream.pick(LANES_ON));
        let grid =
            Blocks::new(luma + (layout.components - 1) * chroma).with_shared(plan.shape.bytes());
        let mut planes = Planes::new(stream, plan, layout, layout.ring)?;
        match planes.target(self.input.uploaded.factors()) {
            Target::Whole(to) => stream.launch(grid, transform(located, layout, to, doubts)),
            Target::Half(to) => stream.launch(grid, halve(located, layout, to, doubts)),
        }?;
        planes.convert(0..planes.bands(), doubts)?;
        Ok(planes.frame)
    }
}
