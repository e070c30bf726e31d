//! The first pass: sums down the source's columns, into a tile.

use warpix_kernel::lanes::{LANES, Run};
use warpix_kernel::prelude::*;

use super::load::{Reader, Stored, alpha_every};
use super::sums::{Batch, GROUP, Sums, Window};
use super::{Job, ROWS};
use crate::filter::tile::repeat_edges;
use crate::surface::{Samples, nearest_index};

const GROUPS: u32 = ROWS / GROUP as u32;

/// Makes the rows from `top` on, for the source's `quads` from `left` on. An item takes `Q` quads
/// for each lane, and `left` and `quads` are multiples of that.
#[device]
pub(super) fn fill<S: Stored, const THOROUGH: bool, const Q: usize, const THREADS: usize>(
    block: &mut Block<THREADS>,
    job: &Job,
    tile: Shared2d<Quad>,
    (left, top): (i32, u32),
    quads: u32,
) {
    let (format, ys, first_group) = (job.source.format, job.ys, top / GROUP as u32);
    // From global memory, each batch of weights would keep a whole block waiting for the cache.
    let staged = block.shared_2d::<Batch>(if THOROUGH { 0 } else { ys.batches }, GROUPS);
    // Read afresh by each item, these leave no addresses in registers between items.
    let tops = block.shared::<i32>(GROUPS);
    if !THOROUGH {
        let staged = staged.cast::<Quad>();
        block.for_each_2d(staged.width(), GROUPS, |k, group| {
            let window = ys.window(first_group + group);
            staged.set(k, group, window.weights.cast().get(k));
            if k == 0 {
                tops.set(group, window.first);
            }
        });
    }

    let (first, skipped) = (left.max(0) as u32, (-left).max(0) as u32);
    let inside = (quads - skipped).min(format.quads().next_multiple_of(Q as u32) - first);
    block.for_each_2d(inside.div_ceil(LANES * Q as u32), GROUPS, |item, group| {
        let (x, window) = (item * LANES * Q as u32, ys.window(first_group + group));
        let sum = |alpha_every| {
            let column = Column::<S, Q> {
                source: job.source.rows.cast(),
                x: (first + x) / Q as u32,
                reader: Reader::new::<THOROUGH>(job, first + x, alpha_every),
            };
            if const { THOROUGH } {
                column.sum::<true>(window, window.first, window.weights)
            } else {
                column.sum::<false>(window, tops.get(group), staged.row(group))
            }
        };
        // For integers, a GPU gets a loop with no branch in it for each kind of pixel.
        let sums = if const { THOROUGH || S::BITS == 32 || LANES > 1 } {
            sum(alpha_every(format))
        } else {
            match alpha_every(format) {
                2 => sum(2),
                4 => sum(4),
                _ => sum(0),
            }
        };
        let to = tile.window(skipped, group * GROUP as u32, inside, GROUP as u32);
        unrolled::<Q>(|k| {
            gpu_unrolled::<GROUP>(|row| {
                (to.row(row as u32)).set_lanes(x + k as u32, Q as u32, cast(sums[k][row]));
            });
        });
    });
    repeat_edges(block, tile, format, left, quads);
}

/// `Q` quads of each row for each lane.
struct Column<'a, S: Stored, const Q: usize> {
    source: In2d<'a, [S::Four; Q]>,
    x: u32,
    reader: Reader<'a>,
}

#[device]
impl<S: Stored, const Q: usize> Column<'_, S, Q> {
    fn load(&self, y: i32) -> Run<[S::Four; Q]> {
        let y = nearest_index(y, self.source.height());
        self.source.prefetch(self.x + 4 * LANES, y);
        self.source.row(y).get_run(self.x)
    }

    fn samples(&self, run: Run<[S::Four; Q]>, quad: usize) -> Samples {
        self.reader.samples::<S>(array(|lane| run[lane][quad]))
    }

    fn sum<const THOROUGH: bool>(
        &self,
        window: Window,
        first: i32,
        weights: View<Batch, impl Space>,
    ) -> [[Samples; GROUP]; Q] {
        let load_batch = |batch: u32| {
            let top = first + 4 * batch as i32;
            let mut rows = [[[S::NOTHING; Q]; LANES as usize]; 4];
            gpu_unrolled::<4>(|k| rows[k] = self.load(top + k as i32));
            rows
        };
        let mut sums: [_; Q] = array(|quad| {
            Sums::new::<S, THOROUGH>(window, |y| self.samples(self.load(y as i32), quad))
        });
        let mut next = load_batch(0);
        for batch in 0..weights.len() {
            // The next rows are on their way while these are summed.
            let (rows, Batch(these)) = (next, weights.get(batch));
            next = load_batch((batch + 1).min(weights.len() - 1));
            gpu_unrolled::<4>(|k| {
                unrolled::<Q>(|quad| sums[quad].add(self.samples(rows[k], quad), these[k]));
            });
        }
        array(|quad| sums[quad].total())
    }
}
