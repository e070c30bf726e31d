//! Turns a block's levels into samples at half the picture's size, for a large reduction to finish.
//!
//! A resampling filter that spans dozens of pixels is close to a parabola within one block. So four
//! samples can stand for eight, if they have the same sums against 1, x and x². Sampling the
//! cosines, as a short inverse transform does, misses that, and turns fine patterns into moiré.
//!
//! Only the four lowest frequencies of each axis are kept. What that loses is noted as the block's
//! **detail**, by which [`risk`](super::risk) judges the picture. Chroma that the file has halved
//! already keeps its eight samples, so the three planes have one size.

use warpix_kernel::lanes::{Floats, Ints, LANES, Run};
use warpix_kernel::prelude::*;

use super::idct::join;
use super::layout::Layout;
use crate::jpeg::{RANKS, ZIGZAG};

/// The levels before this one, in zigzag order, hold the kept frequencies. It leaves out the
/// highest of them, which no filter sees.
const KEPT: usize = 24;

/// What the four frequencies give to the first two of four samples. The other two mirror them. They
/// are the means of pairs of pixels, changed as little as makes those sums right.
const TO_FOUR: [[f32; 4]; 2] = [
    [0.353_553_4, 0.472_181_05, 0.394_290_24, 0.181_645_24],
    [0.353_553_4, 0.194_037_57, -0.394_290_24, -0.376_572_07],
];
/// The same for the first four of eight samples: the cosines themselves.
const TO_EIGHT: [[f32; 4]; 4] = [
    [0.353_553_4, 0.490_392_64, 0.461_939_77, 0.415_734_8],
    [0.353_553_4, 0.415_734_8, 0.191_341_72, -0.097_545_16],
    [0.353_553_4, 0.277_785_1, -0.191_341_72, -0.490_392_64],
    [0.353_553_4, 0.097_545_16, -0.461_939_77, -0.277_785_1],
];

/// The share of each frequency that counts as detail, along an axis where a block spans 8 pixels
/// and where it spans 16. There a filter sees more of what is dropped, so that counts several times.
const LOSSES: [[f32; 8]; 2] = [
    [0.0, 0.1, 0.3, 0.6, 1.0, 1.0, 1.0, 1.0],
    [0.0, 0.3, 0.5, 0.6, 3.0, 2.0, 2.0, 1.0],
];

/// What to make of one level of a block.
#[derive(Clone, Copy, Portable)]
#[repr(C, align(8))]
pub struct Factor {
    step: f32,
    /// What its square adds to the detail.
    weight: f32,
}

impl Factor {
    /// Those of a `component` with these `steps`, in zigzag order.
    pub fn for_steps(layout: &Layout, component: u32, steps: &[u16; 64]) -> [Self; 64] {
        let [across, down] = layout.span_of(component).map(|span| span as usize - 1);
        let weight = |rank: usize| {
            let (natural, step) = (usize::from(ZIGZAG[rank]), f32::from(steps[rank]));
            let (u, v) = (LOSSES[across][natural % 8], LOSSES[down][natural / 8]);
            let most = if component == 0 { 1.0 } else { f32::MAX };
            (u * u + v * v).min(most) * step * step / 64.0
        };
        core::array::from_fn(|rank| Self {
            step: steps[rank].into(),
            weight: match rank {
                ..KEPT => weight(rank),
                // These are squared in pairs.
                _ => weight(rank).max(weight(rank ^ 1)),
            },
        })
    }
}

/// Where the blocks go.
#[derive(Clone, Copy, Argument)]
#[repr(C)]
pub struct Halves<'a> {
    /// 64 for each component.
    pub factors: In<'a, Factor>,
    /// The planes of [`Layout::halved`], padded to whole lanes of MCUs.
    pub planes: Out2d<'a, u8>,
    /// The mean square of each block's detail: see [`details_row`].
    pub details: Out2d<'a, f32>,
}

/// The row of the details for a component's blocks that start in row `top` of the planes.
#[device]
pub fn details_row(layout: &Layout, component: u32, top: u32) -> u32 {
    (top & layout.ring) / 4 * 3 + component
}

