//! Structural similarity (Wang, Bovik, Sheikh and Simoncelli, 2004), with their Gaussian window.
//!
//! A block takes one channel of a tile. It blurs four moments along rows and then down columns, in
//! shared memory, and adds up the similarity at each place. Arithmetic bounds its speed.

use warpix_kernel::prelude::*;

use crate::pixels::Image;
use crate::sample::Sample;

/// The side of the window.
pub const WINDOW: usize = 11;
/// The side of a tile. It fixes the order of additions, so all devices share it.
pub const TILE: u32 = 32;
/// The side of the pixels that a tile's windows cover.
const REACH: u32 = TILE + WINDOW as u32 - 1;
/// Rows that one item loads together, so that it waits for memory once.
const LOADS: usize = 7;
/// Neighbouring windows that one item takes, so that they share their loads.
const RUN: usize = 4;

/// What keeps the two ratios steady in dark and in flat areas, where full scale is 1.
const STEADY: [f32; 2] = [0.01 * 0.01, 0.03 * 0.03];

/// Where the windows lie, and how they weigh pixels.
#[derive(Clone, Copy, Portable)]
#[repr(C)]
pub struct Windows {
    /// How many there are, across and down.
    pub count: [u32; 2],
    /// The first one's top left corner. Outside the image, the edge repeats.
    pub corner: [i32; 2],
    /// Along either axis. They add up to 1.
    pub weights: [f32; WINDOW],
}

/// a, b, a² + b² and (a - b)²; or their weighted means.
type Terms = [f32; 4];

/// Gives each block's sum of similarities. Neighbouring blocks take the channels of one tile.
#[kernel(S in [u8, u16, f32], min_blocks = 3, shared = REACH * ((REACH + 1) * 8 + (TILE + 1) * 16) + 64)]
pub fn similarity<S: Sample>(
    block: &mut Block,
    a: Image,
    b: Image,
    windows: Windows,
    sums: Out<f64>,
) {
    let (channel, left, top) = (
        block.x() % a.channels,
        block.x() / a.channels * TILE,
        block.y() * TILE,
    );
    // Odd widths spread a column over the banks of shared memory.
    let pairs = block.shared_2d::<u64>(REACH + 1, REACH);
    let blurred = block.shared_2d::<Quad>(TILE + 1, REACH);

    let (first, second) = (a.rows.cast::<S>(), b.rows.cast::<S>());
    block.fill_rows(pairs.window(0, 0, REACH, REACH), |x, group| {
        let inside = |at: u32, axis: usize, size: u32| {
            (at as i32 + windows.corner[axis])
                .max(0)
                .min(size as i32 - 1) as u32
        };
        let x = inside(left + x, 0, a.width) * a.channels + channel;
        let samples: [[S; 2]; LOADS] = array(|row| {
            let y = inside(top + group * LOADS as u32 + row as u32, 1, first.height());
            [first.get(x, y), second.get(x, y)]
        });
        array::<u64, LOADS>(|row| cast([fraction(samples[row][0]), fraction(samples[row][1])]))
    });

    block.for_each_2d(REACH, TILE / RUN as u32, |y, run| {
        let means = blur(&windows.weights, |step| {
            let [a, b]: [f32; 2] = cast(pairs.get(run * RUN as u32 + step, y));
            [a, b, a.fma(a, b * b), (a - b) * (a - b)]
        });
        unrolled::<RUN>(|k| blurred.set(run * RUN as u32 + k as u32, y, cast(means[k])));
    });

    let sum = block.reduce(
        TILE * TILE / RUN as u32,
        0.0,
        |a, b| a + b,
        |item| {
            let (x, y) = (item % TILE, item / TILE * RUN as u32);
            let means = blur(&windows.weights, |step| cast(blurred.get(x, y + step)));
            let mut sum = 0.0;
            unrolled::<RUN>(|k| {
                if left + x < windows.count[0] && top + y + (k as u32) < windows.count[1] {
                    sum += f64::from(index(means[k]));
                }
            });
            sum
        },
    );
    block.fill(
        sums.slice(block.y() * block.grid()[0] + block.x(), 1),
        |_| sum,
    );
}

/// A sample as a fraction of full scale, and 0 if it is not finite.
#[device]
fn fraction<S: Sample>(sample: S) -> f32 {
    let value: f32 = sample.into();
    if S::BITS < 32 || value.is_finite() {
        value * (1.0 / S::FULL)
    } else {
        0.0
    }
}

/// The means of [`RUN`] neighbouring windows along one axis.
#[device]
fn blur(weights: &[f32; WINDOW], terms: impl Fn(u32) -> Terms) -> [Terms; RUN] {
    let mut means = [[0.0; 4]; RUN];
    unrolled::<{ WINDOW + RUN - 1 }>(|step| {
        let terms = terms(step as u32);
        unrolled::<RUN>(|k| {
            if k <= step && step - k < WINDOW {
                let ([a, b, c, d], weight, [w, x, y, z]) = (terms, weights[step - k], means[k]);
                means[k] = [
                    a.fma(weight, w),
                    b.fma(weight, x),
                    c.fma(weight, y),
                    d.fma(weight, z),
                ];
            }
        });
    });
    means
}

/// Each ratio is written as 1 less a remainder, so that equal windows give exactly 1.
#[device]
fn index([a, b, squares, apart]: Terms) -> f32 {
    let (brightness, gap) = (a.fma(a, b * b), (a - b) * (a - b));
    let spread = (squares - brightness).max(0.0);
    (1.0 - gap / (brightness + STEADY[0])) * (1.0 - (apart - gap) / (spread + STEADY[1]))
}
