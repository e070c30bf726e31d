//! Judges whether a picture at [`half`](super::half) its size can stand for the whole.
//!
//! A block's lost detail shows in two ways. A little of it would have passed the resampling filter.
//! And near black, white or a pure colour, a full decode clips it, which shifts the mean. The
//! **risk** estimates both, in levels. It is a fraction of a level for a photo, and several for
//! print or fine stripes.

use warpix_kernel::lanes::{Floats, Ints, LANES};
use warpix_kernel::prelude::*;

use super::color::rgb;
use super::half::details_row;
use super::layout::Layout;
use super::{Doubt, Doubts};

/// The highest mean risk of a picture that is accepted.
const LIMIT: f32 = 0.35;
/// The share of the detail's deviation that passes the filter.
const LEAK: f32 = 0.015;
/// Risks are added as whole numbers, of which this is one level.
const LEVEL: f32 = 1024.0;
/// No picture's detail deviates more, and the sums then can't overflow.
const MOST_DEVIATION: f32 = 128.0;

/// Adds the mean risk of a row of luma blocks to `total` for each block, from `first_row` on.
#[kernel]
pub fn add_risks(
    block: &mut Block<64>,
    planes: In2d<u8>,
    details: In2d<f32>,
    layout: Layout,
    first_row: u32,
    total: Out<u32>,
    doubts: Doubts,
) {
    if doubts.any_before(Doubt::Coefficient) {
        return;
    }
    let (half, top) = (layout.halved(), 4 * (first_row + block.x()));
    let blocks = half.size[0].div_ceil(4).max(1);
    let risks = |item: u32| {
        let (first, xs) = (item * LANES, Ints::numbers() + (item * LANES) as i32);
        let luma: Floats = cast(details.row(details_row(&layout, 0, top)).get_run(first));
        let [cb, cr] = array(|k| {
            let top = top & !(4 * layout.sampling[1] - 1);
            let row = details.row(details_row(&layout, 1 + k as u32, top));
            row.gather_clamped(xs >> (layout.sampling[0] / 2))
        });
        let deviation = (luma + cb + cr).sqrt().clamp(0.0, MOST_DEVIATION);

        // The block's diagonal stands for its pixels.
        let mut overshoot = Floats::splat(0.0);
        unrolled::<4>(|k| {
            let y = (top + k as u32).min(half.size[1] - 1) & half.ring;
            let [luma, cb, cr]: [Ints; 3] = array(|component| {
                let row = planes.row(half.plane_top(component as u32) + y);
                cast(row.cast::<u32>().get_run(first))
            });
            let pair = cb.pick_bytes(cr, 0x4000 + 0x1010 * k as u32) ^ 0x8000_8000_u32 as i32;
            let pixel = rgb(luma.field(8 * k as u32, 8), pair & 0xFF00_FF00_u32 as i32);
            unrolled::<3>(|channel| {
                let room = ((pixel[channel].to_floats() - 127.5).abs() - 127.5).abs();
                overshoot = overshoot + (deviation * 2.0 - room).at_least(Floats::splat(0.0));
            });
        });
        // With no room at all, clipping shifts the mean by at most half the deviation.
        let risk = overshoot * (0.25 / 12.0) + deviation * LEAK;
        (xs.less(Ints::splat(blocks as i32))).select(risk.round_product(LEVEL), Ints::splat(0))
    };
    let sums = block.reduce(blocks.div_ceil(LANES), Ints::splat(0), |a, b| a + b, risks);

    block.for_each(1, |_| {
        let sum = (0..LANES as usize).fold(0, |sum, lane| sum + sums.lane(lane) as u32);
        let so_far = total.atomic_add(0, sum / blocks) + sum / blocks;
        let allowed = (LIMIT * LEVEL) as u32 * half.size[1].div_ceil(4);
        doubts.raise_if(so_far > allowed, Doubt::Detail);
    });
}
