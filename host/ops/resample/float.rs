//! Tables and tiles for the float kernel.

use warpix_gpu::resample::float::{Axis, ROWS, Tiling, resample};
use warpix_runtime::{Blocks, Buffer, Buffer2d, PerDevice};

use super::windows::{Scaling, Windows};
use crate::device::Stream;
use crate::frame::Frame;
use crate::ops::dispatch::{with_const, with_sample};
use crate::ops::{Context, Result};

/// The most samples across a strip, or across a tile.
const STRIP_SAMPLES: PerDevice<u32> = PerDevice {
    gpu: 1024,
    cpu: 4096,
};
/// A narrower tile would spend most of its time on columns that its neighbours sum too.
const NARROWEST_TILE: u32 = 8;

struct Table {
    first: Buffer<u32>,
    weights: Buffer2d<f32>,
}

impl Table {
    fn new(stream: &Stream, &axis: &Scaling) -> Result<Self> {
        let outputs = axis.outputs() as usize;
        let taps = (0..axis.outputs())
            .map(|output| axis.window(output).len())
            .max()
            .unwrap_or(1);
        let first: Vec<u32> = (0..axis.outputs())
            .map(|output| axis.window(output).start.min(axis.inputs() - taps as u32))
            .collect();
        let mut values = vec![0.0; taps * outputs];
        for (column, output) in (0..axis.outputs()).enumerate() {
            let skipped = axis.window(output).start - first[column];
            for (tap, weight) in (skipped as usize..).zip(axis.weights(output)) {
                values[tap * outputs + column] = weight as f32;
            }
        }
        let mut weights = stream.buffer_2d(outputs, taps as u32, 1)?;
        weights.write(&values)?;
        Ok(Self {
            first: stream.upload(&first)?,
            weights,
        })
    }

    fn view(&self) -> Axis<'_> {
        Axis {
            first: self.first.view(),
            weights: self.weights.view(),
        }
    }
}

pub(super) fn launch(
    context: &mut Context,
    frame: &Frame,
    axes: [Scaling; 2],
    out: &mut Frame,
) -> Result<()> {
    let (xs, ys) = (
        context.table(axes[0], Table::new)?,
        context.table(axes[1], Table::new)?,
    );
    let (stream, pixel, size) = (frame.stream(), frame.pixel_type(), out.size());
    let channels = pixel.channels.count();

    let widest = stream.pick(STRIP_SAMPLES) / channels as u32 / 16 * 16;
    // Both ends of a tile's span round outwards to whole quads.
    let span = |width: u32| axes[0].reach(width).next_multiple_of(16) + 16;
    let widths =
        (NARROWEST_TILE..=widest.min(size.width + NARROWEST_TILE)).step_by(NARROWEST_TILE as usize);
    let width = widths
        .take_while(|&width| span(width) <= widest)
        .last()
        .unwrap_or(NARROWEST_TILE);
    let tiling = Tiling {
        width,
        strip: span(width).min(widest),
    };

    let grid = Blocks::new_2d(size.width.div_ceil(width), size.height.div_ceil(ROWS))
        .with_shared(tiling.shared_bytes(channels as u32, span(width) <= widest));
    let (source, xs, ys, out) = (frame.view(), xs.view(), ys.view(), out.view_mut());
    Ok(
        with_sample!(pixel.depth, S => with_const!(channels, C in [1, 2, 3, 4] => {
            stream.launch(grid, resample::<S, { 16 / size_of::<S>() }, C>(source, xs, ys, tiling, out))
        }))?,
    )
}
