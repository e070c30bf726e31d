//! From sums to stored samples. Here an item has a group of pixels, and each of its lanes a row.

use warpix_kernel::lanes::{Floats, LANES, Run};
use warpix_kernel::prelude::*;

use super::load::{Curves, Stored, alpha_every, premultiplied, with_alpha};
use crate::surface::{Depth, Samples, Source, Target, finite};

/// How far a sample moves away from its blurred value. The default leaves the blur as it is.
#[derive(Clone, Copy, Default, Argument)]
#[repr(C)]
pub struct Sharpening {
    /// The multiple of the difference to add.
    pub amount: f32,
    /// Smaller differences are left alone. It is on the scale of the samples.
    pub threshold: f32,
}

/// What becomes of the sums.
#[derive(Clone, Copy, Argument)]
#[repr(C)]
pub struct Finish<'a> {
    /// The image as it was before any pass. Only an output of its own type looks at it.
    pub original: Source<'a>,
    /// The original's column that is nearest to each of the output's, to the end of the last group.
    pub columns: In<'a, u32>,
    /// The same for rows.
    pub rows: In<'a, u32>,
    /// The original's row that the output starts at, if they are of one size.
    pub top: u32,
    /// For such an output.
    pub sharpening: Sharpening,
    /// Each colour's curve from linear light, or none.
    pub curves: In<'a, Quad>,
    /// The output.
    pub out: Target<'a>,
}

