//! Where the samples go, and the stage that makes pixels of them.

use std::ops::Range;

use warpix_gpu::jpeg::decode::layout::Layout;
use warpix_gpu::jpeg::decode::{Doubts, color};
use warpix_kernel::Out2d;
use warpix_kernel::lanes::LANES_ON;
use warpix_runtime::{Blocks, Buffer2d};

use super::Plan;
use crate::device::{Result, Stream};
use crate::frame::Frame;

/// A frame, and the planes of samples that it is made from.
pub(super) struct Planes {
    pub layout: Layout,
    pub frame: Frame,
    /// Absent for grey, whose one plane is the frame.
    samples: Option<Buffer2d<u8>>,
}

impl Planes {
    /// In colour, the planes are rings: see [`Layout::ring`].
    pub fn new(stream: &Stream, plan: &Plan, ring: u32) -> Result<Self> {
        let frame = Frame::new(stream, plan.size(), plan.pixel_type())?;
        let (mut layout, mut samples) = (plan.layout, None);
        if layout.components > 1 {
            layout.ring = ring;
            let (width, height) = (layout.size[0] as usize, layout.plane_top(3));
            // Stage 6 reads 16 samples in each lane, and an MCU can be 32 wide.
            let multiple = (16 * stream.pick(LANES_ON)).max(32);
            samples = Some(stream.buffer_2d(width, height, multiple as usize)?);
        }
        Ok(Self {
            layout,
            frame,
            samples,
        })
    }

    pub fn view_mut(&mut self) -> Out2d<'_, u8> {
        match &mut self.samples {
            Some(samples) => samples.view_mut(),
            None => self.frame.view_mut(),
        }
    }

    /// Runs stage 6 on `bands`.
    pub fn convert(&mut self, bands: Range<u32>, doubts: Doubts) -> Result<()> {
        let Some(samples) = &self.samples else {
            return Ok(());
        };
        let (stream, layout, out) = (samples.stream(), self.layout, self.frame.view_mut());
        let across = layout.size[0].div_ceil(16 * stream.pick(color::GROUPS));
        let grid = Blocks::new_2d(across, bands.len() as u32);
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
