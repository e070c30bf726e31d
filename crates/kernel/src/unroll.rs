//! Loops that keep arrays in registers. On a GPU, an array with a run-time index goes to slow memory.

use core::mem::MaybeUninit;

use crate::{PerDevice, device};

/// Calls `body(0)` to `body(N - 1)`, each with a constant index. `N` is at most 64.
#[inline(always)]
pub fn unrolled<const N: usize>(mut body: impl FnMut(usize)) {
    const { assert!(N <= 64, "at most 64 steps can be unrolled") };
    macro_rules! steps {
        ($($step:literal)*) => { $(if const { $step < N } { body($step) })* };
    }
    steps!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31);
    steps!(32 33 34 35 36 37 38 39 40 41 42 43 44 45 46 47 48 49 50 51 52 53 54 55 56 57 58 59 60 61 62 63);
}

/// [`unrolled`] on a GPU, and a plain loop on the CPU, where a long body would only grow the code.
#[inline(always)]
pub fn gpu_unrolled<const N: usize>(mut body: impl FnMut(usize)) {
    if const {
        PerDevice {
            gpu: true,
            cpu: false,
        }
        .here()
    } {
        unrolled::<N>(body);
    } else {
        for step in 0..N {
            body(step);
        }
    }
}

/// `core::array::from_fn`, [`unrolled`].
#[device]
pub fn array<T: Copy, const N: usize>(mut element: impl FnMut(usize) -> T) -> [T; N] {
    let mut array = MaybeUninit::<[T; N]>::uninit();
    let first = array.as_mut_ptr().cast::<T>();
    // SAFETY: each index is below `N`.
    unrolled::<N>(|index| unsafe { first.add(index).write(element(index)) });
    // SAFETY: every element was written.
    unsafe { array.assume_init() }
}

/// `for step in 0..count`, four steps at a time on a GPU, so that their loads overlap.
#[device]
pub fn repeat(count: u32, mut body: impl FnMut(u32)) {
    if const {
        PerDevice {
            gpu: false,
            cpu: true,
        }
        .here()
    } {
        for step in 0..count {
            body(step);
        }
        return;
    }
    // SAFETY: each use below first tests that enough steps are left. The hint removes bounds checks.
    let mut run = |first: u32, offset: usize| unsafe {
        let step = first.unchecked_add(offset as u32);
        core::hint::assert_unchecked(step < count);
        body(step);
    };
    let mut done = 0;
    while count - done >= 4 {
        unrolled::<4>(|offset| run(done, offset));
        done += 4;
    }
    if count - done >= 2 {
        unrolled::<2>(|offset| run(done, offset));
        done += 2;
    }
    if done < count {
        run(done, 0);
    }
}
