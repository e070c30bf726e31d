//! Resamples, blurs or sharpens any pixel type, in floats, in one launch.
//!
//! A block makes [`ROWS`] rows of a tile. It sums the source's columns into shared memory, and then
//! sums along those rows, straight to the output. In both passes an item makes a [`GROUP`] of
//! neighbouring outputs from one window, so each sample that is loaded and converted serves four.
//! Neighbouring lanes take neighbouring columns in the first pass, and rows in the second, so they
//! share their weights. Arithmetic bounds its speed.

mod down;
mod finish;
mod load;
mod sums;

pub use finish::{Finish, Sharpening};
pub use load::{LEVEL_ROWS, Stored};
pub use sums::{Axis, Batch, GROUP};
use warpix_kernel::lanes::{Floats, LANES, Run};
use warpix_kernel::prelude::*;

use self::sums::{Sums, Window};
use crate::surface::{Samples, Source};

/// Rows of a tile.
pub const ROWS_ON: PerDevice<u32> = PerDevice { gpu: 4, cpu: 8 };
const ROWS: u32 = ROWS_ON.here();
/// The most batches in a window down the columns that [`quick`] has room for.
pub const QUICK_BATCHES: u32 = 128;

/// What is resampled, and how.
#[derive(Clone, Copy, Argument)]
#[repr(C)]
pub struct Job<'a> {
    /// The image. Past an edge, the edge pixel repeats.
    pub source: Source<'a>,
    /// Each colour's curve to linear light, for [`thorough`]. With none, samples are taken as they are.
    /// Bytes have [`LEVEL_ROWS`] instead.
    pub curves: In<'a, Quad>,
    /// Whether a NaN is read as zero, and an infinity as the largest float.
    pub only_finite: bool,
    /// Across. Its windows start at whole quads.
    pub xs: Axis<'a>,
    /// Down.
    pub ys: Axis<'a>,
    /// Groups across a tile.
    pub tile_groups: u32,
}

/// The quads from one row of a tile to the next, which keep the lanes that read it in different banks.
const fn pitch(quads: u32, channels: u32) -> u32 {
    quads.next_multiple_of(8) + 1 + channels % 2
}

/// The shared memory for a tile that draws on `quads` of each row. `rows` is from [`ROWS_ON`], and
/// `batches` is the length of a window down the columns for [`quick`], and 0 for [`thorough`].
pub const fn shared_bytes(quads: u32, channels: u32, rows: u32, batches: u32) -> u32 {
    let copies = if rows == ROWS_ON.gpu { 1 } else { 2 };
    // Each end of a row may round outwards to a pair of quads.
    copies * rows * pitch(quads + 2, channels) * size_of::<Quad>() as u32
        + rows / GROUP as u32 * batches * size_of::<Batch>() as u32
        + 32
}

/// Plain sums of the samples as they are stored.
#[kernel(S in [u8, u16, f32], min_blocks = if size_of::<S>() == 4 { 5 } else { 6 })]
pub fn quick<S: Stored>(block: &mut Block<128>, job: Job, finish: Finish) {
    // Four bytes of a row are too little work to pay for a GPU thread's addresses and weights.
    if const { LANES == 1 && S::BITS == 8 } {
        resample::<S, false, 2, 128>(block, job, finish);
    } else {
        resample::<S, false, 1, 128>(block, job, finish);
    }
}

/// As [`quick`], but with curves, windows of any length down the columns, and sums of deep samples
/// that keep a flat colour exactly flat.
#[kernel(S in [u8, u16, f32], min_blocks = 2)]
pub fn thorough<S: Stored>(block: &mut Block<256>, job: Job, finish: Finish) {
    resample::<S, true, 1, 256>(block, job, finish);
}

/// The first pass takes `Q` quads at a time.
#[device]
fn resample<S: Stored, const THOROUGH: bool, const Q: usize, const THREADS: usize>(
    block: &mut Block<THREADS>,
    job: Job,
    finish: Finish,
) {
    let (xs, channels) = (job.xs, job.source.format.channels);
    let (left, top) = (block.x() * job.tile_groups, block.y() * ROWS);
    let groups = job.tile_groups.min(xs.first.len() - left);

    // The source pixels that the tile draws on, and the quads that hold them.
    let start = xs.first.get(left);
    let span = xs.first.get(left + groups - 1).abs_diff(start) + 4 * xs.batches;
    let first_quad = (start * channels as i32) >> 2;
    let early = first_quad as u32 % Q as u32;
    let quads = (early + span * channels / 4).next_multiple_of(Q as u32);
    let tall = block.shared_2d::<Quad>(pitch(quads, channels), ROWS);
    down::fill::<S, THOROUGH, Q, THREADS>(
        block,
        &job,
        tall,
        (first_quad - early as i32, top),
        quads,
    );

    let rows = with_lanes_down(block, tall, quads).window(early, 0, quads - early, ROWS / LANES);
    block.for_each_2d(ROWS / LANES, groups, |row, group| {
        let (pixels, window) = (rows.row(row), xs.window(left + group));
        let quads = match channels {
            1 => sum_across::<S, THOROUGH, 1>(pixels, start, window),
            2 => sum_across::<S, THOROUGH, 2>(pixels, start, window),
            3 => sum_across::<S, THOROUGH, 3>(pixels, start, window),
            _ => sum_across::<S, THOROUGH, 4>(pixels, start, window),
        };
        finish.store::<S, THOROUGH>(left + group, top + row * LANES, quads);
    });
}

/// The first `quads` of each row of `tall`, with a row for each lane.
#[device]
fn with_lanes_down<'b, const THREADS: usize>(
    block: &mut Block<'b, THREADS>,
    tall: Shared2d<'b, Quad>,
    quads: u32,
) -> Shared2d<'b, Run<Quad>> {
    if LANES == 1 {
        return tall.cast();
    }
    let turned = block.shared(quads);
    block.fill(turned, |x| cast(tall.flatten().get_lanes(x, tall.width())));
    turned.rows(quads, 1)
}

/// A group of pixels, in the first `C` quads of the result. `row` begins with pixel `start`.
#[device]
fn sum_across<S: Stored, const THOROUGH: bool, const C: usize>(
    row: Shared<Run<Quad>>,
    start: i32,
    window: Window,
) -> [Samples; 4] {
    let mut sums = Sums::<C>::new::<S, THOROUGH>(window, |x| {
        cast(row.cast::<[Run<f32>; C]>().get((x as i32 - start) as u32))
    });
    let (first, batches) = ((window.first - start) as u32, window.weights.len());
    let quads = row.slice(first * C as u32 / 4, batches * C as u32);
    let pixels = quads.cast::<[Run<Quad>; C]>().slice(0, batches);
    for batch in 0..batches {
        let pixels: [[Floats; C]; 4] = cast(pixels.get(batch));
        let Batch(weights) = window.weights.get(batch);
        gpu_unrolled::<4>(|k| sums.add(pixels[k], weights[k]));
    }
    let quads: [Samples; C] = cast(sums.total());
    array(|k| quads[k.min(C - 1)])
}
