//! Turns the bytes of a page's planes into interleaved samples.

use super::page::{Number, Page, Photometric};
use crate::{
    formats::{Result, memory},
    pixels::Sample,
    raster::Samples,
};

/// Every sample of every pixel, scaled so that the widest value is full scale.
///
/// Signed and 32-bit integers become floats, in which a value means what the same unsigned value
/// would. A palette's indices are not scaled.
pub fn unpack(page: &Page, planes: Vec<u8>) -> Result<Samples> {
    let bytes = &planes[..];
    match (page.number, page.bits) {
        (Number::Unsigned, 8) => interleave(page, planes),
        (Number::Unsigned, ..8) => interleave(page, unpack_bits::<u8>(page, bytes)?),
        (Number::Unsigned, ..16) => interleave(page, unpack_bits::<u16>(page, bytes)?),
        (Number::Unsigned, 16) => read(page, bytes, u16::from_le_bytes),
        (Number::Unsigned, _) => read(page, bytes, |bytes| {
            u32::from_le_bytes(bytes) as f32 / u32::MAX as f32
        }),
        (Number::Signed, 8) => read(page, bytes, |bytes| {
            f32::from(i8::from_le_bytes(bytes)) / 255.0
        }),
        (Number::Signed, 16) => read(page, bytes, |bytes| {
            f32::from(i16::from_le_bytes(bytes)) / 65535.0
        }),
        (Number::Signed, _) => read(page, bytes, |bytes| {
            i32::from_le_bytes(bytes) as f32 / u32::MAX as f32
        }),
        (Number::Float, 16) => read(page, bytes, |bytes| widen_half(u16::from_le_bytes(bytes))),
        (Number::Float, 32) => read(page, bytes, f32::from_le_bytes),
        (Number::Float, _) => read(page, bytes, |bytes| f64::from_le_bytes(bytes) as f32),
    }
}

fn read<T: Sample, const SIZE: usize>(
    page: &Page,
    bytes: &[u8],
    sample: impl Fn([u8; SIZE]) -> T,
) -> Result<Samples> {
    let mut samples = memory::zeroed(page.size, page.samples)?;
    samples
        .iter_mut()
        .zip(bytes.as_chunks().0)
        .for_each(|(out, &bytes)| *out = sample(bytes));
    interleave(page, samples)
}

/// Reads samples that don't fill whole bytes. Each row starts on a new byte.
fn unpack_bits<T: Sample>(page: &Page, bytes: &[u8]) -> Result<Vec<T>> {
    let widest = (1u32 << page.bits) - 1;
    let full_scale = match page.photometric {
        Photometric::Palette => (1 << (8 * size_of::<T>())) - 1,
        _ => widest,
    };
    let levels: Vec<_> = (0..=widest)
        .map(|value| T::from_unit(value as f32 / full_scale as f32))
        .collect();
    let mut samples = memory::zeroed(page.size, page.samples)?;
    let rows = samples.chunks_exact_mut(page.size.width as usize * page.plane_samples());
    for (row, packed) in rows.zip(bytes.chunks_exact(page.row_bytes(page.size.width))) {
        let (mut packed, mut window, mut held) = (packed.iter(), 0u32, 0);
        for sample in row {
            while held < page.bits {
                window = window << 8 | packed.next().map_or(0, |&byte| u32::from(byte));
                held += 8;
            }
            held -= page.bits;
            *sample = levels[(window >> held & widest) as usize];
        }
    }
    Ok(samples)
}

fn interleave<T: Sample>(page: &Page, planes: Vec<T>) -> Result<Samples> {
    if page.planes == 1 {
        return Ok(T::wrap(planes));
    }
    let mut samples = memory::zeroed(page.size, page.samples)?;
    for (index, plane) in planes.chunks_exact(page.size.area() as usize).enumerate() {
        samples
            .chunks_exact_mut(page.samples)
            .zip(plane)
            .for_each(|(pixel, &sample)| pixel[index] = sample);
    }
    Ok(T::wrap(samples))
}

/// A 16-bit float's value.
fn widen_half(half: u16) -> f32 {
    const REBIAS: f32 = (1u128 << (127 - 15)) as f32;
    let (sign, rest) = (
        u32::from(half & 0x8000) << 16,
        u32::from(half & 0x7FFF) << 13,
    );
    match half & 0x7C00 {
        0x7C00 => f32::from_bits(sign | 0x7F80_0000 | rest),
        _ => f32::from_bits(sign | rest) * REBIAS,
    }
}
