//! What the encoder did to the pixels before it coded them, undone row by row.

use super::codes::Bits;
use super::image::{Image, Tiles};
use super::require;

pub enum Transform {
    /// Each pixel is its difference from a guess. `above` is the last row, and one pixel more.
    Predict {
        ways: Tiles,
        above: Vec<u32>,
    },
    /// Red and blue lack multiples of the other colours.
    CrossColor(Tiles),
    SubtractGreen,
    /// Green is an index.
    Palette(Box<[u32; 256]>),
}

impl Transform {
    /// In the order in which they were applied.
    pub fn read_all(bits: &mut Bits, size: [usize; 2]) -> Option<Vec<Self>> {
        let (mut all, mut seen) = (Vec::new(), [false; 4]);
        while bits.flag() {
            let kind = bits.take(2);
            require(!std::mem::replace(&mut seen[kind], true))?;
            all.push(match kind {
                0 => Self::Predict {
                    ways: Tiles::read(bits, size)?,
                    above: vec![0; size[0] + 1],
                },
                1 => Self::CrossColor(Tiles::read(bits, size)?),
                2 => Self::SubtractGreen,
                _ => Self::Palette(read_palette(bits)?),
            });
        }
        Some(all)
    }

    /// Rows must come in order.
    pub fn undo(&mut self, row: &mut [u32], y: usize) {
        match self {
            Self::Predict { ways, above } => add_guesses(ways, above, row, y),
            Self::CrossColor(tiles) => {
                for (pixels, &factors) in row.chunks_mut(1 << tiles.shift).zip(tiles.row(y)) {
                    pixels
                        .iter_mut()
                        .for_each(|pixel| *pixel = add_colors(*pixel, factors));
                }
            }
            Self::SubtractGreen => {
                (row.iter_mut()).for_each(|pixel| *pixel = add(*pixel, green(*pixel) * 0x1_0001))
            }
            Self::Palette(colors) => {
                (row.iter_mut()).for_each(|pixel| *pixel = colors[green(*pixel) as usize])
            }
        }
    }
}

fn read_palette(bits: &mut Bits) -> Option<Box<[u32; 256]>> {
    let count = 1 + bits.take(8);
    // Fewer colours are packed several to a pixel, so libwebp's copy is small.
    require(count > 16)?;
    let (mut colors, mut last) = (Box::new([0; 256]), 0);
    for (color, step) in colors.iter_mut().zip(Image::read_whole(bits, [count, 1])?) {
        last = add(last, step);
        *color = last;
    }
    Some(colors)
}

fn green(pixel: u32) -> u32 {
    pixel >> 8 & 0xFF
}

/// Adds channel by channel.
fn add(a: u32, b: u32) -> u32 {
    const TOPS: u32 = 0x8080_8080;
    ((a & !TOPS) + (b & !TOPS)) ^ ((a ^ b) & TOPS)
}

fn add_colors(pixel: u32, factors: u32) -> u32 {
    let share =
        |factor: u32, level: u32| ((i16::from(factor as i8) * i16::from(level as i8)) >> 5) as u32;
    let red = (pixel >> 16).wrapping_add(share(factors, pixel >> 8));
    let blue = share(factors >> 8, pixel >> 8).wrapping_add(share(factors >> 16, red));
    pixel & 0xFF00_FF00 | (red & 0xFF) << 16 | pixel.wrapping_add(blue) & 0xFF
}

/// A pixel with 16 bits for each channel, so that sums and differences don't spill.
type Wide = u64;
const ONES: Wide = 0x0001_0001_0001_0001;
const LEVELS: Wide = 255 * ONES;
const BIAS: Wide = 256 * ONES;

fn widen(pixel: u32) -> Wide {
    (Wide::from(pixel) | Wide::from(pixel & 0xFF00_FF00) << 24) & LEVELS
}

fn mean(a: Wide, b: Wide) -> Wide {
    (a + b) >> 1 & LEVELS
}

/// Takes off the bias, and clamps to levels.
fn clamp(biased: Wide) -> Wide {
    let filled = |bit: u32| (biased >> bit & ONES) * 255;
    biased & filled(8) | filled(9)
}

