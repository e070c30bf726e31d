//! Sizes that follow three pointers are where the kernel looks for them.

use warpix_kernel::lanes::Floats;
use warpix_kernel::prelude::*;

use crate::lab::Shift;
use crate::recolor::LightMap;

/// The Lab shift of linear RGB, one pixel an item. Sizes read from the wrong place would garble it.
#[kernel]
pub fn shift_pixels(
    i: Index,
    out: Out<[f32; 3]>,
    input: In<[f32; 3]>,
    shift: In<Shift>,
    width: u32,
    height: u32,
) {
    if i.x < width && i.y < height {
        let pixel = input.get(i.y * width + i.x);
        let shifted = shift
            .get(0)
            .apply::<true>(array(|channel| Floats::splat(pixel[channel])));
        out.rows(width, height)
            .set(i.x, i.y, array(|channel| shifted[channel].lane(0)));
    }
}
