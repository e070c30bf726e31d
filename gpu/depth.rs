//! Changes the type of samples. Memory bounds its speed.

use warpix_kernel::lanes::{Floats, Ints, LANES};
use warpix_kernel::prelude::*;

use crate::sample::{Sample, pack, unpack};

/// The rows that an item takes where samples widen. Its loads are then short, and a GPU needs several.
pub const WIDENING_ROWS: PerDevice<u32> = PerDevice { gpu: 4, cpu: 1 };

/// Gives each lane one quad of each of its rows, as a GPU stores fastest when lanes lie side by side.
#[kernel((S, T) in [(u8, u16), (u8, f32), (u16, u8), (u16, f32), (f32, u8), (f32, u16)])]
pub fn convert<S: Sample, T: Sample>(at: Index, source: In2d<u8>, out: Out2d<u8>) {
    let (source, out, first) = (source.cast::<Quad>(), out.cast::<Quad>(), at.x * LANES);
    if const { S::BITS > T::BITS } {
        let (row, count) = (source.row(at.y), S::BITS / T::BITS);
        let mut quads = [[Ints::splat(0); 4]; 4];
        unrolled::<4>(|quad| {
            // Rows of wider samples have fewer samples of padding, so the last quads may be missing.
            let index = first * count + quad as u32;
            if (quad as u32) < count && index < row.len() {
                quads[quad] = row.get_lanes(index, count);
            }
        });
        return out
            .row(at.y)
            .set_lanes(first, 1, rescale_quad::<S, T>(quads.as_flattened()));
    }

    const ROWS: usize = WIDENING_ROWS.here() as usize;
    let (top, count) = (at.y * ROWS as u32, 4 * S::BITS / T::BITS);
    let start = (Ints::numbers() + first as i32) * count as i32;
    let mut words = [[Ints::splat(0); 2]; ROWS];
    gpu_unrolled::<ROWS>(|row| {
        let from = source
            .row((top + row as u32).min(source.height() - 1))
            .cast::<i32>();
        words[row] = array(|word| from.gather_clamped(start + (word as u32 % count) as i32));
    });
    gpu_unrolled::<ROWS>(|row| {
        if top + (row as u32) < out.height() {
            out.row(top + row as u32)
                .set_lanes(first, 1, rescale_quad::<S, T>(&words[row]));
        }
    });
}

/// The quad that the first samples of `words` become.
#[device]
fn rescale_quad<S: Sample, T: Sample>(words: &[Ints]) -> [Ints; 4] {
    let sample = |index: usize| rescale::<S, T>(unpack::<S>(words, index));
    let word = |word: usize| {
        pack::<T>(&array::<_, 4>(|k| {
            sample(word * T::PER_WORD + k % T::PER_WORD)
        }))
    };
    array(word)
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
