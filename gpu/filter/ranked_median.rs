//! Medians of large windows, for samples that have too many values for a histogram.
//!
//! [`rank`] sorts each channel of a tile and its surroundings, which is a square. [`select`] then
//! slides a window down each column, as [`wide_median`](super::wide_median) does, with a guess that
//! moves through the ranks. The cost for a pixel grows with a window's side, and not with its area.

use warpix_kernel::lanes::{Floats, Ints, LANES};
use warpix_kernel::prelude::*;

use crate::surface::{Source, Target};

/// Ranks that the guess passes in one step.
const GROUP: usize = PerDevice { gpu: 16, cpu: 32 }.here();
const RUNS: usize = GROUP / LANES as usize;
const THREADS: usize = 64;
/// The bits that a pass sorts by, and the parts of the list that are counted side by side.
const SPLIT: [u32; 2] = PerDevice {
    gpu: [4, THREADS as u32],
    cpu: [8, 1],
}
.here();

/// The tiles of one launch, and how their samples are compared.
#[derive(Clone, Copy, Argument)]
#[repr(C)]
pub struct Plan {
    /// The window's side.
    pub side: u32,
    /// A tile's side, which is a multiple of 8.
    pub tile: u32,
    /// The side of a square that holds a tile's windows, which is a multiple of 8.
    pub square: u32,
    /// The number of the first tile, counted row by row.
    pub first: u32,
    /// What makes every sample a whole number of 16 bits, or 0 if nothing does.
    pub scale: f32,
    /// Whether a block has the shared memory for two entries for each sample, and sorts there.
    pub sorts_in_shared: bool,
}

/// A sample, as a number that sorts as it does, and its column and row in the low and high half.
#[derive(Clone, Copy, Portable)]
#[repr(C, align(8))]
pub struct Entry {
    key: u32,
    place: u32,
}

#[device]
impl Plan {
    /// The top left pixel of this launch's tile number `tile`.
    fn corner(&self, tile: u32, width: u32) -> [u32; 2] {
        let (tile, across) = (self.first + tile, width.div_ceil(self.tile));
        [tile % across * self.tile, tile / across * self.tile]
    }

    fn key(&self, sample: f32) -> u32 {
        if self.scale > 0.0 {
            return (sample.fma(self.scale, 8_388_608.0)).to_bits() & 0xffff;
        }
        let bits = sample.to_bits();
        bits ^ ((bits as i32 >> 31) as u32 | 1 << 31)
    }

    fn samples(&self, keys: Ints) -> Floats {
        if self.scale > 0.0 {
            return keys.to_floats() / self.scale;
        }
        (keys ^ (((keys ^ -1) >> 31) | i32::MIN)).as_floats()
    }
}

/// The shared memory that a block of [`rank`] always takes.
pub const COUNTERS_BYTES: u32 = 64 * THREADS as u32;

/// Block `x`, `y` sorts channel `x` of tile `y`. Its share of `scratch`, which is two entries for
/// each sample, then starts with the entries in order, followed by only their places, and by each
/// place's rank.
#[kernel(shared = COUNTERS_BYTES)]
pub fn rank(block: &mut Block<THREADS>, source: Source, plan: Plan, scratch: Out<Entry>) {
    let (square, count) = (plan.square, plan.square * plan.square);
    let start = (block.y() * source.format.channels + block.x()) * 2 * count;
    let lists = scratch.slice(start, 2 * count);
    let rest = lists.slice(count, count).cast::<u32>();
    let record = |rank: u32, entry @ Entry { place, .. }: Entry| {
        lists.set(rank, entry);
        rest.set(rank, place);
        rest.set(count + (place >> 16) * square + (place & 0xffff), rank);
    };
    if plan.sorts_in_shared {
        let near = block.shared(2 * count);
        sort(block, source, plan, near, &record);
    } else {
        sort(block, source, plan, lists, &record);
    }
}

/// Sorts this block's square back and forth between the halves of `lists`, ending in the first.
#[device]
fn sort(
    block: &mut Block<THREADS>,
    source: Source,
    plan: Plan,
    lists: View<Entry, impl Writable>,
    record: &(impl Fn(u32, Entry) + Sync),
) {
    let (format, square, count) = (source.format, plan.square, lists.len() / 2);
    let (mut from, mut to) = (lists.slice(0, count), lists.slice(count, count));
    let [left, top] = plan.corner(block.y(), format.width);
    let (channel, radius) = (block.x(), plan.side as i32 / 2);
    block.for_each_2d(square, square, |x, y| {
        let [red, green, blue, alpha] =
            source.pixel((left + x) as i32 - radius, (top + y) as i32 - radius);
        let sample = match channel {
            0 => red,
            _ if format.straight_alpha & (channel == format.channels - 1) => alpha,
            1 => green,
            _ => blue,
        };
        let (key, place) = (plan.key(sample), y << 16 | x);
        from.set(y * square + x, Entry { key, place });
    });

    let counts = block.shared::<u32>(SPLIT[1] << SPLIT[0]);
    for pass in 0..if plan.scale > 0.0 { 16 } else { 32 } / SPLIT[0] {
        sort_by_digit(block, from, pass * SPLIT[0], counts, to);
        (from, to) = (to, from);
    }
    block.for_each(count, |rank| record(rank, from.get(rank)));
}