/// `a - b` with the bias, and a one in each channel where that is negative.
fn subtract(a: Wide, b: Wide) -> (Wide, Wide) {
    let biased = a + BIAS - b;
    (biased, !biased >> 8 & ONES)
}

/// The sum of the differences in each channel.
fn distance(a: u32, b: u32) -> u32 {
    cfg_select! {
        target_arch = "x86_64" => {
            use std::arch::x86_64::{_mm_cvtsi32_si128 as vector, _mm_cvtsi128_si32, _mm_sad_epu8};
            // SAFETY: every such processor has SSE2.
            unsafe { _mm_cvtsi128_si32(_mm_sad_epu8(vector(a as i32), vector(b as i32))) as u32 }
        }
        _ => {
            let pairs = a.to_le_bytes().into_iter().zip(b.to_le_bytes());
            pairs.map(|(a, b)| u32::from(a.abs_diff(b))).sum()
        }
    }
}

/// Adds the left or the top pixel, whichever is further from the corner, as [`add_each`] would.
fn add_selected(row: &mut [u32], above: &[u32]) {
    let mut left = row[0];
    for (pixel, &[corner, top]) in row[1..].iter_mut().zip(above.array_windows()) {
        let is_left = distance(top, corner) < distance(left, corner);
        left = add(*pixel, std::hint::select_unpredictable(is_left, left, top));
        *pixel = left;
    }
}

fn add_guesses(ways: &Tiles, above: &mut [u32], row: &mut [u32], y: usize) {
    const BLACK: u32 = 0xFF00_0000;
    const LEFT: u32 = 1;
    let width = row.len();
    row[0] = add(row[0], if y == 0 { BLACK } else { above[0] });
    above[width] = row[0];
    for (tile, &way) in ways.row(y).iter().enumerate() {
        let (start, end) = (
            (tile << ways.shift).max(1),
            ((tile + 1) << ways.shift).min(width),
        );
        let (row, above) = (&mut row[start - 1..end], &above[start - 1..=end]);
        match if y == 0 { LEFT } else { green(way) % 16 } {
            LEFT => add_each(row, above, |left, _| left),
            2 => add_each(row, above, |_, [_, top, _]| top),
            3 => add_each(row, above, |_, [_, _, ahead]| ahead),
            4 => add_each(row, above, |_, [corner, _, _]| corner),
            5 => add_each(row, above, |left, [_, top, ahead]| {
                mean(mean(left, ahead), top)
            }),
            6 => add_each(row, above, |left, [corner, _, _]| mean(left, corner)),
            7 => add_each(row, above, |left, [_, top, _]| mean(left, top)),
            8 => add_each(row, above, |_, [corner, top, _]| mean(corner, top)),
            9 => add_each(row, above, |_, [_, top, ahead]| mean(top, ahead)),
            10 => add_each(row, above, |left, [corner, top, ahead]| {
                mean(mean(left, corner), mean(top, ahead))
            }),
            11 => add_selected(row, above),
            12 => add_each(row, above, |left, [corner, top, _]| {
                clamp(left + subtract(top, corner).0)
            }),
            13 => add_each(row, above, |left, [corner, top, _]| {
                let (biased, negative) = subtract(mean(left, top), corner);
                // Half the difference, rounded towards zero, has half the bias.
                clamp(mean(left, top) + mean(biased, negative) + BIAS / 2)
            }),
            _ => add_each(row, above, |_, _| widen(BLACK)),
        }
    }
    above[..width].copy_from_slice(row);
}

/// Adds a guess from the left pixel and the three above to all of `row` but its first.
#[inline(always)]
fn add_each(row: &mut [u32], above: &[u32], guess: impl Fn(Wide, [Wide; 3]) -> Wide) {
    let (mut left, mut corner, mut top) = (widen(row[0]), widen(above[0]), widen(above[1]));
    for (pixel, &ahead) in row[1..].iter_mut().zip(&above[2..]) {
        let ahead = widen(ahead);
        left = (widen(*pixel) + guess(left, [corner, top, ahead])) & LEVELS;
        (*pixel, corner, top) = ((left | left >> 24) as u32, top, ahead);
    }
}
