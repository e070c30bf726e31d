//! Structural similarity (Wang, Bovik, Sheikh and Simoncelli, 2004), with their Gaussian window.
//!
//! A block takes one channel of a tile, a band of rows for each lane at a time. It blurs four moments down the
//! columns into shared memory, then along the rows, and adds up the similarity at each place.
//! Arithmetic bounds its speed: the two blurs are 88 multiplications for each sample.

use warpix_kernel::lanes::{Floats, Ints, LANES, Mask};
use warpix_kernel::prelude::*;

use crate::pixels::Image;
use crate::sample::Sample;
use crate::strip::is_finite;

/// The side of the window.
pub const WINDOW: usize = 11;
/// Neighbouring windows that one item takes, so that they share their loads: the rows of a band.
const RUN: usize = 9;
/// GPU threads in a block. Each takes a column of pixels, and then a run along a row.
const THREADS: usize = 128;
/// A tile's width and height, in windows. It fixes the order of additions, so all devices share it.
pub const TILE: [u32; 2] = [13 * RUN as u32, 8 * RUN as u32];
/// Room for the pixels across a tile's windows. It is odd, which spreads a column over the banks.
const REACH: u32 = THREADS as u32 + 1;
/// The shared memory that a block needs for each lane.
pub const SHARED_BYTES: u32 = (REACH * RUN as u32 * 16).next_multiple_of(32);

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
type Terms = [Floats; 4];

/// A sum for each lane's band.
type BandSums = [f64; LANES as usize];

/// Gives each block's sum of similarities. Neighbouring blocks take the channels of one tile.
#[kernel(S in [u8, u16, f32], min_blocks = 5)]
pub fn similarity<S: Sample>(
    block: &mut Block<THREADS>,
    a: Image,
    b: Image,
    windows: Windows,
    sums: Out<f64>,
) {
    let (channel, run) = (block.x() % a.channels, RUN as u32);
    let [left, top] = [block.x() / a.channels * TILE[0], block.y() * TILE[1]];
    let [across, down] = array(|axis| TILE[axis].min(windows.count[axis] - [left, top][axis]));
    let (runs, height) = (across.div_ceil(run), a.rows.height());
    let inside = |at: u32, axis: usize, size: u32| {
        ((at as i32 + windows.corner[axis]).max(0) as u32).min(size - 1)
    };
    let blurred = block.shared_2d::<[Quad; LANES as usize]>(REACH, run);

    let mut sum = 0.0;
    for turn in 0..down.div_ceil(LANES * run) {
        let band_top = |lane: usize| (turn * LANES + lane as u32) * run;
        // With no loop around an item, the compiler doesn't try to keep every row's address.
        block.for_each(THREADS as u32, |x| {
            if x >= runs * run + WINDOW as u32 - 1 {
                return;
            }
            let sample = inside(left + x, 0, a.width) * a.channels + channel;
            let columns: [_; 2] = array(|k| [a, b][k].rows.cast::<S>().column(sample, 0, height));
            let means = blur(&windows.weights, |step| {
                let y = |lane: usize| inside(top + band_top(lane) + step as u32, 1, height);
                let [a, b] =
                    array(|k| finite::<S>(Floats::from_fn(|lane| columns[k].get(y(lane)).into())));
                [a, b, a.fma(a, b * b), (a - b) * (a - b)]
            });
            gpu_unrolled::<RUN>(|y| blurred.set(x, y as u32, cast(means[y])));
        });

        let add = |a: BandSums, b: BandSums| array(|lane| a[lane] + b[lane]);
        let bands = block.reduce(runs * run, [0.0; LANES as usize], add, |item| {
            let (x, y) = (item / run * run, item % run);
            let row = blurred.row(y).slice(x, (WINDOW + RUN - 1) as u32);
            let means = blur(&windows.weights, |step| cast(row.get(step as u32)));
            let (zero, mut sum) = (Floats::splat(0.0), Floats::splat(0.0));
            gpu_unrolled::<RUN>(|k| {
                sum = sum + Mask::splat((k as u32) < across - x).select(index::<S>(means[k]), zero);
            });
            array(|lane| {
                if band_top(lane) + y < down {
                    sum.lane(lane).into()
                } else {
                    0.0
                }
            })
        });
        unrolled::<{ LANES as usize }>(|lane| sum += bands[lane]);
    }
    let number = block.y() * block.grid()[0] + block.x();
    block.fill(sums.slice(number, 1), |_| sum);
}

/// The value, and 0 if it is not finite.
#[device]
fn finite<S: Sample>(value: Floats) -> Floats {
    is_finite::<S>(value).select(value, Floats::splat(0.0))
}

/// The means of [`RUN`] neighbouring windows along one axis.
#[device]
fn blur(weights: &[f32; WINDOW], terms: impl Fn(usize) -> Terms) -> [Terms; RUN] {
    let mut means = [[Floats::splat(0.0); 4]; RUN];
    gpu_unrolled::<{ WINDOW + RUN - 1 }>(|step| {
        let terms = terms(step);
        gpu_unrolled::<RUN>(|k| {
            if let Some(&weight) = weights.get(step.wrapping_sub(k)) {
                means[k] = array(|term| terms[term].fma(Floats::splat(weight), means[k][term]));
            }
        });
    });
    means
}

/// Each ratio is written as 1 less a remainder, so that equal windows give exactly 1.
#[device]
fn index<S: Sample>([a, b, squares, apart]: Terms) -> Floats {
    let (brightness, gap, one) = (a.fma(a, b * b), (a - b) * (a - b), Floats::splat(1.0));
    let light = brightness + STEADY[0] * S::FULL * S::FULL;
    let spread =
        (squares - brightness).at_least(Floats::splat(0.0)) + STEADY[1] * S::FULL * S::FULL;
    if S::BITS == 32 {
        // The products of large floats would overflow.
        return (one - gap / light) * (one - (apart - gap) / spread);
    }
    let remainder = (light - gap).fma(apart - gap, gap * spread);
    remainder.fma(minus_reciprocal(light * spread), one)
}

/// -1 / `value` to a float's precision, for a positive value far from the ends of its range. Unlike
/// a GPU's division, it has no branch.
#[device]
fn minus_reciprocal(value: Floats) -> Floats {
    // A float's bits are roughly its logarithm, so this is within 5%.
    let rough = (Ints::splat(0xfef3_11c3u32 as i32) - value.as_ints()).as_floats();
    let error = |guess: Floats| guess.fma(value, Floats::splat(1.0));
    let near = rough.fma(error(rough).fma(error(rough), error(rough)), rough);
    near.fma(error(near), near)
}
