//! Memory whose size a file dictates, and memory that passes between a file and its pixels.

use std::{borrow::Cow, ops::Range};

use bytemuck::Pod;

use super::{Error, Result};
use crate::raster::{Depth, PixelType, Raster, Samples, Size};

/// Zeroed room for `per_pixel` samples of each pixel. The size comes from a file, so a refusal
/// fails that file, where `vec!` would end the process.
pub(super) fn zeroed<T: Pod>(size: Size, per_pixel: usize) -> Result<Vec<T>> {
    let count = usize::try_from(size.area())
        .ok()
        .and_then(|area| area.checked_mul(per_pixel));
    let samples = count.and_then(|count| bytemuck::allocation::try_zeroed_vec(count).ok());
    samples.ok_or(Error::OutOfMemory(size))
}

/// A zeroed raster to decode into.
pub(super) fn allocate(size: Size, pixel: PixelType) -> Result<Raster> {
    let count = pixel.channels.count();
    let samples = match pixel.depth {
        Depth::U8 => Samples::U8(zeroed(size, count)?),
        Depth::U16 => Samples::U16(zeroed(size, count)?),
        Depth::F32 => Samples::F32(zeroed(size, count)?),
    };
    Ok(Raster::new(size, pixel.channels, samples))
}

/// The 8-bit samples in `range` of `file`, in the file's own memory if that is owned.
pub(super) fn cut_out(file: Cow<[u8]>, range: Range<usize>) -> Samples {
    Samples::U8(match file {
        Cow::Borrowed(file) => file[range].to_vec(),
        Cow::Owned(mut file) => {
            file.truncate(range.end);
            file.drain(..range.start);
            file
        }
    })
}

/// `start` and then the bytes of `raster`, with `room` for more. An 8-bit raster's memory is reused.
pub(super) fn after(start: &[u8], raster: Raster, room: usize) -> Vec<u8> {
    let mut file = match raster.into_samples() {
        Samples::U8(mut bytes) => {
            bytes.reserve_exact(start.len() + room);
            bytes.splice(..0, start.iter().copied());
            return bytes;
        }
        Samples::U16(samples) => [start, bytemuck::cast_slice(&samples)].concat(),
        Samples::F32(samples) => [start, bytemuck::cast_slice(&samples)].concat(),
    };
    file.reserve_exact(room);
    file
}
