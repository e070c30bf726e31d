//! The count, range and sums of each channel's samples, or of two images' differences.
//!
//! A block takes a patch, one channel at a time, and an item is one column of it. Sums are `f64`,
//! added in an order that is the same on every device. The host adds the patches up, in order too.

use warpix_kernel::prelude::*;

use crate::pixels::Image;
use crate::sample::Sample;

/// A patch's width and height. They fix the order of additions, so all devices share them.
pub const PATCH: [u32; 2] = [1024, 32];

/// Some finite values.
#[derive(Clone, Copy, Debug, Portable)]
#[repr(C)]
pub struct Moments {
    /// The sum of their distances from `pivot`.
    pub sum: f64,
    /// The sum of those distances' squares.
    pub squares: f64,
    /// How many there are.
    pub count: u32,
    /// One of the values, which keeps a small deviation from drowning in a large mean.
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
}

/// Gives each channel of each patch a record: of `image`, or if `subtracts` of `image - other`.
#[kernel(S in [u8, u16, f32])]
pub fn moments<S: Sample>(
    block: &mut Block,
    image: Image,
    other: Image,
    subtracts: bool,
    records: Out<Moments>,
) {
    let (left, top, channels) = (block.x() * PATCH[0], block.y() * PATCH[1], image.channels);
    let (width, height) = (
        PATCH[0].min(image.width - left),
        PATCH[1].min(image.rows.height() - top),
    );
    let first_record = (block.y() * block.grid()[0] + block.x()) * channels;
    let (image, other) = (image.rows.cast::<S>(), other.rows.cast::<S>());

    for channel in 0..channels {
        let first: f32 = image.get(left * channels + channel, top).into();
        let pivot = if first.is_finite() && !subtracts {
            first
        } else {
            0.0
        };
        let record = block.reduce(
            width,
            Moments::none(pivot),
            |a, b| a.join(b),
            |x| {
                let x = (left + x) * channels + channel;
                let (ours, theirs) = (image.column(x, top, height), other.column(x, top, height));
                let mut record = Moments::none(pivot);
                let mut add = |value: f32| {
                    if S::BITS < 32 || value.is_finite() {
                        // Adding zero leaves only one kind of zero.
                        record = record.join(Moments::one(value + 0.0, pivot));
                    }
                };
                if subtracts {
                    repeat(height, |y| {
                        add(difference(ours.get(y).into(), theirs.get(y).into()))
                    });
                } else {
                    repeat(height, |y| add(ours.get(y).into()));
                }
                record
            },
        );
        block.fill(records.slice(first_record + channel, 1), |_| record);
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
