//! The five codes that serve a kind of tile: green with the lengths of repeats, red, blue, alpha,
//! and the distances of repeats.

use super::{
    bits::Bits,
    prefix::{self, Code},
    repeats::Repeat,
};

const ALPHABETS: [usize; 5] = [280, 256, 256, 256, 40];
/// The code for each sample of an RGBA pixel.
const CODE_OF: [usize; 4] = [1, 0, 2, 3];

/// Something for each symbol of each code.
#[derive(Clone)]
pub struct Group<T>([[T; 280]; 5]);

impl<T: Copy + Default> Default for Group<T> {
    fn default() -> Self {
        Self([[T::default(); 280]; 5])
    }
}

impl Group<u32> {
    pub fn count_pixels<const N: usize>(&mut self, pixels: &[[u8; N]]) {
        for pixel in pixels {
            for (code, &sample) in CODE_OF.into_iter().zip(pixel) {
                self.0[code][usize::from(sample)] += 1;
            }
        }
    }

    pub fn count_repeat(&mut self, repeat: Repeat) {
        for part in parts(repeat) {
            self.0[part.code][part.symbol] += 1;
        }
    }

    pub fn add(&mut self, other: &Self) {
        let pairs = self
            .0
            .as_flattened_mut()
            .iter_mut()
            .zip(other.0.as_flattened());
        pairs.for_each(|(count, more)| *count += more);
    }

    /// States the codes that suit these counts, and gives them.
    pub fn state(&self, out: &mut Bits) -> Group<Code> {
        let mut group = Group::default();
        for ((counts, codes), symbols) in self.0.iter().zip(&mut group.0).zip(ALPHABETS) {
            prefix::state(&counts[..symbols], codes, out);
        }
        group
    }
}

impl Group<Code> {
    pub fn write_pixels<const N: usize>(&self, pixels: &[[u8; N]], out: &mut Bits) {
        for pixel in pixels {
            let (mut bits, mut length) = (0, 0);
            for (codes, sample) in self.0.iter().zip(CODE_OF).take(N) {
                let code = codes[usize::from(pixel[sample])];
                bits |= u64::from(code.bits) << length;
                length += u32::from(code.length);
            }
            out.put(bits, length);
        }
    }

    pub fn write_repeat(&self, repeat: Repeat, out: &mut Bits) {
        for part in parts(repeat) {
            self.0[part.code][part.symbol].write(out);
            out.put(part.extra.into(), part.extra_bits);
        }
    }
}

/// A number, as a symbol for its highest two bits, and the rest as they are.
struct Part {
    code: usize,
    symbol: usize,
    extra: u32,
    extra_bits: u32,
}

fn parts(
    Repeat {
        length, distance, ..
    }: Repeat,
) -> [Part; 2] {
    // The first 120 distances stand for neighbours, of which the second is to the left.
    let distance = if distance == 1 { 2 } else { distance + 120 };
    [(0, 256, length - 1), (4, 0, distance - 1)].map(|(code, first_symbol, number)| {
        let extra_bits = (number | 2).ilog2() - 1;
        Part {
            code,
            symbol: first_symbol + (2 * extra_bits + (number >> extra_bits)) as usize,
            extra: number & ((1 << extra_bits) - 1),
            extra_bits,
        }
    })
}
