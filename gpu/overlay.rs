//! Composites one image over another, in the pass that copies it. Memory bounds its speed.

use warpix_kernel::lanes::{Floats, Ints, LANES};
use warpix_kernel::prelude::*;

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

/// Stores `image` with `channels`, and with `layer` over it.
#[kernel(S in [u8, u16, f32])]
pub fn overlay<S: Sample>(at: Index, image: Image, layer: Layer, channels: u32, out: Out2d<u8>) {
    let group = at.x * LANES;
    let mut pixels = Pixels::<S>::load(image.rows.cast().row(at.y), group, image.channels);

    let y = (at.y as i32 - layer.corner[1]) as u32;
    let (columns, width) = (
        Pixels::<S>::columns(group) - layer.corner[0],
        Ints::splat(layer.image.width as i32),
    );
    let touches = columns.less(width) & Ints::splat(0).less(columns + Pixels::<S>::COUNT as i32);
    if y < layer.image.rows.height() && touches.any() {
        let row = layer.image.rows.cast::<i32>().row(y);
        pixels.map(|place, below| {
            // The layer's groups don't line up with the image's, so it is read a word at a time.
            let (x, length) = (columns + place, 4 / S::PER_WORD);
            let words: [Ints; 4] =
                array(|word| row.gather_clamped(x * length as i32 + (word % length) as i32));
            let above = array(|channel| unpack::<S>(&words, channel));
            let inside = Ints::splat(-1).less(x) & x.less(width);
            let cover = inside.select(alpha::<S>(above) * layer.opacity, Floats::splat(0.0));
            let blended = over::<S>(color::<S>(above), cover, below);
            array(|channel| {
                Floats::splat(0.0)
                    .less(cover)
                    .select(blended[channel], below[channel])
            })
        });
    }
    pixels.store(out.cast().row(at.y), group, channels);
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
