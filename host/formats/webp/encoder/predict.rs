//! Stores each pixel as its difference from a guess, with the best way of guessing for each tile.

use std::{ops::Range, sync::LazyLock};

use super::{TILE, prefix::bits_for};
use crate::{
    formats::residuals::{magnitude, subtract},
    raster::Raster,
};

/// The ways to guess that are tried, by their numbers in the format.
#[derive(Clone, Copy)]
pub enum Predictor {
    /// No guess: the pixels stay as they are.
    Black = 0,
    Left = 1,
    Above = 2,
    WideAverage = 5,
    Average = 7,
    Gradient = 12,
    HalfGradient = 13,
}

const PREDICTORS: [Predictor; 6] = {
    use Predictor::*;
    [Left, Above, WideAverage, Average, Gradient, HalfGradient]
};

/// The green of a pixel of RGB, RGBA, or green alone, which holds alpha or the number of a colour.
pub fn green<const N: usize>(pixel: &[u8; N]) -> u8 {
    pixel[usize::from(N > 1)]
}

/// The pixels of the whole picture.
#[derive(Clone, Copy)]
pub struct Picture<'a, const N: usize> {
    pub pixels: &'a [[u8; N]],
    pub width: usize,
}

impl<'a, const N: usize> Picture<'a, N> {
    pub fn of(raster: &'a Raster) -> Self {
        Self {
            pixels: raster.bytes().as_chunks().0,
            width: raster.size().width as usize,
        }
    }

    pub fn height(self) -> usize {
        self.pixels.len() / self.width
    }

    /// The predictor that does best on some rows of a tile.
    pub fn choose(self, rows: Range<usize>, columns: Range<usize>) -> Predictor {
        const STEP: usize = 4;
        let mut tried = [[[0; N]; TILE]; TILE / STEP];
        let cost = |&predictor: &Predictor| {
            for (y, out) in rows.clone().skip(1).step_by(STEP).zip(&mut tried) {
                self.subtract(predictor, y, columns.start, &mut out[..columns.len()]);
            }
            magnitude(tried.as_flattened().as_flattened())
        };
        PREDICTORS
            .into_iter()
            .min_by_key(cost)
            .unwrap_or(Predictor::Left)
    }

    /// The predictor that does best on a whole tile, by a closer measure of the bits.
    pub fn choose_thoroughly(self, rows: Range<usize>, columns: Range<usize>) -> Predictor {
        static COSTS: LazyLock<[u16; 256]> = LazyLock::new(|| {
            std::array::from_fn(|byte| bits_for(1.0 + f64::from(byte as i8).abs()))
        });
        let (costs, mut tried) = (&*COSTS, [[[0; N]; TILE]; TILE]);
        let cost = |&predictor: &Predictor| {
            for (y, out) in rows.clone().zip(&mut tried) {
                self.subtract(predictor, y, columns.start, &mut out[..columns.len()]);
            }
            let bytes = tried.as_flattened().as_flattened().iter();
            bytes
                .map(|&byte| u32::from(costs[usize::from(byte)]))
                .sum::<u32>()
        };
        PREDICTORS
            .into_iter()
            .min_by_key(cost)
            .unwrap_or(Predictor::Left)
    }

    /// Fills `out` with the differences of row `y` from column `x` on, and takes green's out of
    /// red's and blue's.
    pub fn subtract(self, predictor: Predictor, y: usize, x: usize, out: &mut [[u8; N]]) {
        self.subtract_guess(predictor, y, x, out);
        for pixel in out {
            if let [red, green, blue, ..] = &mut pixel[..] {
                (*red, *blue) = (red.wrapping_sub(*green), blue.wrapping_sub(*green));
            }
        }
    }

    fn subtract_guess(self, predictor: Predictor, y: usize, x: usize, mut out: &mut [[u8; N]]) {
        let mut at = y * self.width + x;
        // Bare numbers of colours go without the transform, and so have no rules for the edges.
        if N == 1 && matches!(predictor, Predictor::Black) {
            return out.copy_from_slice(&self.pixels[at..][..out.len()]);
        }
        // The first column is guessed from above, and its top from opaque black.
        if x == 0
            && let Some(first) = out.split_off_first_mut()
        {
            let black = std::array::from_fn(|channel| if channel == 3 { u8::MAX } else { 0 });
            let guess = if y == 0 {
                black
            } else {
                self.pixels[at - self.width]
            };
            *first = std::array::from_fn(|channel| {
                self.pixels[at][channel].wrapping_sub(guess[channel])
            });
            at += 1;
        }
        // The first row is guessed from the left.
        let (predictor, up) = if y == 0 {
            (Predictor::Left, 0)
        } else {
            (predictor, self.width)
        };
        let corner = match predictor {
            Predictor::WideAverage => up - 1,
            _ => up + 1,
        };
        let rows =
            [0, 1, up, corner].map(|back| self.pixels[at - back..][..out.len()].as_flattened());
        let (out, wide) = (out.as_flattened_mut(), i16::from);
        let clamp = |guess: i16| guess.clamp(0, 255) as u8;
        match predictor {
            Predictor::Black => {
                out.copy_from_slice(rows[0]);
                // That black is opaque.
                let alphas = out.chunks_exact_mut(N).filter_map(|pixel| pixel.get_mut(3));
                alphas.for_each(|alpha| *alpha = alpha.wrapping_sub(u8::MAX));
            }
            Predictor::Left => subtract(rows, out, |left, _, _| left),
            Predictor::Above => subtract(rows, out, |_, above, _| above),
            Predictor::Average => subtract(rows, out, |left, above, _| left.midpoint(above)),
            Predictor::WideAverage => subtract(rows, out, |left, above, above_right| {
                left.midpoint(above_right).midpoint(above)
            }),
            Predictor::Gradient => subtract(rows, out, |left, above, corner| {
                clamp(wide(left) + wide(above) - wide(corner))
            }),
            Predictor::HalfGradient => subtract(rows, out, |left, above, corner| {
                let average = wide(left.midpoint(above));
                clamp(average + (average - wide(corner)) / 2)
            }),
        }
    }
}