#[device]
impl Finish<'_> {
    /// Writes group `group` of the rows from `top` on. It has as many `quads` as channels.
    ///
    /// The sums were of `S`. Integers become their own type or floats, which prunes the code.
    pub(super) fn store<S: Stored, const THOROUGH: bool>(
        &self,
        group: u32,
        top: u32,
        mut quads: [Samples; 4],
    ) {
        let format = self.out.format;
        if top >= self.out.rows.height() {
            return;
        }
        let first = group * format.channels;
        let depth = match (S::BITS, format.depth) {
            (32, depth) | (_, depth @ Depth::F32) => depth,
            (8, _) => Depth::U8,
            _ => Depth::U16,
        };
        // A GPU's narrower accesses would each use only part of a cache line.
        let moves_whole_quads = LANES == 1 && format.channels == 4;
        if self.sharpening.amount != 0.0 {
            let mut originals = quads;
            match depth {
                _ if S::BITS == 8 && moves_whole_quads => {
                    let whole = self.get_down(group, top, Quad([0; 4]), |y| self.top + y);
                    let words: [Run<u32>; 4] = cast(whole);
                    originals = array(|k| self.premultiplied::<u8>(words[k]));
                }
                _ if S::BITS < 32 => self.read::<S>(first, top, &mut originals),
                Depth::U8 => self.read::<u8>(first, top, &mut originals),
                Depth::U16 => self.read::<u16>(first, top, &mut originals),
                Depth::F32 => self.read::<f32>(first, top, &mut originals),
            }
            self.each(|k| quads[k] = self.sharpened(originals[k], quads[k]));
        }
        if THOROUGH && S::BITS == 32 && format.straight_alpha && matches!(depth, Depth::F32) {
            self.each(|k| quads[k] = self.exactly_straight(first + k as u32, top, quads[k]));
        } else if format.straight_alpha {
            self.each(|k| quads[k] = straight(quads[k], format.channels));
        }
        if THOROUGH && !self.curves.is_empty() {
            self.each(|k| {
                let curves = Curves::new(self.curves, format.channels, k as u32, 0);
                quads[k] = curves.apply(quads[k], 1.0, format.full);
            });
        }
        match depth {
            Depth::U8 if moves_whole_quads => {
                let words: [Run<u32>; 4] = array(|k| u8::rounded(quads[k]));
                self.set_down(group, top, cast::<_, Run<Quad>>(words));
            }
            Depth::U8 => self.each(|k| self.set_down(first + k as u32, top, u8::rounded(quads[k]))),
            Depth::U16 => {
                self.each(|k| self.set_down(first + k as u32, top, u16::rounded(quads[k])))
            }
            Depth::F32 => {
                self.each(|k| self.set_down(first + k as u32, top, f32::rounded(quads[k])))
            }
        }
    }

    /// Calls `body` for each quad of a group.
    fn each(&self, mut body: impl FnMut(usize)) {
        gpu_unrolled::<4>(|k| {
            if k == 0 || (k as u32) < self.out.format.channels {
                body(k);
            }
        });
    }

    /// How many lanes have a row of the output.
    fn lanes_from(&self, top: u32) -> u32 {
        (self.out.rows.height() - top).clamp(1, LANES)
    }

    fn set_down<T: Plain>(&self, x: u32, top: u32, run: Run<T>) {
        let (out, lanes) = (self.out.rows.cast::<T>(), self.lanes_from(top));
        let column = out.column(x, top, lanes);
        for lane in 0..lanes {
            column.set(lane, run[lane as usize]);
        }
    }

    /// Column `x` of the original, as elements of `T`, in `row(y)` for each lane's `y` from `top` on.
    fn get_down<T: Plain>(&self, x: u32, top: u32, nothing: T, row: impl Fn(u32) -> u32) -> Run<T> {
        let (rows, mut run) = (self.original.rows.cast::<T>(), [nothing; LANES as usize]);
        for lane in 0..self.lanes_from(top) {
            run[lane as usize] = rows.get(x, row(top + lane));
        }
        run
    }

    /// Reads the original's group that starts at quad `first`.
    fn read<S: Stored>(&self, first: u32, top: u32, quads: &mut [Samples; 4]) {
        self.each(|k| {
            let run = self.get_down(first + k as u32, top, S::NOTHING, |y| self.top + y);
            quads[k] = self.premultiplied::<S>(run);
        });
    }

    fn premultiplied<S: Stored>(&self, run: Run<S::Four>) -> Samples {
        let mut biased = S::biased(run);
        if S::BITS == 32 {
            biased = array(|k| finite(biased[k]));
        }
        premultiplied(biased, S::BIAS, alpha_every(self.original.format))
    }

    fn sharpened(&self, original: Samples, blurred: Samples) -> Samples {
        let (Sharpening { amount, threshold }, format) = (self.sharpening, self.out.format);
        let detail: Samples = array(|k| original[k] - blurred[k]);
        let sharp: Samples = array(|k| detail[k].fma(Floats::splat(amount), original[k]));
        if threshold == 0.0 {
            return sharp;
        }
        let past = |k: usize, limit: f32| {
            let is_small = detail[k].abs().less(Floats::splat(limit));
            is_small.select(original[k], sharp[k])
        };
        match alpha_every(format) {
            0 => array(|k| past(k, threshold)),
            every => with_alpha(
                every,
                |k, _| past(k, threshold * format.full),
                |k| past(k, threshold),
            ),
        }
    }

    /// [`straight`] for floats. Dividing doesn't always undo a rounded product, so a colour is that
    /// of the original's nearest pixel wherever that gives the same product.
    fn exactly_straight(&self, quad: u32, top: u32, mut sums: Samples) -> Samples {
        let channels = self.out.format.channels;
        gpu_unrolled::<3>(|k| {
            if k == 1 && channels == 2 {
                return;
            }
            let (pixel, channel) = match channels {
                4 => (quad, k as u32),
                _ => (2 * quad + k as u32 / 2, 0),
            };
            let x = self.columns.get(pixel) * channels + channel;
            let nearest: Floats = cast(self.get_down(x, top, 0f32, |y| self.rows.get(y)));
            let (alpha, zero) = (
                if k == 0 && channels == 2 {
                    sums[1]
                } else {
                    sums[3]
                },
                Floats::splat(0.0),
            );
            let is_same = (nearest * alpha - sums[k])
                .abs()
                .less(Floats::splat(f32::from_bits(1)));
            sums[k] = zero
                .less(alpha)
                .select(is_same.select(nearest, sums[k] / alpha), zero);
        });
        sums
    }
}

/// Divides each colour by its alpha. A clear pixel is black.
#[device]
fn straight(sums: Samples, channels: u32) -> Samples {
    // Anything less is nothing but rounding, and its reciprocal could overflow.
    let (least, zero) = (Floats::splat(1e-20), Floats::splat(0.0));
    let factor = |alpha: Floats| {
        let inverse = Floats::splat(1.0) / alpha.at_least(least);
        least.less(alpha).select(inverse, zero)
    };
    let last = factor(sums[3]);
    if channels == 4 {
        [sums[0] * last, sums[1] * last, sums[2] * last, sums[3]]
    } else {
        [sums[0] * factor(sums[1]), sums[1], sums[2] * last, sums[3]]
    }
}
