//! The frame of a filter that treats each channel alike, and whose window fits in shared memory.
//!
//! A block brings a tile and its surroundings into shared memory as floats. Each lane then makes one
//! column of samples, so that it can carry work over from one row to the next.

use warpix_kernel::lanes::{Floats, Ints, LANES, Mask};
use warpix_kernel::prelude::*;

use super::tile;
use crate::surface::{Format, Source, Target};

/// Samples across a tile, and threads in a block.
pub const COLUMNS: usize = 128;
/// Rows of a tile.
pub const ROWS: u32 = 16;
const QUADS: u32 = COLUMNS as u32 / 4;

/// The quads to the left of a tile, and the quads and rows that are loaded, for this radius.
const fn surroundings([across, down]: [u32; 2], format: Format) -> (u32, [u32; 2]) {
    // One quad at least, which holds the start of a pixel that two tiles share.
    let margin = if across == 0 {
        1
    } else {
        (across * format.channels).div_ceil(4)
    };
    // A crop can start in the middle of a quad.
    let quads = QUADS + 2 * margin + (format.left * format.channels % 4).div_ceil(4);
    (margin, [quads, (ROWS + 2 * down).next_multiple_of(4)])
}

/// The shared memory that a block needs.
pub const fn shared_bytes(radius: [u32; 2], format: Format) -> u32 {
    let (_, [quads, rows]) = surroundings(radius, format);
    16 * (quads * rows + QUADS * ROWS)
}

/// For each lane, a column of [`ROWS`] outputs and the samples that they are made from.
#[derive(Clone, Copy)]
pub struct Column<'a> {
    samples: Shared2d<'a, f32>,
    /// The left edge of the first lane's window.
    left: u32,
    channels: u32,
    results: Shared2d<'a, f32>,
    /// The lanes whose samples are alpha.
    pub is_alpha: Mask,
}

#[device]
impl Column<'_> {
    /// The sample `x` pixels right of, and `y` rows below, the top left of the first output's window.
    pub fn get(&self, x: u32, y: u32) -> Floats {
        let column = self.samples.window(
            self.left + x * self.channels,
            0,
            LANES,
            self.samples.height(),
        );
        cast(column.row(y).get_run(0))
    }

    /// The samples of `count` rows, from that of [`get`](Self::get) down, with one check for all.
    pub fn samples(&self, x: u32, y: u32, count: u32) -> Shared2d<'_, f32> {
        (self.samples).window(self.left + x * self.channels, y, LANES, count)
    }

    /// Gives the output in row `y`.
    pub fn set(&self, y: u32, value: Floats) {
        self.results.row(y).set_run(0, cast(value));
    }
}

/// Runs `filter` on each column of this block's tile. Its window has `radius` across and down.
#[device]
pub fn run(
    block: &mut Block<COLUMNS>,
    source: Source,
    radius: [u32; 2],
    out: Target,
    filter: impl Fn(Column) + Sync,
) {
    let (format, left, top) = (source.format, block.x() * QUADS, block.y() * ROWS);
    let (margin, [quads, rows]) = surroundings(radius, format);
    let origin = format.left * format.channels;
    let samples = block.shared_2d::<Quad>(quads, rows);
    let results = block.shared_2d::<Quad>(QUADS, ROWS);

    tile::load(
        block,
        samples,
        format,
        (origin / 4 + left) as i32 - margin as i32,
        samples.width(),
        |quad, row| {
            let y = (top + row) as i32 - radius[1] as i32;
            unrolled::<4>(|row| source.prefetch(quad + QUADS, y + row as i32));
            source.quads(quad, y)
        },
    );
    block.for_each(COLUMNS as u32 / LANES, |item| {
        let (x, last) = (item * LANES, format.channels as i32 - 1);
        let has_alpha = format.straight_alpha | out.format.straight_alpha;
        let alpha = if has_alpha { last } else { -1 };
        filter(Column {
            samples: samples.cast(),
            left: origin % 4 + x + 4 * margin - radius[0] * format.channels,
            channels: format.channels,
            results: results.cast().window(x, 0, LANES, ROWS),
            is_alpha: ((Ints::numbers() + x as i32) & last).equals(Ints::splat(alpha)),
        });
    });
    tile::store(block, results, out, [left, top], QUADS, |_, _, samples| {
        samples
    });
}
