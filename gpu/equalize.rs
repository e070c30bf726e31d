//! Histogram equalisation of luma, for the whole image or with a curve for each tile (CLAHE).
//!
//! One small kernel turns each tile's counts into a curve. The other looks each pixel's luma up in
//! the curves of the nearest tiles, and adds the change to red, green and blue, which keeps chroma.

use warpix_kernel::lanes::{Floats, Ints};
use warpix_kernel::prelude::*;

use crate::histogram::{Bins, Tiles, is_finite};
use crate::pass::{Pass, THREADS};
use crate::pixels::{LUMA, Pixels, byte_luma, weigh};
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
    block: &mut Block<THREADS>,
    pass: Pass,
    tiles: Tiles,
    bins: Bins,
    curves: In<f32>,
) {
    pass.run::<S>(block, |pixels, at| {
        if tiles.columns * tiles.rows == 1 {
            return move_luma(pixels, bins, |_, level| level.on(curves, Ints::splat(0)));
        }
        let (row, down) = nearest_tiles(at.y, tiles.height, tiles.rows);
        let (next, below) = (bins.count as i32, (tiles.columns * bins.count) as i32);
        move_luma(pixels, bins, |place, level| {
            let (column, across) = nearest_tiles(at.x + place, tiles.width, tiles.columns);
            let on = |start: Ints| level.on(curves, start);
            let pair = |start: Ints| mix(on(start), on(start + next), across);
            let start = row * below + column * next;
            mix(pair(start), pair(start + below), down)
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
    if S::BITS == 8 {
        let words = pixels.words;
        return pixels.map(|place, [red, green, blue, alpha]| {
            let bin = byte_luma(words[place as usize]);
            let change = curve(
                place,
                Level {
                    bin,
                    fraction: None,
                },
            )
            .round()
                - bin;
            [red + change, green + change, blue + change, alpha]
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
