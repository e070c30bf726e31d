//! Division and square roots by Newton's method, to about the last bit.
//!
//! A GPU's exact ones branch to a subroutine, which keeps the work of neighbouring pixels apart and
//! takes registers. Arithmetic on a float's bits gives a guess within 6%, and each step squares the error.

use warpix_kernel::lanes::{Floats, Ints};
use warpix_kernel::prelude::*;

/// `1 / value` for a positive number.
#[device]
pub(super) fn reciprocal(value: Floats) -> Floats {
    let mut guess = (Ints::splat(0x7ef3_1000) - value.as_ints()).as_floats();
    unrolled::<3>(|_| guess = guess.fma(guess.fma(value * -1.0, Floats::splat(1.0)), guess));
    guess
}

/// The root of a number that is not negative.
#[device]
pub(super) fn square_root(value: Floats) -> Floats {
    // The steps towards the root's reciprocal need no division.
    let mut guess = (Ints::splat(0x5f37_5000) - (value.as_ints() >> 1)).as_floats();
    unrolled::<3>(|_| {
        let error = (value * -0.5 * guess).fma(guess, Floats::splat(0.5));
        guess = guess.fma(error, guess);
    });
    value * guess
}
