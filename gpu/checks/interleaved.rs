//! Interleaved writes of an `i32` and an `f64` leave each other alone.

use warpix_kernel::prelude::*;

/// An `i32` beside an `f64`.
#[derive(Clone, Copy, Debug, PartialEq, Portable)]
#[repr(C)]
pub struct Pair {
    /// At byte 0.
    pub int: i32,
    /// Without this, `double` would be at byte 4 on a 32-bit host and at byte 8 on a GPU.
    pub _pad: u32,
    /// At byte 8.
    pub double: f64,
}

/// What every place should hold.
pub const WRITTEN: Pair = Pair {
    int: 1,
    _pad: 0,
    double: 2.0,
};

/// Writes to two arrays, and to one array of pairs.
#[kernel]
pub fn write_both(i: Index, ints: Out2d<i32>, doubles: Out2d<f64>, pairs: Out2d<Pair>) {
    ints.set(i.x, i.y, WRITTEN.int);
    doubles.set(i.x, i.y, WRITTEN.double);
    pairs.set(i.x, i.y, WRITTEN);
}

/// Counts the wrong integers in `wrong[0]`, and the wrong doubles in `wrong[1]`.
#[kernel]
pub fn count_wrong(
    i: Index,
    ints: In2d<i32>,
    doubles: In2d<f64>,
    pairs: In2d<Pair>,
    wrong: Out<u32>,
) {
    let count = |int: i32, double: f64| {
        if int != WRITTEN.int {
            wrong.atomic_add(0, 1);
        }
        if double != WRITTEN.double {
            wrong.atomic_add(1, 1);
        }
    };
    let pair = pairs.get(i.x, i.y);
    count(ints.get(i.x, i.y), doubles.get(i.x, i.y));
    count(pair.int, pair.double);
}
