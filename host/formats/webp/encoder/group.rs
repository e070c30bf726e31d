//! The five codes that serve a kind of tile: green with the lengths of repeats and the cache's
//! slots, red, blue, alpha, and the distances of repeats.

use std::ops::Range;

use super::{
    bits::Bits,
    cache,
    predict::green,
    prefix::{self, Code},
    repeats::Repeat,
};

/// Where the symbols of each code are, among those of all five.
const CODES: [Range<usize>; 5] = [808..SYMBOLS, 0..256, 256..512, 512..768, 768..808];
const FIRST_LENGTH: usize = 808 + 256;
const FIRST_SLOT: usize = FIRST_LENGTH + 24;
pub const SYMBOLS: usize = FIRST_SLOT + cache::SLOTS;
/// The first symbol for each sample of an RGBA pixel.
const FIRST_OF: [usize; 4] = [
    CODES[1].start,
    CODES[0].start,
    CODES[2].start,
    CODES[3].start,
];

/// The symbols of `pixel`, in the order in which they are written.
pub fn symbols<const N: usize>(pixel: &[u8; N]) -> [usize; N] {
    std::array::from_fn(|at| {
        let sample = [1, 0, 2, 3][at];
        FIRST_OF[sample] + usize::from(if at == 0 { green(pixel) } else { pixel[sample] })
    })
}

/// The symbol of a `pixel` that is in the cache.
pub fn cached_symbol<const N: usize>(pixel: [u8; N]) -> usize {
    FIRST_SLOT + cache::slot(pixel)
}

/// Something for each symbol of each code.
#[derive(Clone)]
pub struct Group<T>([T; SYMBOLS]);

impl<T: Copy + Default> Default for Group<T> {
    fn default() -> Self {
        Self([T::default(); SYMBOLS])
    }
}

impl Group<u32> {
    pub fn count<const N: usize>(&mut self, stretch: Stretch<N>) {
        stretch.for_each_symbol(|symbol| self.0[symbol] += 1);
    }

    pub fn add(&mut self, other: &Self) {
        let pairs = self.0.iter_mut().zip(&other.0);
        pairs.for_each(|(count, more)| *count += more);
    }

    /// Each symbol, with its count and that of all the symbols of its code.
    pub fn shares(&self) -> impl Iterator<Item = (usize, u32, u32)> {
        CODES.into_iter().flat_map(move |code| {
            let all = self.0[code.clone()].iter().sum();
            code.map(move |symbol| (symbol, self.0[symbol], all))
        })
    }

    /// States the codes that suit these counts, and gives them.
    pub fn state(&self, has_cache: bool, out: &mut Bits) -> Group<Code> {
        let (mut group, end) = (
            Group::default(),
            if has_cache { SYMBOLS } else { FIRST_SLOT },
        );
        for code in CODES.map(|code| code.start..code.end.min(end)) {
            prefix::state(&self.0[code.clone()], &mut group.0[code], out);
        }
        group
    }
}

impl Group<Code> {
    pub fn write<const N: usize>(&self, stretch: Stretch<N>, out: &mut Bits) {
        match stretch {
            Stretch::Pixels(pixels) => self.write_pixels(pixels, out),
            Stretch::Cached(_) => stretch.for_each_symbol(|symbol| self.0[symbol].write(out)),
            Stretch::Repeat(repeat) => {
                for part in Part::both(repeat) {
                    self.0[part.symbol].write(out);
                    out.put(part.extra.into(), part.extra_bits);
                }
            }
        }
    }

    fn write_pixels<const N: usize>(&self, pixels: &[[u8; N]], out: &mut Bits) {
        for pixel in pixels {
            let (mut bits, mut length) = (0, 0);
            for symbol in symbols(pixel) {
                let code = self.0[symbol];
                bits |= u64::from(code.bits) << length;
                length += u32::from(code.length);
            }
            out.put(bits, length);
        }
    }
}

/// What is written in one go.
#[derive(Clone, Copy)]
pub enum Stretch<'a, const N: usize> {
    Pixels(&'a [[u8; N]]),
    /// Pixels that are in the cache.
    Cached(&'a [[u8; N]]),
    Repeat(Repeat),
}

impl<const N: usize> Stretch<'_, N> {
    #[inline]
    pub fn for_each_symbol(self, mut visit: impl FnMut(usize)) {
        match self {
            Self::Pixels(pixels) => {
                (pixels.iter()).for_each(|pixel| symbols(pixel).into_iter().for_each(&mut visit))
            }
            Self::Cached(pixels) => pixels.iter().for_each(|&pixel| visit(cached_symbol(pixel))),
            Self::Repeat(repeat) => Part::both(repeat)
                .iter()
                .for_each(|part| visit(part.symbol)),
        }
    }
}

/// A number of a repeat, as a symbol for its highest two bits, and the rest as they are.
pub struct Part {
    pub symbol: usize,
    extra: u32,
    pub extra_bits: u32,
}

impl Part {
    pub fn length(length: u32) -> Self {
        Self::new(FIRST_LENGTH, length - 1)
    }

    pub fn source(source: u32) -> Self {
        Self::new(CODES[4].start, source - 1)
    }

    fn both(repeat: Repeat) -> [Self; 2] {
        [Self::length(repeat.length), Self::source(repeat.source)]
    }

    fn new(first_symbol: usize, number: u32) -> Self {
        let extra_bits = (number | 2).ilog2() - 1;
        Self {
            symbol: first_symbol + (2 * extra_bits + (number >> extra_bits)) as usize,
            extra: number & ((1 << extra_bits) - 1),
            extra_bits,
        }
    }
}
