//! A smooth filter's weights along one axis, in a few instructions for each tap.
//!
//! `TAPS` is the filter's width: 2 for a triangle, 4 for a cubic and 6 for Lanczos. `t` is how far
//! the output's centre is past the middle of its window, from -0.5 to 0.5.

use warpix_kernel::lanes::Floats;
use warpix_kernel::prelude::*;

use crate::curve::polynomial;

/// The most terms in the even half of a tap's polynomial, or in the odd half.
pub const TERMS: usize = 5;
/// The terms of Lanczos's filter as a single polynomial.
pub const SHAPE_TERMS: usize = 11;

/// The terms that a filter of `taps` needs in each half.
pub const fn terms(taps: usize) -> usize {
    if taps < 6 { taps / 2 } else { TERMS }
}

/// The even and the odd terms of a tap's weight, as a polynomial in `t`.
pub type Tap = [[f32; TERMS]; 2];

/// A filter in two forms.
#[derive(Clone, Copy, Portable)]
#[repr(C)]
pub struct Weights {
    /// For each axis, the first half of the taps. The others mirror these. Those across have the form
    /// of [`Texel::WEIGHT`](super::texel::Texel::WEIGHT) already.
    pub taps: [[Tap; 3]; 2],
    /// The filter at `x`, which is 1 where it ends.
    ///
    /// A cubic is `u²(a + bu) + v²(c + dv)`, where `u = 1 - |x|`, `v = 2u - 1` and neither is negative.
    /// Its inner piece is also `e + x²(f + g|x|)`.
    /// Lanczos's is `u` times a polynomial in `u - 0.5`, where `u = 1 - x²`.
    pub shape: [f32; SHAPE_TERMS],
}

#[device]
impl Weights {
    /// The filter as it is. Its weights add up to 1.
    pub(super) fn plain<const TAPS: usize>(&self, axis: usize, t: Floats) -> [Floats; TAPS] {
        let half = |coefficients: [f32; TERMS]| {
            let mut sum = Floats::splat(coefficients[terms(TAPS) - 1]);
            unrolled::<TERMS>(|k| {
                if k + 1 < terms(TAPS) {
                    sum = sum.fma(t * t, Floats::splat(coefficients[terms(TAPS) - 2 - k]));
                }
            });
            sum
        };
        let mut weights = [t; TAPS];
        unrolled::<3>(|tap| {
            if tap < TAPS / 2 {
                let (even, odd) = (half(self.taps[axis][tap][0]), half(self.taps[axis][tap][1]));
                (weights[tap], weights[TAPS - 1 - tap]) =
                    (odd.fma(t, even), odd.fma(t * -1.0, even));
            }
        });
        weights
    }

    /// The filter widened so that a pixel is `step` of its reach, which must fit in `WIDE = TAPS + 1` taps.
    pub(super) fn widened<const WIDE: usize>(&self, t: Floats, step: Floats) -> [Floats; WIDE] {
        let splat = Floats::splat;
        let piece = |u: Floats, first: usize, addend: Floats| {
            (u * u).fma(
                polynomial(u, [self.shape[first], self.shape[first + 1]]),
                addend,
            )
        };
        array(|tap| {
            let from_middle = tap as i32 - WIDE as i32 / 2;
            if WIDE == 7 {
                let x = t.fma(step * -1.0, step * from_middle as f32);
                let u = x.fma(x * -1.0, splat(1.0)).clamp(0.0, 1.0);
                return u * polynomial(u - 0.5, self.shape);
            }
            if from_middle == 0 {
                let x = (t * step).abs();
                return match WIDE {
                    3 => splat(1.0) - x,
                    _ => (x * x).fma(
                        polynomial(x, [self.shape[5], self.shape[6]]),
                        splat(self.shape[4]),
                    ),
                };
            }
            let at_rest = polynomial(step, [1.0, -from_middle.abs() as f32]);
            let u = (t * from_middle.signum() as f32)
                .fma(step, at_rest)
                .clamp(0.0, 1.0);
            match WIDE {
                3 => u,
                // The outermost taps are never in the inner piece.
                _ if from_middle.abs() == 2 => piece(u, 0, splat(-0.0)),
                _ => piece(
                    polynomial(u, [-1.0, 2.0]).clamp(0.0, 1.0),
                    2,
                    piece(u, 0, splat(-0.0)),
                ),
            }
        })
    }
}