/// One pass of a radix sort, which keeps the order of entries whose digit at bit `shift` is equal.
#[device]
fn sort_by_digit<S: Writable>(
    block: &mut Block<THREADS>,
    from: View<Entry, S>,
    shift: u32,
    counts: Shared<u32>,
    to: View<Entry, S>,
) {
    let ([bits, parts], share) = (SPLIT, counts.len() / THREADS as u32);
    // Counts a part's digits. Once the counts start at the right places, that sorts its entries.
    let count = |part: u32, then: Option<View<Entry, S>>| {
        // An odd length keeps neighbouring parts in different banks.
        let len = from.len().div_ceil(parts) | 1;
        for index in part * len..from.len().min((part + 1) * len) {
            let entry = from.get(index);
            let counter = (entry.key >> shift) % (1 << bits) * parts + part;
            let before = counts.get(counter);
            counts.set(counter, before + 1);
            if let Some(to) = then {
                to.set(before, entry);
            }
        }
    };
    block.fill(counts, |_| 0);
    block.for_each(parts, |part| count(part, None));
    let own = |thread: u32| thread * share..(thread + 1) * share;
    block.scan(
        0,
        |a, b| a + b,
        |thread| {
            (
                own(thread).map(|counter| counts.get(counter)).sum::<u32>(),
                (),
            )
        },
        |thread, mut before, ()| {
            for counter in own(thread) {
                let next = before + counts.get(counter);
                counts.set(counter, before);
                before = next;
            }
        },
    );
    block.for_each(parts, |part| count(part, Some(to)));
}

/// The places of [`GROUP`] ranks.
type Places = [Quad; GROUP / 4];

/// The rank of the median of the window at `corner`. It moves `guess`, which counts groups, to that
/// rank's, and keeps `below` the number of the window's samples in the groups before.
#[device]
fn settle(groups: In<Places>, corner: u32, side: u32, guess: &mut u32, below: &mut u32) -> u32 {
    // A bit for each rank that is in the window. The top bit of each half shows what doesn't borrow.
    let members = |group: u32| -> u32 {
        const TOPS: i32 = 0x8000_8000u32 as i32;
        let (places, mut members): ([Ints; RUNS], _) = (cast(groups.get(group)), 0);
        unrolled::<RUNS>(|k| {
            let past_start = (places[k] | TOPS) - corner as i32;
            let past_end = past_start - side as i32 * 0x1_0001;
            let inside = (past_start & (past_end ^ -1) & TOPS).equals(Ints::splat(TOPS));
            members |= inside.bits() << (k as u32 * LANES);
        });
        members
    };
    let half = side * side / 2;
    let mut inside = 0;
    if *below <= half {
        inside = members(*guess);
    }
    while *below > half {
        *guess -= 1;
        inside = members(*guess);
        *below -= inside.count_ones();
    }
    while *below + inside.count_ones() <= half {
        *below += inside.count_ones();
        *guess += 1;
        inside = members(*guess);
    }
    for _ in *below..half {
        inside &= inside - 1;
    }
    *guess * GROUP as u32 + inside.trailing_zeros()
}

/// Makes columns of tile `at.y`, from the `scratch` that [`rank`] left.
#[kernel(min_blocks = 3)]
pub fn select(at: Index, scratch: In<Entry>, plan: Plan, out: Target) {
    let (format, side, count) = (out.format, plan.side, plan.square * plan.square);
    let ([left, top], x) = (plan.corner(at.y, format.width), at.x * LANES);
    if left + x >= format.width {
        return;
    }
    let (zero, one) = (Ints::splat(0), Ints::splat(1));
    // For each channel, the guesses and the counts below them.
    let mut states = [[[0u32; LANES as usize]; 2]; 4];
    for y in 0..plan.tile.min(out.rows.height() - top) {
        let mut pixels = [Floats::splat(0.0); 4];
        gpu_unrolled::<4>(|channel| {
            if channel as u32 >= format.channels {
                return;
            }
            let start = (at.y * format.channels + channel as u32) * 2 * count;
            let (entries, rest) = (
                scratch.slice(start, count),
                scratch.slice(start + count, count),
            );
            let [guesses, belows] = &mut states[channel];
            if y > 0 {
                let ranks = rest.cast::<i32>().slice(count, count);
                let row = |y: u32| ranks.slice(y * plan.square + x, side + LANES - 1);
                let (leaving, entering) = (row(y - 1), row(y + side - 1));
                let [guess, mut below]: [Ints; 2] = [cast(*guesses), cast(*belows)];
                let limit = guess * GROUP as i32;
                let is_below = |row: In<i32>, tap: u32| {
                    cast::<_, Ints>(row.get_run(tap))
                        .less(limit)
                        .select(one, zero)
                };
                repeat(side, |tap| {
                    below = is_below(entering, tap) - is_below(leaving, tap) + below
                });
                *belows = cast(below);
            }
            let mut keys = [0u32; LANES as usize];
            for (lane, key) in keys.iter_mut().enumerate() {
                let corner = y << 16 | (x + lane as u32);
                let rank = settle(
                    rest.cast(),
                    corner,
                    side,
                    &mut guesses[lane],
                    &mut belows[lane],
                );
                *key = entries.get(rank).key;
            }
            pixels[channel] = plan.samples(cast(keys));
        });
        if format.channels == 2 {
            pixels[3] = pixels[1];
        }
        out.set_pixels(left + x, 1, top + y, pixels);
    }
}
