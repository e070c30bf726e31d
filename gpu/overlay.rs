//! Composites one image over another, in the pass that copies it. Memory bounds its speed.

use warpix_kernel::lanes::{Floats, Ints, Mask};
use warpix_kernel::prelude::*;

use crate::pass::{Pass, THREADS};
use crate::pixels::{Image, Pixels, alpha, color};
use crate::sample::{Sample, unpack};

/// What goes on top.
#[derive(Clone, Copy, Argument)]
#[repr(C)]
pub struct Layer<'a> {
    /// RGBA, with the same type of sample as the image below.
    pub image: Image<'a>,
    /// Where its top left corner lies, which may be outside.
    pub corner: [i32; 2],
    /// A factor for its alpha.
    pub opacity: f32,
}

/// Lays `layer` over the image.
#[kernel(S in [u8, u16, f32])]
pub fn overlay<S: Sample>(block: &mut Block<THREADS>, pass: Pass, layer: Layer) {
    pass.run::<S>(block, |pixels, at| {
        let (rows, count) = (layer.image.rows.cast::<i32>(), Pixels::<S>::COUNT as i32);
        let (left, y) = (at.x - layer.corner[0], at.y - layer.corner[1]);
        let in_rows = within(y, 0, rows.height());
        if !(in_rows & within(left, 1 - count, layer.image.width)).any() {
            return;
        }
        let (all, row_start) = (rows.flatten(), y * rows.width() as i32);
        pixels.map(|place, below| {
            // The layer's groups don't line up with the image's, so it is read a word at a time.
            let (x, length) = (left + place, 4 / S::PER_WORD);
            let start = row_start + x * length as i32;
            let words: [Ints; 4] = array(|word| all.gather_clamped(start + (word % length) as i32));
            let above = array(|channel| unpack::<S>(&words, channel));
            let inside = in_rows & within(x, 0, layer.image.width);
            let cover = inside.select(alpha::<S>(above) * layer.opacity, Floats::splat(0.0));
            let (blended, shows) = (
                over::<S>(color::<S>(above), cover, below),
                Floats::splat(0.0).less(cover),
            );
            array(|channel| shows.select(blended[channel], below[channel]))
        });
    });
}

#[device]
fn within(value: Ints, start: i32, end: u32) -> Mask {
    Ints::splat(start - 1).less(value) & value.less(Ints::splat(end as i32))
}

/// Porter and Duff's "over", for alpha that is not premultiplied. `cover` must be above 0.
#[device]
fn over<S: Sample>(above: [Floats; 3], cover: Floats, below: [Ints; 4]) -> [Ints; 4] {
    let one = Floats::splat(1.0);
    let together = alpha::<S>(below).fma(one - cover, cover);
    // Dividing is slow, and most images are opaque.
    let share = if together.less(one).any() {
        together.less(one).select(cover / together, cover)
    } else {
        cover
    };
    let below = color::<S>(below);
    array(|channel| match channel {
        3 => S::bits(together * S::FULL),
        _ => S::bits(above[channel].fma(share, below[channel] * (one - share))),
    })
}
