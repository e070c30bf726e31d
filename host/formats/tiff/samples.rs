//! Turns the bytes of a page's rows into samples.

use super::{
    chunks::assemble,
    page::{Number, Page, Photometric},
};
use crate::{
    formats::Result,
    pixels::{Sample, widen_half},
    raster::Samples,
};

/// Every sample of every pixel, scaled so that the widest value is full scale.
///
/// Signed and 32-bit integers become floats, in which a value means what the same unsigned value
/// would. A palette's indices are not scaled.
pub fn decode(page: &Page, bytes: &[u8]) -> Result<Samples> {
    match (page.number, page.bits) {
        (Number::Unsigned, 8) => assemble(page, bytes, None).map(Samples::U8),
        (Number::Unsigned, ..8) => read_bits::<u8>(page, bytes),
        (Number::Unsigned, ..16) => read_bits::<u16>(page, bytes),
        (Number::Unsigned, 16) => assemble(page, bytes, None).map(Samples::U16),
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
        (Number::Float, 32) => assemble(page, bytes, None).map(Samples::F32),
        (Number::Float, _) => read(page, bytes, |bytes| f64::from_le_bytes(bytes) as f32),
    }
}

fn read<const SIZE: usize>(
    page: &Page,
    file: &[u8],
    sample: impl Fn([u8; SIZE]) -> f32 + Sync,
) -> Result<Samples> {
    let unpack = |bytes: &[u8], row: &mut [f32]| {
        let samples = row.iter_mut().zip(bytes.as_chunks().0);
        samples.for_each(|(out, &bytes)| *out = sample(bytes));
    };
    assemble(page, file, Some(&unpack)).map(Samples::F32)
}

/// Reads samples that don't fill whole bytes. Each row starts on a new byte.
fn read_bits<T: Sample + Send + Sync>(page: &Page, file: &[u8]) -> Result<Samples> {
    let widest = (1u32 << page.bits) - 1;
    let full_scale = match page.photometric {
        Photometric::Palette => (1 << (8 * size_of::<T>())) - 1,
        _ => widest,
    };
    let levels: Vec<_> = (0..=widest)
        .map(|value| T::from_unit(value as f32 / full_scale as f32))
        .collect();
    let unpack = |packed: &[u8], row: &mut [T]| {
        let (mut packed, mut window, mut held) = (packed.iter(), 0u32, 0);
        for sample in row {
            while held < page.bits {
                window = window << 8 | packed.next().map_or(0, |&byte| u32::from(byte));
                held += 8;
            }
            held -= page.bits;
            *sample = levels[(window >> held & widest) as usize];
        }
    };
    assemble(page, file, Some(&unpack)).map(T::wrap)
}
