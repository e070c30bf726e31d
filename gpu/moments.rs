//! The count, range and sums of each channel's samples, or of two images' differences.
//!
//! A block takes a patch. Each lane walks down one column of words, and then the block adds up
//! the columns of each channel. Sums are `f64`, added in an order that is the same on every device.
//! The host adds the patches up, in order too. Memory bounds the speed.

use core::ops::Range;

use warpix_kernel::lanes::{Ints, LANES, Run};
use warpix_kernel::prelude::*;

use crate::pixels::Image;
use crate::sample::Sample;

/// A patch's width, in words: whole pixels of any type. It fixes the order of additions, so all
/// devices share it.
pub const WORDS: usize = 384;
/// A patch's greatest height.
pub const MOST_ROWS: u32 = 128;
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
    sum: Ints,
    /// The sums of the squares' low and high halves. A byte's whole square counts as low.
    squares: [Ints; 2],
    min: Ints,
    max: Ints,
}

#[device]
impl Whole {
    fn none() -> Self {
        Self {
            sum: Ints::splat(0),
            squares: [Ints::splat(0); 2],
            min: Ints::splat(i32::MAX),
            max: Ints::splat(i32::MIN),
        }
    }

    fn add<S: Sample>(&mut self, value: Ints) {
        let ([low, high], square) = (self.squares, value * value);
        self.sum = self.sum + value;
        self.squares = match S::BITS {
            8 => [low + square, high],
            _ => [low + square.field(0, 16), high + square.field(16, 16)],
        };
        (self.min, self.max) = (self.min.min(value), self.max.max(value));
    }

    fn of(self, lane: usize, count: u32) -> Moments {
        let half = |k: usize| f64::from(self.squares[k].lane(lane));
        Moments {
            sum: self.sum.lane(lane).into(),
            squares: half(0) + half(1) * 65_536.0,
            count,
            pivot: 0.0,
            min: self.min.lane(lane) as f32,
            max: self.max.lane(lane) as f32,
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
        [image, other][k].rows.cast::<Ints>().tile(
            left / LANES,
            top,
            samples.div_ceil(per_word * LANES),
            rows,
        )
    });
    let pivot = |sample: u32| {
        let first = if S::BITS == 32 && !SUBTRACTS {
            ours.cast::<f32>().get(sample % channels, 0)
        } else {
            0.0
        };
        if first.is_finite() { first } else { 0.0 }
    };

    // A row for each sample of a word, so that neighbouring threads store to different banks.
    let columns = block.shared_2d::<Moments>(WORDS as u32, per_word);
    block.for_each(WORDS as u32 / LANES, |item| {
        if item >= ours.width() {
            return;
        }
        let (x, mut wholes) = (item * LANES, [Whole::none(); 4]);
        let mut floats: Run<Moments> = array(|lane| Moments::none(pivot(x + lane as u32)));
        let add = |a: Ints, b: Ints| {
            if S::BITS == 32 {
                return unrolled::<{ LANES as usize }>(|lane| {
                    let (a, b) = (a.as_floats().lane(lane), b.as_floats().lane(lane));
                    let value = if SUBTRACTS { difference(a, b) } else { a };
                    if value.is_finite() {
                        // Adding zero leaves only one kind of zero.
                        floats[lane] =
                            floats[lane].join(Moments::one(value + 0.0, floats[lane].pivot));
                    }
                });
            }
            unrolled::<4>(|k| {
                if k < S::PER_WORD {
                    let sample = |word: Ints| word.field(k as u32 * S::BITS, S::BITS);
                    wholes[k].add::<S>(if SUBTRACTS {
                        sample(a) - sample(b)
                    } else {
                        sample(a)
                    });
                }
            });
        };
        match SUBTRACTS || S::BITS == 32 {
            true => walk_down::<8>(ours, theirs, item, add),
            false => walk_down::<16>(ours, theirs, item, add),
        }
        for (lane, floats) in floats.into_iter().enumerate() {
            unrolled::<4>(|k| {
                if k < S::PER_WORD {
                    let found = if S::BITS == 32 {
                        floats
                    } else {
                        wholes[k].of(lane, ours.height())
                    };
                    columns.set(x + lane as u32, k as u32, found);
                }
            });
        }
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

/// Visits the words of column `x` of two patches of one size, from the top. It loads `BATCH` of each
/// before it uses any, so that their waits overlap.
#[device]
fn walk_down<const BATCH: usize>(
    a: In2d<Ints>,
    b: In2d<Ints>,
    x: u32,
    mut visit: impl FnMut(Ints, Ints),
) {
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
