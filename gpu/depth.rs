//! Changes the type of samples. Memory bounds its speed.

use warpix_kernel::lanes::{Floats, Ints, LANES};
use warpix_kernel::prelude::*;

use crate::sample::{Sample, pack, unpack};

/// Gives each lane one quad of the result, as a GPU stores fastest when lanes lie side by side.
#[kernel((S, T) in [(u8, u16), (u8, f32), (u16, u8), (u16, f32), (f32, u8), (f32, u16)])]
pub fn convert<S: Sample, T: Sample>(at: Index, source: In2d<u8>, out: Out2d<u8>) {
    let (source, first) = (source.cast::<Quad>().row(at.y), at.x * LANES);
    let mut quads = [[Ints::splat(0); 4]; 4];
    if S::BITS < T::BITS {
        let count = 4 * S::BITS / T::BITS;
        let start = (Ints::numbers() + first as i32) * count as i32;
        quads[0] = array(|word| {
            source
                .cast::<i32>()
                .gather_clamped(start + (word as u32 % count) as i32)
        });
    } else {
        let count = S::BITS / T::BITS;
        unrolled::<4>(|quad| {
            // Rows of wider samples have fewer samples of padding, so the last quads may be missing.
            let index = first * count + quad as u32;
            if (quad as u32) < count && index < source.len() {
                quads[quad] = source.get_lanes(index, count);
            }
        });
    }

    let sample = |index: usize| rescale::<S, T>(unpack::<S>(quads.as_flattened(), index));
    let word = |word: usize| {
        pack::<T>(&array::<_, 4>(|k| {
            sample(word * T::PER_WORD + k % T::PER_WORD)
        }))
    };
    out.cast::<Quad>()
        .row(at.y)
        .set_lanes(first, 1, array(word));
}

#[device]
fn rescale<S: Sample, T: Sample>(bits: Ints) -> Ints {
    match (S::BITS, T::BITS) {
        (8, 16) => bits * 257,
        (16, 8) => (bits * 255 + 32_895) >> 16,
        (_, 32) => {
            // One correction makes the product the nearest float, as a division would.
            let (value, inverse) = (S::value(bits), Floats::splat(1.0 / S::FULL));
            let rough = value * inverse;
            rough
                .fma(Floats::splat(-S::FULL), value)
                .fma(inverse, rough)
                .as_ints()
        }
        _ => T::bits((S::value(bits) * T::FULL + 0.5).floor()),
    }
}
