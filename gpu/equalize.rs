//! Histogram equalisation of luma, for the whole image or with a curve for each tile (CLAHE).
//!
//! One small kernel turns each tile's counts into a curve. The other looks each pixel's luma up in
//! the curves of the nearest tiles, and adds the change to red, green and blue, which keeps chroma.

use warpix_kernel::lanes::{Floats, Ints, LANES};
use warpix_kernel::prelude::*;

use crate::histogram::{Bins, Tiles, is_finite};
use crate::pixels::{Image, LUMA, Pixels, weigh};
use crate::sample::Sample;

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

/// Gives each bin of a tile the share of pixels that are no brighter. A block takes one tile.
#[kernel]
pub fn accumulate(
    block: &mut Block,
    counts: In<u64>,
    bins: Bins,
    shaping: Shaping,
    curves: Out<f32>,
) {
    let start = block.x() * bins.count;
    let (counts, curve) = (
        counts.slice(start, bins.count),
        curves.slice(start, bins.count),
    );
    let total = block.reduce(bins.count, 0, |a, b| a + b, |bin| counts.get(bin));
    let darkest = block.reduce(
        bins.count,
        bins.count - 1,
        |a, b| a.min(b),
        |bin| {
            if counts.get(bin) == 0 { u32::MAX } else { bin }
        },
    );
    let black = if shaping.from_black {
        counts.get(darkest)
    } else {
        0
    };

    // Sums stay in integers, where order doesn't matter: counts under the ceiling, and bins over it.
    let ceiling = shaping.limit * total as f64 / bins.count as f64;
    let clipped = |bin: u32| {
        if counts.get(bin) as f64 > ceiling {
            [0, 1]
        } else {
            [counts.get(bin), 0]
        }
    };
    let add = |a: [u64; 2], b: [u64; 2]| [a[0] + b[0], a[1] + b[1]];
    let kept = |[under, over]: [u64; 2]| under as f64 + over as f64 * ceiling;
    let shared =
        (total as f64 - kept(block.reduce(bins.count, [0; 2], add, clipped))) / bins.count as f64;

    let each = bins.count / 256;
    let own = |thread: u32| thread * each..(thread + 1) * each;
    let sum = |thread: u32| {
        (
            own(thread).fold([0; 2], |sum, bin| add(sum, clipped(bin))),
            (),
        )
    };
    block.scan([0; 2], add, sum, |thread, mut sum, ()| {
        for bin in own(thread) {
            sum = add(sum, clipped(bin));
            let rank = kept(sum) + shared * (bin + 1) as f64 - black as f64;
            let level = match total - black {
                // With one level or none, there is nothing to spread.
                0 => (bin as f32 + bins.origin) / bins.scale,
                others => (rank.max(0.0) / others as f64) as f32 * shaping.full,
            };
            curve.set(bin, level);
        }
    });
}

/// Moves each pixel's luma along `curves`, blending those of the four nearest tiles.
#[kernel(S in [u8, u16, f32])]
pub fn remap<S: Sample>(
    at: Index,
    image: Image,
    tiles: Tiles,
    bins: Bins,
    curves: In<f32>,
    out: Out2d<u8>,
) {
    // The rows that were counted last may still be in the cache.
    let (group, y) = (at.x * LANES, image.rows.height() - 1 - at.y);
    let mut pixels = Pixels::<S>::load(image.rows.cast().row(y), group, image.channels);

    if tiles.columns * tiles.rows == 1 {
        move_luma(&mut pixels, bins, |_, level| {
            level.on(curves, Ints::splat(0))
        });
    } else {
        let (row, down) = nearest_tiles(Ints::splat(y as i32), tiles.height, tiles.rows);
        let (next, below) = (bins.count as i32, (tiles.columns * bins.count) as i32);
        let columns = Pixels::<S>::columns(group);
        move_luma(&mut pixels, bins, |place, level| {
            let (column, across) = nearest_tiles(columns + place, tiles.width, tiles.columns);
            let pair = |start: Ints| {
                mix(
                    level.on(curves, start),
                    level.on(curves, start + next),
                    across,
                )
            };
            let start = row * below + column * next;
            mix(pair(start), pair(start + below), down)
        });
    }
    pixels.store(out.cast().row(y), group, image.channels);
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
    /// Its value on the curve that begins at `start`. A curve past the last has no weight.
    fn on(self, curves: In<f32>, start: Ints) -> Floats {
        let at = |step: i32| curves.gather_clamped(start + self.bin + step);
        match self.fraction {
            Some(fraction) => mix(at(0), at(1), fraction),
            None => at(0),
        }
    }
}

#[device]
fn move_luma<S: Sample>(pixels: &mut Pixels<S>, bins: Bins, curve: impl Fn(i32, Level) -> Floats) {
    pixels.map_color(|place, color| {
        let luma = weigh(color, LUMA);
        let position = bins.position::<S>(luma);
        let (luma, level) = if S::BITS == 8 {
            (
                position.round().to_floats(),
                Level {
                    bin: position.round(),
                    fraction: None,
                },
            )
        } else {
            let below = position.floor();
            (
                luma,
                Level {
                    bin: below.round(),
                    fraction: Some(position - below),
                },
            )
        };
        let moved = curve(place, level);
        array(|channel| is_finite::<S>(luma).select(color[channel] - luma + moved, color[channel]))
    });
}

/// The last tile whose centre is not past `pixel`, and the weight of the one after it.
#[device]
fn nearest_tiles(pixel: Ints, side: u32, count: u32) -> (Ints, Floats) {
    let place = pixel
        .to_floats()
        .fma(Floats::splat(1.0 / side as f32), Floats::splat(-0.5));
    let place = place.clamp(0.0, (count - 1) as f32);
    (place.floor().round(), place - place.floor())
}

#[device]
fn mix(from: Floats, to: Floats, fraction: Floats) -> Floats {
    (to - from).fma(fraction, from)
}
