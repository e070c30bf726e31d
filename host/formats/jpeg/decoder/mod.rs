//! Decodes the usual kinds of JPEG on a device, with the kernels of [`warpix_gpu::jpeg::decode`].
//!
//! The host reads the tables and never walks the coded bytes. Whatever it or the kernels doubt is
//! left to the [`library`](super::library), whose pixels are the same.

mod huffman;
mod plan;
mod upload;

use warpix_gpu::jpeg::decode::dc::{self, Dcs, carry, sum_spans};
use warpix_gpu::jpeg::decode::layout::Layout;
use warpix_gpu::jpeg::decode::locate::locate;
use warpix_gpu::jpeg::decode::runs::{Bits, Walked};
use warpix_gpu::jpeg::decode::settle::settle;
use warpix_gpu::jpeg::decode::transform::{self, transform};
use warpix_gpu::jpeg::decode::unstuff::{self, compact, tally};
use warpix_gpu::jpeg::decode::{Doubts, color};
use warpix_gpu::sample::ROW_MULTIPLE;
use warpix_kernel::{In2d, Out2d, Quad};
use warpix_runtime::{Blocks, Buffer};

pub use plan::Plan;
pub use warpix_gpu::jpeg::decode::Doubt;

use crate::device::{Result, Stream};
use crate::frame::Frame;
use upload::Uploaded;

/// The passes of [`settle`] before each look at the result. Two suffice for photos. A wide flat
/// area takes one for each group that it covers, and a tiled pattern may never settle.
const PASSES: [u32; 3] = [2, 6, 32];

/// Decodes the file of `plan` on `stream`, and waits to learn whether the pixels can be trusted.
pub fn decode(stream: &Stream, plan: &Plan) -> Result<Result<Frame, Doubt>> {
    let mut decoder = Decoder::unstuff(stream, plan)?;
    for passes in PASSES {
        decoder.settle(passes)?;
        let frame = decoder.reconstruct()?;
        match decoder.first_doubt()? {
            None => return Ok(Ok(frame)),
            Some(Doubt::Unsettled) => {}
            Some(doubt) => return Ok(Err(doubt)),
        }
    }
    Ok(Err(Doubt::Unsettled))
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
        let (uploaded, layout) = (Uploaded::new(stream, plan)?, plan.layout);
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

        let dcs = Dcs {
            heads: heads.view(),
            in_span: in_span.view(),
            spans: spans.view(),
        };
        let ([luma, chroma], quantizers) =
            (transform::grid(&layout), self.input.uploaded.quantizers());
        let grid =
            Blocks::new(luma + (layout.components - 1) * chroma).with_shared(plan.shape.bytes());
        let write_planes = |planes: Out2d<u8>| {
            let call = transform(
                bits.words,
                bits.tables,
                quantizers,
                layout,
                dcs,
                planes,
                doubts,
            );
            stream.launch(grid, call)
        };

        let mut frame = Frame::new(stream, plan.size(), plan.pixel_type())?;
        if layout.components == 1 {
            write_planes(frame.view_mut())?;
        } else {
            let (width, height) = (layout.size[0] as usize, layout.plane_top(3));
            let mut planes = stream.buffer_2d(width, height, ROW_MULTIPLE as usize)?;
            write_planes(planes.view_mut())?;
            to_rgb(planes.view(), layout, &mut frame, doubts)?;
        }
        Ok(frame)
    }

    /// Waits for the stream.
    fn first_doubt(&self) -> Result<Option<Doubt>> {
        let raised = self.doubts.start_download(Doubt::ALL.len())?;
        let mut doubts = Doubt::ALL.into_iter().zip(raised.read()?);
        Ok(doubts.find_map(|(doubt, &raised)| (raised != 0).then_some(doubt)))
    }
}

/// Runs stage 6.
fn to_rgb(planes: In2d<u8>, layout: Layout, frame: &mut Frame, doubts: Doubts) -> Result<()> {
    let [across, down] = color::grid(&layout);
    let (stream, grid) = (frame.stream().clone(), Blocks::new_2d(across, down));
    let out = frame.view_mut();
    match layout.sampling {
        [1, 1] => stream.launch(grid, color::to_rgb::<1, 1>(planes, layout, out, doubts)),
        [2, 1] => stream.launch(grid, color::to_rgb::<2, 1>(planes, layout, out, doubts)),
        [2, 2] => stream.launch(grid, color::to_rgb::<2, 2>(planes, layout, out, doubts)),
        [1, 2] => stream.launch(grid, color::to_rgb::<1, 2>(planes, layout, out, doubts)),
        _ => stream.launch(grid, color::to_rgb::<4, 1>(planes, layout, out, doubts)),
    }
}
