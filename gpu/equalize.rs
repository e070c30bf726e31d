//! Histogram equalisation of luma, for the whole image or with a curve for each tile (CLAHE).
//!
//! One small kernel turns each tile's counts into a curve. Another looks each pixel's luma up in
//! the curves of the nearest tiles, and adds the change to red, green and blue, which keeps chroma.
//! A `range` is the one that [`count`](crate::histogram::count) took.

use warpix_kernel::lanes::{Floats, Ints};
use warpix_kernel::prelude::*;

use crate::histogram::{Bins, LEVELS};
use crate::pass::{Pass, THREADS};
use crate::pixels::{LUMA, Pixels, byte_luma, weigh};
use crate::sample::Sample;
use crate::strip::{Tiles, is_finite};

/// How counts become a curve.
#[derive(Clone, Copy, Argument)]
#[repr(C)]
pub struct Shaping {
    /// No bin keeps more than this many times the mean count. The rest is shared among all bins.
    pub limit: f64,
    /// The level of white.
    pub full: f32,
    /// Whether the darkest pixels become black.
    pub from_black: bool,
}

/// Bits enough for any count of pixels.
const COUNT_BITS: u32 = 48;

/// Gives each bin of a tile the share of pixels that are no brighter. A block takes one tile.
#[kernel(shared = 256 * 8)]
pub fn accumulate(
    block: &mut Block,
    counts: In<u64>,
    range: In<u32>,
    shaping: Shaping,
    curves: Out<f32>,
) {
    let Some(bins) = Bins::new(range, shaping.full) else {
        return;
    };
    let (start, each) = (block.x() * bins.count, bins.count / 256);
    let (counts, curve) = (
        counts.slice(start, bins.count),
        curves.slice(start, bins.count),
    );
    let own = |thread: u32| counts.slice(thread * each, each);

    // A bin's number goes above its count, so that the minimum finds the darkest bin's count.
    let join = |a: [u64; 2], b: [u64; 2]| [a[0] + b[0], a[1].min(b[1])];
    let [total, darkest] = block.reduce(256, [0, u64::MAX], join, |thread| {
        let mut found = [0, u64::MAX];
        repeat(each, |k| {
            let count = own(thread).get(k);
            let numbered = u64::from(thread * each + k) << COUNT_BITS | count;
            found = join(found, [count, if count == 0 { u64::MAX } else { numbered }]);
        });
        found
    });
    let black = if shaping.from_black {
        total.min(darkest % (1 << COUNT_BITS))
    } else {
        0
    };

    // Sums stay in integers, where order doesn't matter: counts under the ceiling, and above them
    // the number of bins over it.
    let mean = 1.0 / bins.count as f64;
    let ceiling = shaping.limit * total as f64 * mean;
    let clipped = |count: u64| {
        if count as f64 > ceiling {
            1 << COUNT_BITS
        } else {
            count
        }
    };
    let kept = |sum: u64| (sum % (1 << COUNT_BITS)) as f64 + (sum >> COUNT_BITS) as f64 * ceiling;
    let sum_of = |thread: u32| {
        let mut sum = 0;
        repeat(each, |k| sum += clipped(own(thread).get(k)));
        sum
    };
    let before = block.shared::<u64>(256);
    let all = block.scan(
        0,
        |a, b| a + b,
        |thread| (sum_of(thread), ()),
        |thread, sum, ()| before.set(thread, sum),
    );

    let shared = (total as f64 - kept(all)) * mean;
    let gain = f64::from(shaping.full) / (total - black) as f64;
    block.for_each(256, |thread| {
        let mut sum = before.get(thread);
        repeat(each, |k| {
            sum += clipped(own(thread).get(k));
            let bin = thread * each + k;
            let rank = kept(sum) + shared * (bin + 1) as f64 - black as f64;
            let level = match total - black {
                // With one level or none, there is nothing to spread.
                0 => (bin as f32 + bins.origin) / bins.scale,
                _ => (rank.max(0.0) * gain) as f32,
            };
            curve.set(bin, level);
        });
    });
}

/// Moves each pixel's luma along `curve`.
#[kernel(S in [u8, u16, f32], min_blocks = 12, shared = 4 * LEVELS)]
pub fn remap<S: Sample>(block: &mut Block<THREADS>, pass: Pass, range: In<u32>, curve: In<f32>) {
    let (bins, changes) = (Bins::new(range, S::FULL), block.shared::<i32>(LEVELS));
    if S::BITS == 8 {
        block.fill(changes, |bin| {
            Floats::splat(curve.get(bin)).round().lane(0) - bin as i32
        });
    }
    pass.run::<S>(block, |pixels, _| match bins {
        _ if S::BITS == 8 => add_to_bytes(pixels, |_, luma| changes.gather(luma)),
        Some(bins) => move_luma(pixels, bins, |_, level| level.on(curve, Ints::splat(0))),
        None => {}
    });
}

