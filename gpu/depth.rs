//! Changes the type of samples. Memory bounds its speed.

use warpix_kernel::lanes::{Floats, Ints, LANES};
use warpix_kernel::prelude::*;

use crate::sample::{Sample, pack, unpack};

/// Gives each lane one quad of the narrower samples, which is two or four quads of the wider.
#[kernel((S, T) in [(u8, u16), (u8, f32), (u16, u8), (u16, f32), (f32, u8), (f32, u16)])]
pub fn convert<S: Sample, T: Sample>(at: Index, source: In2d<u8>, out: Out2d<u8>) {
    let (source, out) = (
        source.cast::<Quad>().row(at.y),
        out.cast::<Quad>().row(at.y),
    );
    let (reads, writes) = ((S::BITS / T::BITS).max(1), (T::BITS / S::BITS).max(1));
    let first = at.x * LANES;

    // Rows of wider samples have fewer samples of padding, so their last quads may be missing.
    let mut quads = [[Ints::splat(0); 4]; 4];
    gpu_unrolled::<4>(|quad| {
        let index = first * reads + quad as u32;
        if (quad as u32) < reads && index < source.len() {
            quads[quad] = source.get_lanes(index, reads);
        }
    });
    gpu_unrolled::<4>(|quad| {
        let index = first * writes + quad as u32;
        if (quad as u32) < writes && index < out.len() {
            let word = |word: usize| {
                let start = (quad * 4 + word) * T::PER_WORD;
                let sample = |k: usize| {
                    rescale::<S, T>(unpack::<S>(quads.as_flattened(), start + k % T::PER_WORD))
                };
                pack::<T>(&array::<_, 4>(sample))
            };
            out.set_lanes(index, writes, array(word));
        }
    });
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
