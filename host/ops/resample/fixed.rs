//! Tables and tiles for the fixed-point kernel.

use warpix_gpu::resample::fixed::{Axis, FRACTION_BITS, GROUP, Tile, WeightPairs, resample};
use warpix_gpu::sample::ROW_MULTIPLE;
use warpix_kernel::lanes::BYTES_ON;
use warpix_runtime::{Blocks, Buffer, MAX_SHARED_BYTES, PerDevice};

use super::windows::{Windows, rounded};
use crate::device::Stream;
use crate::frame::Frame;
use crate::ops::{Context, Result};
use crate::raster::{Depth, PixelType};

/// A tile's width is a multiple of this.
const TILE_STEP: PerDevice<u32> = PerDevice { gpu: 4, cpu: 32 };
/// The most bytes of a source row, or of an output row, that a tile should span. A GPU wants several
/// blocks on each multiprocessor, and a core wants its tile in cache.
const TILE_BYTES: PerDevice<u32> = PerDevice {
    gpu: 848,
    cpu: 6144,
};
/// Tiles are made narrower until there are this many: a GPU with few blocks mostly waits for loads.
const FEWEST_TILES: PerDevice<u32> = PerDevice { gpu: 256, cpu: 1 };
/// The longest reach of the narrowest tile that still fits in a GPU's shared memory: about 50:1.
const LONGEST_REACH: u32 = 448;
/// The same down the columns, where only the weights take room. Past it, 14 bits are too few.
const LONGEST_REACH_DOWN: u32 = 1400;

/// Whether the kernel takes this job. The answer is the same on every device, as the bytes must be.
pub(super) fn suits<W: Windows>(pixel: PixelType, [xs, ys]: [W; 2]) -> bool {
    let fits = |axis: W, longest| {
        axis.reach(TILE_STEP.gpu) <= longest && axis.reach(GROUP as u32) < axis.inputs()
    };
    let longest_down = if xs.reach(TILE_STEP.gpu) <= TILE_STEP.gpu + 1 {
        LONGEST_REACH_DOWN
    } else {
        LONGEST_REACH
    };
    pixel.depth == Depth::U8
        && !pixel.channels.has_alpha()
        && fits(xs, LONGEST_REACH)
        && fits(ys, longest_down)
}

struct Table {
    first: Buffer<u32>,
    weights: Buffer<WeightPairs>,
    pairs: u32,
    alike: [u32; 2],
}

impl Table {
    fn new(stream: &Stream, &axis: &impl Windows) -> Result<Self> {
        // Padding, and the rows of a last tile, repeat the last output.
        let groups = axis.outputs().next_multiple_of(ROW_MULTIPLE) / GROUP as u32;
        let output = |group: u32, member: usize| {
            (group * GROUP as u32 + member as u32).min(axis.outputs() - 1)
        };
        let window = |group: u32| {
            axis.window(output(group, 0)).start..axis.window(output(group, GROUP - 1)).end
        };
        let pairs = (0..groups)
            .map(|group| window(group).len().div_ceil(2))
            .max()
            .unwrap_or(1);
        let first: Vec<u32> = (0..groups)
            .map(|group| window(group).start.min(axis.inputs() - 2 * pairs as u32))
            .collect();

        let mut weights = vec![WeightPairs::default(); first.len() * pairs];
        for (group, weights) in (0..).zip(weights.chunks_mut(pairs)) {
            for member in 0..GROUP {
                let skipped = axis.window(output(group, member)).start - first[group as usize];
                for (tap, weight) in (skipped as usize..)
                    .zip(rounded(axis.weights(output(group, member)), FRACTION_BITS))
                {
                    weights[tap / 2].0[member] |= u32::from(weight as u16) << (tap % 2 * 16);
                }
            }
        }
        let alike = longest_run(weights.chunks(pairs));
        weights.drain(alike[0] * pairs..alike[1] * pairs);
        Ok(Self {
            alike: alike.map(|group| group as u32),
            first: stream.upload(&first)?,
            weights: stream.upload(&weights)?,
            pairs: pairs as u32,
        })
    }

    fn view(&self) -> Axis<'_> {
        Axis {
            first: self.first.view(),
            weights: self.weights.view(),
            pairs: self.pairs,
            alike: self.alike,
        }
    }
}

/// The first and the last place of the longest run of equal items.
fn longest_run<T: PartialEq>(items: impl Iterator<Item = T>) -> [usize; 2] {
    let (items, mut end) = (Vec::from_iter(items), 0);
    let runs = items.chunk_by(T::eq).map(|run| {
        end += run.len();
        [end - run.len(), end - 1]
    });
    runs.max_by_key(|[first, last]| last - first)
        .unwrap_or_default()
}

/// With an `amount` above 0, and up to 1, the axes must be a blur's, and the result is an unsharp mask.
pub(super) fn launch(
    context: &mut Context,
    frame: &Frame,
    axes: [impl Windows; 2],
    amount: f32,
    out: &mut Frame,
) -> Result<()> {
    let (xs, ys) = (
        context.table(axes[0], Table::new)?,
        context.table(axes[1], Table::new)?,
    );
    let (stream, channels) = (frame.stream(), frame.pixel_type().channels.count() as u32);
    let rows = stream.pick(BYTES_ON);
    // An unsharp mask reads whole vectors of the source.
    let step = if amount > 0.0 {
        rows
    } else {
        stream.pick(TILE_STEP)
    };

    // The last group's window may be longer than its outputs need.
    let span = |width: u32| axes[0].reach(width) + 2;
    let tile_bytes = stream.pick(TILE_BYTES);
    let fits = |width: &u32| span(*width).max(*width) * channels <= tile_bytes;
    let widths = (step..=out.padded_width()).step_by(step as usize);
    let mut width = widths.take_while(fits).last().unwrap_or(step);

    // Long windows' weights can take the room of the pixels.
    let (xs, ys, size) = (xs.view(), ys.view(), out.size());
    let shared = |width| {
        Tile {
            rows,
            width,
            span: span(width),
            channels,
        }
        .shared_bytes(&xs, &ys)
    };
    let tiles = |width: u32| size.width.div_ceil(width) * size.height.div_ceil(rows);
    let is_too_wide = |width| {
        tiles(width) < stream.pick(FEWEST_TILES) || shared(width) > stream.pick(MAX_SHARED_BYTES)
    };
    while width > step && is_too_wide(width) {
        width = (width / 2).next_multiple_of(step);
    }
    let shared = shared(width);
    let grid =
        Blocks::new_2d(size.width.div_ceil(width), size.height.div_ceil(rows)).with_shared(shared);
    Ok(match channels {
        1 => stream.launch(
            grid,
            resample::<1>(frame.view(), xs, ys, amount, width, out.view_mut()),
        ),
        _ => stream.launch(
            grid,
            resample::<3>(frame.view(), xs, ys, amount, width, out.view_mut()),
        ),
    }?)
}
