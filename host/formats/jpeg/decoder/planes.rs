//! Where the samples go, and the stages that make pixels of them.

use std::ops::Range;

use warpix_gpu::jpeg::decode::half::{Factor, Halves, details_row};
use warpix_gpu::jpeg::decode::layout::Layout;
use warpix_gpu::jpeg::decode::risk::add_risks;
use warpix_gpu::jpeg::decode::{Doubts, color};
use warpix_kernel::lanes::LANES_ON;
use warpix_kernel::{In, Out2d};
use warpix_runtime::{Blocks, Buffer, Buffer2d};

use super::{Part, Plan};
use crate::device::{Result, Stream};
use crate::frame::Frame;
use crate::raster::Size;

/// A frame, and the planes of samples that it is made from.
pub(super) struct Planes {
    /// That of the blocks which fill them.
    pub layout: Layout,
    pub frame: Frame,
    /// Absent for grey, whose one plane is the frame.
    samples: Option<Buffer2d<u8>>,
    /// Present at half the size.
    losses: Option<Losses>,
}

struct Losses {
    details: Buffer2d<f32>,
    risk: Buffer<u32>,
}

/// What a transform writes to.
pub(super) enum Target<'a> {
    Whole(Out2d<'a, u8>),
    Half(Halves<'a>),
}

impl Planes {
    /// For the blocks of `layout`. In colour, the planes are rings: see [`Layout::ring`].
    pub fn new(stream: &Stream, plan: &Plan, mut layout: Layout, ring: u32) -> Result<Self> {
        let (is_half, is_color) = (plan.part == Part::Half, layout.components > 1);
        if is_color {
            layout.ring = ring;
        }
        let made = if is_half { layout.halved() } else { layout };
        let size = Size::new(made.size[0], made.size[1]);
        let frame = Frame::new(stream, size, plan.pixel_type())?;
        // Stage 6 reads 16 samples in each lane, and an MCU can be 32 wide.
        let multiple = (16 * stream.pick(LANES_ON)).max(32) as usize;
        let samples =
            is_color.then(|| stream.buffer_2d(size.width as usize, made.plane_top(3), multiple));
        let losses = is_half.then(|| -> Result<_> {
            let rows = details_row(&made, 3, made.plane_top(1) - 1);
            Ok(Losses {
                details: stream.buffer_2d(size.width.div_ceil(4) as usize, rows, multiple / 4)?,
                risk: stream.zeroed(1)?,
            })
        });
        Ok(Self {
            layout,
            frame,
            samples: samples.transpose()?,
            losses: losses.transpose()?,
        })
    }

    pub fn target<'a>(&'a mut self, factors: In<'a, Factor>) -> Target<'a> {
        let planes = match &mut self.samples {
            Some(samples) => samples.view_mut(),
            None => self.frame.view_mut(),
        };
        match &mut self.losses {
            None => Target::Whole(planes),
            Some(losses) => Target::Half(Halves {
                factors,
                planes,
                details: losses.details.view_mut(),
            }),
        }
    }

    /// The layout of the samples.
    fn made(&self) -> Layout {
        match self.losses {
            Some(_) => self.layout.halved(),
            None => self.layout,
        }
    }

    /// The bands of stage 6 that cover the frame.
    pub fn bands(&self) -> u32 {
        color::bands(&self.made())
    }

    /// The rows of MCUs that `bands` bands from the top need.
    pub fn mcu_rows(&self, bands: u32) -> u32 {
        let rows = (bands * color::ROWS) << u32::from(self.losses.is_some());
        (rows / 8 / self.layout.sampling[1]).min(self.layout.mcus_along(1))
    }

    /// Runs stage 6 on `bands`, and at half the size adds up their risk.
    pub fn convert(&mut self, bands: Range<u32>, doubts: Doubts) -> Result<()> {
        let Some(samples) = &self.samples else {
            return Ok(());
        };
        let (stream, layout) = (samples.stream(), self.made());
        if let Some(Losses { details, risk }) = &mut self.losses {
            let row = |band: u32| layout.size[1].min(band * color::ROWS).div_ceil(4);
            let (first, planes, total) = (row(bands.start), samples.view(), risk.view_mut());
            stream.launch(
                Blocks::new(row(bands.end) - first),
                add_risks(planes, details.view(), self.layout, first, total, doubts),
            )?;
        }
        let across = layout.size[0].div_ceil(16 * stream.pick(color::GROUPS));
        let (grid, out) = (
            Blocks::new_2d(across, bands.len() as u32),
            self.frame.view_mut(),
        );
        macro_rules! to_rgb {
            ($($sampling:literal),*) => {{
                let call = color::to_rgb::<$($sampling),*>(samples.view(), layout, bands.start, out, doubts);
                stream.launch(grid, call)
            }};
        }
        match layout.sampling {
            [1, 1] => to_rgb!(1, 1),
            [2, 1] => to_rgb!(2, 1),
            [2, 2] => to_rgb!(2, 2),
            [1, 2] => to_rgb!(1, 2),
            _ => to_rgb!(4, 1),
        }
    }
}
