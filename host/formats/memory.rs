//! Memory whose size a file dictates.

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
