//! `--linear`.

use std::array::from_fn;
use std::sync::Arc;

use glam::DVec3;
use warpix_gpu::linear::apply_curves;
use warpix_gpu::resample::float::LEVEL_ROWS;
use warpix_kernel::lanes::LANES_ON;
use warpix_kernel::{In, Quad};
use warpix_runtime::{Buffer, Items};

use super::color_space::ColorSpace;
use super::depth::with_depth;
use super::{Context, Filter, Result};
use crate::frame::Frame;
use crate::raster::{Channels, Depth, PixelType};

/// Whether resampling is in linear light. Copying the nearest pixel is the same in any.
pub(super) fn is_linear(context: &Context) -> bool {
    context.settings.linear && context.settings.filter != Filter::Nearest
}

/// The tone curves of a colour space, on the device.
pub(super) struct Curves {
    cubics: Buffer<Quad>,
    /// The light of each 8-bit level, in a table for each number of channels.
    levels: Buffer<Quad>,
}

impl Curves {
    /// Those of the context's images, if resampling is in linear light.
    pub fn chosen(context: &mut Context) -> Result<Option<Arc<Self>>> {
        let is_linear = is_linear(context);
        let curves = || {
            context.table(context.color_space(), |stream, space| {
                Ok(Self {
                    cubics: stream.upload(&space.cubic_curves(space))?,
                    levels: stream.upload(&level_tables(space))?,
                })
            })
        };
        is_linear.then(curves).transpose()
    }

    /// The curves to linear light, in the form that resampling takes for `pixel`.
    pub fn for_reading(&self, pixel: PixelType) -> In<'_, Quad> {
        let len = self.levels.len() / 4;
        match pixel.depth {
            Depth::U8 => self
                .levels
                .view()
                .slice((pixel.channels.count() as u32 - 1) * len, len),
            _ => self.half(0),
        }
    }

    /// The curves from linear light.
    pub fn for_writing(&self) -> In<'_, Quad> {
        self.half(1)
    }

    /// `frame` as floats in linear light.
    pub fn to_linear(&self, mut frame: Frame) -> Result<Frame> {
        frame = with_depth(&frame, Depth::F32)?;
        through(self.half(0), &frame)
    }

    /// The reverse of [`to_linear`](Self::to_linear).
    pub fn to_stored(&self, mut floats: Frame, depth: Depth) -> Result<Frame> {
        floats = through(self.half(1), &floats)?;
        with_depth(&floats, depth)
    }

    fn half(&self, which: u32) -> In<'_, Quad> {
        let len = self.cubics.len() / 2;
        self.cubics.view().slice(which * len, len)
    }
}

fn level_tables(space: &ColorSpace) -> Vec<Quad> {
    let lights: [_; 256] = from_fn(|level| space.to_linear(DVec3::splat(level as f64 / 255.0)));
    let row = |channels: Channels, sample: usize| -> [Quad; 64] {
        let channel = sample % channels.count();
        let is_alpha = channels.has_alpha() && channel == channels.count() - 1;
        let value = |level: usize| {
            if is_alpha {
                level as f32
            } else {
                lights[level][channel] as f32
            }
        };
        from_fn(|quad| Quad(from_fn(|k| value(4 * quad + k).to_bits())))
    };
    let table = |channels| (0..LEVEL_ROWS as usize).flat_map(move |sample| row(channels, sample));
    Channels::ALL.into_iter().flat_map(table).collect()
}

fn through(curves: In<Quad>, frame: &Frame) -> Result<Frame> {
    let (stream, size) = (frame.stream(), frame.size());
    let mut out = Frame::new(stream, size, frame.pixel_type())?;
    let grid = Items::new_2d(size.width.div_ceil(4 * stream.pick(LANES_ON)), size.height);
    stream.launch(grid, apply_curves(frame.image(), curves, out.view_mut()))?;
    Ok(out)
}
