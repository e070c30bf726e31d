//! Weighted means of the windows in a rectangle of texels.

use warpix_kernel::lanes::{Floats, Ints};
use warpix_kernel::prelude::*;

use super::newton::reciprocal;
use super::texel::{SHIFTER, Texel};
use crate::curve::polynomial;

/// The windows of `N` by `N` texels. Only a widened filter has an odd `N`, and weights that don't add up to 1.
#[derive(Clone, Copy)]
pub(super) struct Windows<'s, T, const N: usize> {
    texels: Shared<'s, T>,
    pitch: u32,
    /// The index of the place 0.
    origin: i32,
}

#[device]
impl<'s, T: Texel, const N: usize> Windows<'s, T, N> {
    pub fn new(texels: Shared<'s, T>, pitch: u32, [x, y]: [i32; 2]) -> Self {
        let windows = Self {
            texels,
            pitch,
            origin: y * pitch as i32 + x,
        };
        // The compiler drops a check that has passed before, so these leave none in the loops.
        gpu_unrolled::<N>(|y| _ = windows.taps(y));
        windows
    }

    /// The texels from each tap of a row of the first window on. They have one length, so one check
    /// of an index serves them all.
    fn taps(&self, y: usize) -> [Shared<'s, T>; N] {
        let last = N as u32 - 1;
        let len = self.texels.len() - last * self.pitch;
        let row = self.texels.slice(y as u32 * self.pitch, len);
        array(|x| row.slice(x as u32, len - last))
    }

    fn index(&self, [x, y]: [Floats; 2]) -> Ints {
        y.round() * self.pitch as i32 + x.round() + self.origin
    }

    /// The mean at each place, by the `weights` for an axis and how far the place is past its first tap.
    pub fn means<const G: usize>(
        &self,
        places: [[Floats; 2]; G],
        weights: impl Fn(usize, Floats) -> [Floats; N],
    ) -> [[Floats; 4]; G] {
        // Checking every index first leaves no branch between the pixels, past which the compiler
        // would put off their sums, and run out of registers.
        gpu_unrolled::<G>(|k| _ = T::weigh(self.taps(0), self.index(places[k]), [places[k][0]; N]));
        let mut means = [[Floats::splat(0.0); 4]; G];
        gpu_unrolled::<G>(|k| {
            let past = |axis: usize| places[k][axis] - (places[k][axis] + SHIFTER - SHIFTER);
            means[k] = self.mean(
                self.index(places[k]),
                array(|axis| weights(axis, past(axis))),
            );
        });
        means
    }

    fn mean(&self, first: Ints, [xs, ys]: [[Floats; N]; 2]) -> [Floats; 4] {
        let total = |weights: [Floats; N]| {
            let mut total = weights[0];
            unrolled::<N>(|tap| total = if tap > 0 { total + weights[tap] } else { total });
            if N % 2 == 1 {
                total
            } else {
                Floats::splat(1.0)
            }
        };
        let mut sum = [total(ys) * -T::BIAS; 4];
        let across = if N % 2 == 1 {
            array(|tap| polynomial(xs[tap], T::WEIGHT))
        } else {
            xs
        };
        gpu_unrolled::<N>(|y| {
            let line = T::weigh(self.taps(y), first, across);
            sum = array(|k| line[k].fma(ys[y], sum[k]));
        });
        if N % 2 == 1 {
            let share = reciprocal(total(xs) * total(ys));
            sum = array(|k| sum[k] * share);
        }
        sum
    }
}
