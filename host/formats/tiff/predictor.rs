//! Predictors store each sample as its difference from the pixel before, which compresses better.

use super::unsupported;
use crate::formats::{Result, deflate::differences, ifd::ByteOrder};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Predictor {
    None = 1,
    /// Differences of whole numbers.
    Horizontal = 2,
    /// A row's bytes sorted by significance, then differences of bytes.
    Float = 3,
}

impl Predictor {
    pub fn new(field: Option<u64>, bits: usize) -> Result<Self> {
        match (field.unwrap_or(1), bits) {
            (0 | 1, _) => Ok(Self::None),
            (2, 8 | 16 | 32 | 64) => Ok(Self::Horizontal),
            (3, 16 | 32 | 64) => Ok(Self::Float),
            (other, _) => Err(unsupported(format!(
                "predictor {other} on {bits}-bit samples"
            ))),
        }
    }

    /// Restores a row of pixels of `count` samples, and leaves the samples little-endian.
    pub fn undo(self, row: &mut [u8], bits: usize, count: usize, order: ByteOrder) {
        let size = bits / 8;
        if self == Self::Float {
            accumulate::<1>(row, count);
            let sorted = row.to_vec();
            for (byte, plane) in sorted.chunks_exact(sorted.len() / size).rev().enumerate() {
                row.chunks_exact_mut(size)
                    .zip(plane)
                    .for_each(|(sample, &value)| sample[byte] = value);
            }
            return;
        }
        if order == ByteOrder::Big && matches!(bits, 16 | 32 | 64) {
            row.chunks_exact_mut(size).for_each(<[u8]>::reverse);
        }
        match (self, size, count) {
            (Self::Horizontal, 1, 1) => accumulate_bytes::<1>(row),
            (Self::Horizontal, 1, 3) => accumulate_bytes::<3>(row),
            (Self::Horizontal, 1, 4) => accumulate_bytes::<4>(row),
            (Self::Horizontal, 1, _) => accumulate::<1>(row, count),
            (Self::Horizontal, 2, _) => accumulate::<2>(row, count),
            (Self::Horizontal, 4, _) => accumulate::<4>(row, count),
            (Self::Horizontal, _, _) => accumulate::<8>(row, count),
            _ => {}
        }
    }

    /// Appends to `out` a little-endian row of pixels of `count` samples, each of `size` bytes.
    pub fn apply(self, row: &[u8], size: usize, count: usize, out: &mut Vec<u8>) {
        match (self, size) {
            (Self::None, _) => out.extend_from_slice(row),
            (Self::Horizontal, 1) => differences(row, count, out),
            (Self::Horizontal, _) => {
                out.extend_from_slice(&row[..2 * count]);
                let samples = row.as_chunks().0;
                let difference = |(&now, &before)| {
                    u16::from_le_bytes(now)
                        .wrapping_sub(u16::from_le_bytes(before))
                        .to_le_bytes()
                };
                out.extend(samples[count..].iter().zip(samples).flat_map(difference));
            }
            (Self::Float, _) => {
                let planes = (0..size)
                    .rev()
                    .flat_map(|byte| row[byte..].iter().step_by(size));
                differences(&planes.copied().collect::<Vec<_>>(), count, out);
            }
        }
    }
}

/// Adds to each little-endian number of `SIZE` bytes the one `distance` before it.
fn accumulate<const SIZE: usize>(row: &mut [u8], distance: usize) {
    let widen = |bytes: [u8; SIZE]| {
        u64::from_le_bytes(std::array::from_fn(
            |at| if at < SIZE { bytes[at] } else { 0 },
        ))
    };
    let numbers = row.as_chunks_mut::<SIZE>().0;
    for at in distance..numbers.len() {
        let sum = widen(numbers[at]).wrapping_add(widen(numbers[at - distance]));
        numbers[at].copy_from_slice(&sum.to_le_bytes()[..SIZE]);
    }
}

/// The same for the usual pixels of `COUNT` bytes, whose sums then stay in registers.
fn accumulate_bytes<const COUNT: usize>(row: &mut [u8]) {
    let mut sums = [0u8; COUNT];
    for pixel in row.as_chunks_mut::<COUNT>().0 {
        sums = std::array::from_fn(|at| sums[at].wrapping_add(pixel[at]));
        *pixel = sums;
    }
}