/// Moves each pixel's luma along a blend of the four nearest tiles' `curves`, which cover full scale.
#[kernel(S in [u8, u16, f32], min_blocks = 6)]
pub fn remap_tiles<S: Sample>(
    block: &mut Block<THREADS>,
    pass: Pass,
    tiles: Tiles,
    curves: In<f32>,
) {
    // Each neighbour has a view, so that one index serves all four.
    let right = LEVELS * u32::from(tiles.columns > 1);
    let below = LEVELS * tiles.columns * u32::from(tiles.rows > 1);
    let from = |start: u32| curves.slice(start, curves.len() - right - below);
    let pairs = [[from(0), from(right)], [from(below), from(below + right)]];

    pass.run::<S>(block, |pixels, at| {
        let (row, down) = Axis::new(at.y, tiles.height, tiles.rows).nearest_tiles(0);
        let along = Axis::new(at.x, tiles.width, tiles.columns);
        move_luma(pixels, Bins::full_scale(S::FULL), |place, level| {
            let (column, across) = along.nearest_tiles(place);
            let start = (row * tiles.columns as i32 + column) * LEVELS as i32;
            let blend = |[a, b]: [In<f32>; 2]| mix(level.on(a, start), level.on(b, start), across);
            mix(blend(pairs[0]), blend(pairs[1]), down)
        });
    });
}

/// A luma's place among the bins.
#[derive(Clone, Copy)]
struct Level {
    bin: Ints,
    /// How far it is towards the next bin. An 8-bit luma has a bin of its own.
    fraction: Option<Floats>,
}

#[device]
impl Level {
    /// Its value on the curve that begins at `start`. A bin past the last has no weight.
    fn on(self, curves: In<f32>, start: Ints) -> Floats {
        let at = |step: i32| curves.gather_clamped(start + self.bin + step);
        match self.fraction {
            Some(fraction) => mix(at(0), at(1), fraction),
            None => at(0),
        }
    }
}

/// Adds what `change` makes of each 8-bit pixel's place and luma to its colour.
#[device]
fn add_to_bytes<S: Sample>(pixels: &mut Pixels<S>, change: impl Fn(i32, Ints) -> Ints) {
    let words = pixels.words;
    pixels.map(|place, [.., alpha]| {
        let word = words[place as usize];
        let change = change(place, byte_luma(word));
        // A product with a weight of 1 takes a byte and adds it, in one instruction.
        let plus =
            |high: bool, weights: i32| change.add_byte_products(word, high, Ints::splat(weights));
        [plus(false, 1), plus(false, 1 << 16), plus(true, 1), alpha]
    });
}

#[device]
fn move_luma<S: Sample>(pixels: &mut Pixels<S>, bins: Bins, curve: impl Fn(i32, Level) -> Floats) {
    if S::BITS == 8 {
        return add_to_bytes(pixels, |place, bin| {
            let fraction = None;
            curve(place, Level { bin, fraction }).round() - bin
        });
    }
    pixels.map_color(|place, color| {
        let luma = weigh(color, LUMA);
        let position = bins.position(luma);
        let (bin, fraction) = (position.floor().round(), Some(position - position.floor()));
        let moved = curve(place, Level { bin, fraction });
        array(|channel| is_finite::<S>(luma).select(color[channel] - luma + moved, color[channel]))
    });
}

/// Places along one axis, counted in tiles from the border of the first two.
#[derive(Clone, Copy)]
struct Axis {
    first: Floats,
    step: f32,
    /// Just short of the last tile's centre, so that a pixel always lies between two.
    end: f32,
}

#[device]
impl Axis {
    fn new(first: Ints, side: u32, count: u32) -> Self {
        let step = 1.0 / side as f32;
        Self {
            first: first
                .to_floats()
                .fma(Floats::splat(step), Floats::splat(-1.0)),
            step,
            end: (count as f32 - 1.500_000_5).max(-0.5),
        }
    }

    /// The tile whose centre comes before a pixel of the group, and the weight of the one after it.
    fn nearest_tiles(self, pixel: i32) -> (Ints, Floats) {
        let place = Floats::splat(pixel as f32).fma(Floats::splat(self.step), self.first);
        let place = place.clamp(-0.5, self.end);
        let tile = place.round();
        (tile, place - tile.to_floats() + 0.5)
    }
}

#[device]
fn mix(from: Floats, to: Floats, fraction: Floats) -> Floats {
    (to - from).fma(fraction, from)
}