#[device]
impl Halves<'_> {
    /// Writes a component's blocks from `x` on, in its row `y`. `levels` are theirs, in zigzag order
    /// and two in a word. If they `are_few`, only kept ones may be other than zero.
    pub(super) fn write(
        self,
        layout: &Layout,
        component: u32,
        [x, y]: [u32; 2],
        levels: impl Fn(usize) -> [Ints; 4],
        are_few: bool,
    ) {
        let (span, factors) = (
            layout.span_of(component),
            self.factors.slice(64 * component, 64),
        );
        let (plane, top) = (
            layout.halved().plane(self.planes, component),
            4 * span[1] * y,
        );
        if top >= plane.rows {
            return;
        }

        // Four sums, so that the additions needn't wait for each other.
        let mut details = [Floats::splat(0.0); 4];
        let mut add_detail = |sum: usize, rank: usize, square: Floats| {
            let weight = Floats::splat(factors.get(rank as u32).weight);
            details[sum % 4] = square.fma(weight, details[sum % 4]);
        };
        if !are_few {
            unrolled::<{ 8 - KEPT / 8 }>(|quad| {
                let pairs = levels(KEPT / 8 + quad);
                unrolled::<4>(|k| {
                    let squares = pairs[k].dot_pairs(pairs[k]).to_floats();
                    add_detail(k, KEPT + 8 * quad + 2 * k, squares);
                });
            });
        }
        let pairs: [_; KEPT / 8] = array(levels);
        let kept: [_; KEPT] = array(|rank| {
            let pair = pairs.as_flattened()[rank / 2];
            let level = ((pair << (16 - rank as u32 % 2 * 16)) >> 16).to_floats();
            add_detail(rank, rank, level * level);
            level * factors.get(rank as u32).step
        });
        let detail = (details[0] + details[1]) + (details[2] + details[3]);
        (self.details.row(details_row(layout, component, top))).set_run(x, cast(detail));

        let columns: [[Floats; 4]; 4] = array(|u| {
            array(|v| match RANKS[u][v] as usize {
                0 => kept[0] + 8.0 * 128.0,
                KEPT => Floats::splat(0.0),
                rank => kept[rank],
            })
        });
        let write_row = |y: usize, row: [Floats; 4]| {
            if top + y as u32 >= plane.rows {
                return;
            }
            let to = plane.held.row((top + y as u32) & plane.ring);
            let word = |samples: &[Floats]| Ints::pack_bytes(array(|k| samples[k].round()));
            if span[0] == 1 {
                let to = to.slice(4 * x, 4 * LANES).cast::<Run<u32>>();
                to.set(0, cast(word(&expand::<4>(row))));
            } else {
                let samples = expand::<8>(row);
                let words = [word(&samples[..4]), word(&samples[4..])];
                let to = to.slice(8 * x, 8 * LANES).cast::<Run<u64>>();
                to.set(0, join(words));
            }
        };
        if span[1] == 1 {
            let columns: [_; 4] = array(|u| expand::<4>(columns[u]));
            unrolled::<4>(|y| write_row(y, array(|u| columns[u][y])));
        } else {
            let columns: [_; 4] = array(|u| expand::<8>(columns[u]));
            gpu_unrolled::<8>(|y| write_row(y, array(|u| columns[u][y])));
        }
    }
}

/// The four or eight samples that stand for a row or a column of `coefficients`.
#[device]
fn expand<const N: usize>(coefficients: [Floats; 4]) -> [Floats; N] {
    array(|sample| {
        let mirrored = sample.min(N - 1 - sample);
        let weights = if N == 4 {
            TO_FOUR[mirrored]
        } else {
            TO_EIGHT[mirrored]
        };
        let [even, odd] = array(|k| {
            coefficients[k + 2].fma(Floats::splat(weights[k + 2]), coefficients[k] * weights[k])
        });
        if sample < N / 2 {
            even + odd
        } else {
            even - odd
        }
    })
}
