//! A picture of at most 256 colours, as their numbers.

use rayon::prelude::*;

use super::{cache, predict::Picture};

const MOST_COLORS: usize = 256;

pub struct Palette<const N: usize> {
    /// From dark to light, so that neighbours in a picture have numbers that are close.
    colors: Vec<[u8; N]>,
    /// Each colour with its number, in its slot of the cache or the next free one.
    table: [Option<([u8; N], u8)>; cache::SLOTS],
}

impl<const N: usize> Palette<N> {
    /// That of `pixels`, if their colours are few enough.
    pub fn of(pixels: &[[u8; N]]) -> Option<Self> {
        let mut palette = Self {
            colors: Vec::new(),
            table: [None; _],
        };
        for &pixel in pixels {
            let slot = palette.slot(pixel);
            if palette.table[slot].is_none() {
                if palette.colors.len() == MOST_COLORS {
                    return None;
                }
                palette.table[slot] = Some((pixel, 0));
                palette.colors.push(pixel);
            }
        }
        let weigh = |(&sample, weight): (&u8, u32)| u32::from(sample) * weight;
        let lightness = |color: &[u8; N]| color.iter().zip([3, 6, 1, 10]).map(weigh).sum::<u32>();
        palette.colors.sort_by_key(lightness);
        for (number, &color) in (0..=u8::MAX).zip(&palette.colors) {
            palette.table[palette.slot(color)] = Some((color, number));
        }
        Some(palette)
    }

    fn slot(&self, pixel: [u8; N]) -> usize {
        let mut slot = cache::slot(pixel);
        while self.table[slot].is_some_and(|(color, _)| color != pixel) {
            slot = (slot + 1) % cache::SLOTS;
        }
        slot
    }

    /// Each colour in RGBA less the one before, which is how a file states them.
    pub fn differences(&self) -> Vec<[u8; 4]> {
        let mut last = [0; 4];
        let difference = |color: &[u8; N]| {
            let rgba = std::array::from_fn(|at| color.get(at).copied().unwrap_or(u8::MAX));
            let before = std::mem::replace(&mut last, rgba);
            std::array::from_fn(|at| rgba[at].wrapping_sub(before[at]))
        };
        self.colors.iter().map(difference).collect()
    }

    /// The numbers of a picture's pixels, and the length of their rows. Short numbers share a byte.
    pub fn numbers(&self, picture: Picture<N>) -> (Vec<[u8; 1]>, usize) {
        let bits = match self.colors.len() {
            ..=2 => 1,
            3..=4 => 2,
            5..=16 => 4,
            _ => 8,
        };
        let number =
            |&pixel: &[u8; N]| self.table[self.slot(pixel)].map_or(0, |(_, number)| number);
        let width = picture.width.div_ceil(8 / bits);
        let mut numbers = vec![[0]; width * picture.height()];
        let rows = picture.pixels.par_chunks(picture.width);
        rows.zip(numbers.par_chunks_mut(width))
            .for_each(|(row, out)| {
                for (pixels, [byte]) in row.chunks(8 / bits).zip(out) {
                    let places = pixels.iter().zip((0..).step_by(bits));
                    *byte = places.fold(0, |byte, (pixel, shift)| byte | number(pixel) << shift);
                }
            });
        (numbers, width)
    }
}
