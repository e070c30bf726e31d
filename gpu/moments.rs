//! The count, range and sums of each channel's samples, or of two images' differences.
//!
//! A block takes a patch. Each thread walks down one column of words, and then the block adds up
//! the columns of each channel. Sums are `f64`, added in an order that is the same on every device.
//! The host adds the patches up, in order too. Memory bounds the speed.

use core::ops::Range;

use warpix_kernel::prelude::*;

use crate::pixels::Image;
use crate::sample::Sample;

/// A patch's width, in words: whole pixels of any type. It fixes the order of additions, so all
/// devices share it.
pub const WORDS: usize = 384;
/// A patch's greatest height.
pub const MOST_ROWS: u32 = 128;
/// Words that a thread loads before it uses any.
const BATCH: usize = 8;
/// A patch's columns are first added up to this many, which are whole pixels too.
const TOTALS: u32 = 48;

/// Some finite values.
#[derive(Clone, Copy, Debug, Portable)]
#[repr(C, align(16))]
pub struct Moments {
    /// The sum of their distances from `pivot`.
    pub sum: f64,
    /// The sum of those distances' squares.
    pub squares: f64,
    /// How many there are.
    pub count: u32,
    /// For floats, one of the values, which keeps a small deviation from drowning in a large mean.
    pub pivot: f32,
    /// The least.
    pub min: f32,
    /// The greatest.
    pub max: f32,
}

#[device]
impl Moments {
    fn none(pivot: f32) -> Self {
        Self {
            sum: 0.0,
            squares: 0.0,
            count: 0,
            pivot,
            min: f32::INFINITY,
            max: f32::NEG_INFINITY,
        }
    }

    fn one(value: f32, pivot: f32) -> Self {
        let distance = f64::from(value) - f64::from(pivot);
        Self {
            sum: distance,
            squares: distance * distance,
            count: 1,
            pivot,
            min: value,
            max: value,
        }
    }

    fn join(self, other: Self) -> Self {
        Self {
            sum: self.sum + other.sum,
            squares: self.squares + other.squares,
            count: self.count + other.count,
            pivot: self.pivot,
            min: if other.min < self.min {
                other.min
            } else {
                self.min
            },
            max: if other.max > self.max {
                other.max
            } else {
                self.max
            },
        }
    }

    /// Joins what `get` gives for one in every `step` of `places`, in order.
    fn join_every(mut self, places: Range<u32>, step: u32, get: impl Fn(u32) -> Self) -> Self {
        let count = places.end.saturating_sub(places.start).div_ceil(step);
        repeat(count, |k| self = self.join(get(places.start + k * step)));
        self
    }
}

/// Integer samples add up exactly, and sooner than floats would.
#[derive(Clone, Copy)]
struct Whole {
    sum: i32,
    squares: u64,
    min: i32,
    max: i32,
}

#[device]
impl Whole {
    const NONE: Self = Self {
        sum: 0,
        squares: 0,
        min: i32::MAX,
        max: i32::MIN,
    };

    fn add<S: Sample>(&mut self, value: i32) {
        self.sum += value;
        let square = value.wrapping_mul(value) as u32;
        self.squares = match S::BITS {
            8 => u64::from(self.squares as u32 + square),
            _ => self.squares + u64::from(square),
        };
        (self.min, self.max) = (self.min.min(value), self.max.max(value));
    }

    fn of(self, count: u32) -> Moments {
        Moments {
            sum: self.sum.into(),
            squares: self.squares as f64,
            count,
            pivot: 0.0,
            min: self.min as f32,
            max: self.max as f32,
        }
    }
}

/// Gives each channel of each patch a record: of `image`, or with `SUBTRACTS` of `image - other`.
/// A patch has `rows`, which must not depend on the device either.
#[kernel(S in [u8, u16, f32], SUBTRACTS in [false, true], min_blocks = if SUBTRACTS && S::PER_WORD == 1 { 2 } else { 3 }, shared = (4 * WORDS as u32 + TOTALS) * 32)]
pub fn moments<S: Sample, const SUBTRACTS: bool>(
    block: &mut Block<WORDS>,
    image: Image,
    other: Image,
    rows: u32,
    records: Out<Moments>,
) {
    let (channels, per_word) = (image.channels, S::PER_WORD as u32);
    let (left, top) = (block.x() * WORDS as u32, block.y() * rows);
    let samples = (WORDS as u32 * per_word).min(image.width * channels - left * per_word);
    let [ours, theirs] = array(|k| {
        [image, other][k]
            .rows
            .cast::<u32>()
            .tile(left, top, samples.div_ceil(per_word), rows)
    });
    let pivot = |sample: u32| {
        let first = if S::BITS == 32 && !SUBTRACTS {
            f32::from_bits(ours.get(sample % channels, 0))
        } else {
            0.0
        };
        if first.is_finite() { first } else { 0.0 }
    };

    // A row for each sample of a word, so that neighbouring threads store to different banks.
    let columns = block.shared_2d::<Moments>(WORDS as u32, per_word);
    block.for_each(WORDS as u32, |x| {
        if x >= ours.width() {
            return;
        }
        let (mut wholes, mut floats) = ([Whole::NONE; 4], Moments::none(pivot(x)));
        walk_down(ours, theirs, x, |a, b| {
            if S::BITS == 32 {
                let (a, b) = (f32::from_bits(a), f32::from_bits(b));
                let value = if SUBTRACTS { difference(a, b) } else { a };
                if value.is_finite() {
                    // Adding zero leaves only one kind of zero.
                    floats = floats.join(Moments::one(value + 0.0, floats.pivot));
                }
            }
            unrolled::<4>(|k| {
                let sample =
                    |word: u32| (word.wrapping_shr(k as u32 * S::BITS) & S::FULL as u32) as i32;
                wholes[k].add::<S>(sample(a) - if SUBTRACTS { sample(b) } else { 0 });
            });
        });
        unrolled::<4>(|k| {
            if k < S::PER_WORD {
                columns.set(
                    x,
                    k as u32,
                    if S::BITS == 32 {
                        floats
                    } else {
                        wholes[k].of(ours.height())
                    },
                );
            }
        });
    });

    let totals = block.shared::<Moments>(TOTALS);
    block.fill(totals, |first| {
        let column = |sample: u32| columns.get(sample / per_word, sample % per_word);
        Moments::none(pivot(first)).join_every(first..samples, TOTALS, column)
    });
    let first_record = (block.y() * block.grid()[0] + block.x()) * channels;
    block.fill(records.slice(first_record, channels), |channel| {
        Moments::none(pivot(channel)).join_every(channel..TOTALS, channels, |k| totals.get(k))
    });
}

/// Visits the words of column `x` of two patches of one size, from the top.
#[device]
fn walk_down(a: In2d<u32>, b: In2d<u32>, x: u32, mut visit: impl FnMut(u32, u32)) {
    let height = a.height();
    let (a, b) = (a.column(x, 0, height), b.column(x, 0, height));
    for batch in 0..height / BATCH as u32 {
        let (a, b) = (a.get_group::<BATCH>(batch), b.get_group::<BATCH>(batch));
        gpu_unrolled::<BATCH>(|row| visit(a[row], b[row]));
    }
    for y in height - height % BATCH as u32..height {
        visit(a.get(y), b.get(y));
    }
}

/// Equal infinities, and two NaNs, don't differ.
#[device]
fn difference(a: f32, b: f32) -> f32 {
    if a == b || a.is_nan() && b.is_nan() {
        0.0
    } else {
        a - b
    }
}
