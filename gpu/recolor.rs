//! Changes each pixel's colour in linear light: through a tone curve, a [`LightMap`], and a curve back.

use warpix_kernel::lanes::{Floats, Ints};
use warpix_kernel::prelude::*;

use crate::curve::{self, CUBIC, TO_BYTE};
use crate::lab::Shift;
use crate::pixelwise::map_pixels;
use crate::sample::Sample;
use crate::surface::finite;

/// What becomes of linear red, green and blue.
pub trait LightMap: Portable {
    /// Unless it is `PRECISE`, the result need only be good for 8 bits.
    fn apply<const PRECISE: bool>(&self, linear: [Floats; 3]) -> [Floats; 3];
}

/// A change of primaries.
#[derive(Clone, Copy, Portable)]
#[repr(C)]
pub struct Mix {
    /// How much of each old primary makes each new one.
    pub rows: [[f32; 3]; 3],
}

#[device]
impl LightMap for Mix {
    fn apply<const PRECISE: bool>(&self, linear: [Floats; 3]) -> [Floats; 3] {
        array(|channel| dot(self.rows[channel], linear, Floats::splat(0.0)))
    }
}

/// `sum` plus each of `values` times its weight.
#[device]
pub(crate) fn dot(weights: [f32; 3], values: [Floats; 3], mut sum: Floats) -> Floats {
    unrolled::<3>(|k| sum = values[k].fma(Floats::splat(weights[k]), sum));
    sum
}

/// Bytes in one channel's table for [`curve::to_byte`].
pub const TO_BYTE_LEN: usize = (TO_BYTE.entries() as usize).next_multiple_of(16);

/// One channel's tone curve for 8-bit samples.
#[derive(Clone, Copy, Portable)]
#[repr(C)]
pub struct ByteCurve {
    /// The light that each level stands for.
    pub to_linear: [f32; 256],
    /// The way back, spaced as [`TO_BYTE`].
    pub to_stored: [u8; TO_BYTE_LEN],
}

const CURVE_BYTES: u32 = size_of::<ByteCurve>() as u32;

/// Changes 8-bit RGB or RGBA. `curves` has one for each colour.
#[kernel(M in [Shift, Mix], C in [3, 4], shared = 3 * CURVE_BYTES + 32)]
pub fn recolor_bytes<M: LightMap, const C: usize>(
    block: &mut Block,
    source: In2d<u8>,
    map: M,
    curves: In<ByteCurve>,
    out: Out2d<u8>,
) {
    let tables = block.shared::<Quad>(3 * CURVE_BYTES / 16);
    let curves = curves.cast::<Quad>().slice(0, tables.len());
    block.fill(tables, |quad| curves.get(quad));
    let tables: [_; 3] = array(|channel| {
        tables
            .cast::<u8>()
            .slice(channel as u32 * CURVE_BYTES, CURVE_BYTES)
    });
    let to_linear: [_; 3] = array(|channel| tables[channel].cast::<f32>().slice(0, 256));
    let to_stored: [_; 3] = array(|channel| tables[channel].slice(1024, TO_BYTE_LEN as u32));

    map_pixels::<u8, C>(
        block,
        source.cast().flatten(),
        out.cast().flatten(),
        |pixel| {
            let changed =
                map.apply::<false>(array(|channel| to_linear[channel].gather(pixel[channel])));
            with_alpha(
                pixel,
                array(|channel| curve::to_byte(to_stored[channel], changed[channel])),
            )
        },
    );
}

/// Changes 16-bit or float RGB or RGBA. `curves` has six tables spaced as [`CUBIC`]: to linear light
/// for each colour, and then back.
#[kernel((M, S) in [(Shift, u16), (Shift, f32), (Mix, u16)], C in [3, 4])]
pub fn recolor_deep<M: LightMap, S: Sample, const C: usize>(
    block: &mut Block,
    source: In2d<u8>,
    map: M,
    curves: In<Quad>,
    out: Out2d<u8>,
) {
    let tables: [_; 6] =
        array(|table| curves.slice(table as u32 * CUBIC.entries(), CUBIC.entries()));

    map_pixels::<S, C>(
        block,
        source.cast().flatten(),
        out.cast().flatten(),
        |pixel| {
            let stored = |channel: usize| {
                (S::value(pixel[channel]) * (1.0 / S::FULL)).at_least(Floats::splat(0.0))
            };
            let changed = map.apply::<true>(array(|channel| {
                curve::cubic(tables[channel], stored(channel))
            }));
            let clipped = |channel: usize| {
                curve::cubic(tables[3 + channel], changed[channel].clamp(0.0, 1.0))
            };
            with_alpha(pixel, array(|channel| S::bits(clipped(channel) * S::FULL)))
        },
    );
}

/// A tone curve as ICC's formula: `(a x + b)^g + e` from `d` up, and `c x + f` below.
#[derive(Clone, Copy, Portable)]
#[repr(C)]
pub struct Formula {
    /// g, a, b, c, d, e and f.
    pub numbers: [f32; 7],
}

#[device]
impl Formula {
    /// Below zero, it is its own mirror image.
    fn apply(self, value: Floats) -> Floats {
        let ([_, a, b, c, d, e, f], x) = (array(|k| Floats::splat(self.numbers[k])), value.abs());
        let curved = curve::power(x.fma(a, b).clamp(0.0, f32::MAX), self.numbers[0]) + e;
        let size = x.less(d).select(x.fma(c, f), curved).clamp(0.0, f32::MAX);
        (size.as_ints() | value.as_ints() & i32::MIN).as_floats()
    }
}

/// Changes the primaries of float RGB or RGBA. Tables would end somewhere, and so clip.
#[kernel(C in [3, 4])]
pub fn remix_floats<const C: usize>(
    block: &mut Block,
    source: In2d<u8>,
    to_linear: [Formula; 3],
    mix: Mix,
    to_stored: [Formula; 3],
    out: Out2d<u8>,
) {
    map_pixels::<f32, C>(
        block,
        source.cast().flatten(),
        out.cast().flatten(),
        |pixel| {
            let linear =
                array(|channel| to_linear[channel].apply(finite(pixel[channel].as_floats())));
            let mixed = mix.apply::<true>(linear);
            with_alpha(
                pixel,
                array(|channel| f32::bits(to_stored[channel].apply(finite(mixed[channel])))),
            )
        },
    );
}

#[device]
fn with_alpha<const C: usize>(pixel: [Ints; C], color: [Ints; 3]) -> [Ints; C] {
    array(|channel| {
        if channel < 3 {
            color[channel]
        } else {
            pixel[channel]
        }
    })
}
